/* Threads, shared memory, atomics and warps for `--kernel` entries in C and C++. kernlift puts it on the include path. */
#ifndef KERNLIFT_H
#define KERNLIFT_H

#include <stddef.h>

#ifdef __cplusplus
#define KERNLIFT_BUILTIN extern "C" __attribute__((nothrow))
#else
#define KERNLIFT_BUILTIN extern __attribute__((nothrow))
#endif
#define KERNLIFT_INLINE static __inline__ __attribute__((always_inline, unused))

/* Along each axis: kernlift_thread_index_x(), kernlift_block_index_x(), kernlift_block_dim_x(), kernlift_grid_dim_x(),
   the thread's index in the whole grid, kernlift_global_index_x(), and the number of those, kernlift_global_size_x(). */
#define KERNLIFT_REGISTER(name)                       \
    KERNLIFT_BUILTIN unsigned __kernlift_##name(void); \
    KERNLIFT_INLINE unsigned kernlift_##name(void) { return __kernlift_##name(); }
#define KERNLIFT_AXIS(axis)                                                                                       \
    KERNLIFT_REGISTER(thread_index_##axis)                                                                        \
    KERNLIFT_REGISTER(block_index_##axis)                                                                         \
    KERNLIFT_REGISTER(block_dim_##axis)                                                                           \
    KERNLIFT_REGISTER(grid_dim_##axis)                                                                            \
    KERNLIFT_INLINE size_t kernlift_global_index_##axis(void) {                                                   \
        return (size_t)kernlift_block_index_##axis() * kernlift_block_dim_##axis() + kernlift_thread_index_##axis(); \
    }                                                                                                             \
    KERNLIFT_INLINE size_t kernlift_global_size_##axis(void) {                                                    \
        return (size_t)kernlift_grid_dim_##axis() * kernlift_block_dim_##axis();                                  \
    }
KERNLIFT_AXIS(x)
KERNLIFT_AXIS(y)
KERNLIFT_AXIS(z)
#undef KERNLIFT_AXIS
#undef KERNLIFT_REGISTER

/* `KERNLIFT_SHARED float tile[256];` is one variable for each block. It starts with no value. */
#define KERNLIFT_SHARED static __attribute__((section("kernlift.shared"), loader_uninitialized))

KERNLIFT_BUILTIN void *__kernlift_dynamic_shared(void);
KERNLIFT_BUILTIN __attribute__((convergent)) void __kernlift_barrier(void);
KERNLIFT_BUILTIN __attribute__((convergent)) void __kernlift_warp_barrier(unsigned members);
KERNLIFT_BUILTIN __attribute__((convergent)) unsigned __kernlift_warp_ballot(unsigned members, int predicate);
KERNLIFT_BUILTIN __attribute__((convergent)) unsigned __kernlift_warp_shuffle(unsigned members, unsigned value, unsigned lane);

/* The shared memory whose size the launch gives. */
#define kernlift_dynamic_shared() __kernlift_dynamic_shared()
/* Waits for all threads of the block, and makes their writes visible. */
#define kernlift_barrier() __kernlift_barrier()
/* Orders this thread's accesses for all other threads. */
#define kernlift_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)

/* Each returns the old value, and orders no other access. They take integers of 32 or 64 bits; add also takes floats. */
#define kernlift_atomic_add(pointer, value) __atomic_fetch_add(pointer, value, __ATOMIC_RELAXED)
#define kernlift_atomic_min(pointer, value) __atomic_fetch_min(pointer, value, __ATOMIC_RELAXED)
#define kernlift_atomic_max(pointer, value) __atomic_fetch_max(pointer, value, __ATOMIC_RELAXED)
#define kernlift_atomic_and(pointer, value) __atomic_fetch_and(pointer, value, __ATOMIC_RELAXED)
#define kernlift_atomic_or(pointer, value) __atomic_fetch_or(pointer, value, __ATOMIC_RELAXED)
#define kernlift_atomic_xor(pointer, value) __atomic_fetch_xor(pointer, value, __ATOMIC_RELAXED)
#define kernlift_atomic_exchange(pointer, value) __atomic_exchange_n(pointer, value, __ATOMIC_RELAXED)
#define kernlift_atomic_compare_exchange(pointer, expected, value)                                           \
    __extension__({                                                                                          \
        __typeof__(*(pointer) + 0) kernlift_old_ = (expected);                                               \
        __atomic_compare_exchange_n(pointer, &kernlift_old_, value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
        kernlift_old_;                                                                                       \
    })

/* `members` has a bit for each lane of the warp that makes the same call. */
#define KERNLIFT_WARP_SIZE 32
#define KERNLIFT_FULL_WARP 0xffffffffu

KERNLIFT_INLINE unsigned kernlift_lane(void) {
    unsigned row = kernlift_thread_index_z() * kernlift_block_dim_y() + kernlift_thread_index_y();
    return (row * kernlift_block_dim_x() + kernlift_thread_index_x()) % KERNLIFT_WARP_SIZE;
}

#define kernlift_warp_barrier(members) __kernlift_warp_barrier(members)
#define kernlift_ballot(members, predicate) __kernlift_warp_ballot(members, !!(predicate))
#define kernlift_any(members, predicate) (kernlift_ballot(members, predicate) != 0)
#define kernlift_all(members, predicate) (kernlift_ballot(members, !(predicate)) == 0)

/* The value of another lane, for numbers of 32 or 64 bits. Where that lane is outside the warp, a thread keeps its own. */
#define KERNLIFT_SHUFFLES(type)                                                                                       \
    KERNLIFT_INLINE __attribute__((overloadable)) type kernlift_shuffle(unsigned members, type value, unsigned lane) { \
        unsigned words[2] = {0, 0};                                                                                   \
        __builtin_memcpy(words, &value, sizeof value);                                                                \
        words[0] = __kernlift_warp_shuffle(members, words[0], lane % KERNLIFT_WARP_SIZE);                             \
        if (sizeof value > 4) words[1] = __kernlift_warp_shuffle(members, words[1], lane % KERNLIFT_WARP_SIZE);       \
        __builtin_memcpy(&value, words, sizeof value);                                                                \
        return value;                                                                                                 \
    }
KERNLIFT_SHUFFLES(int)
KERNLIFT_SHUFFLES(unsigned)
KERNLIFT_SHUFFLES(long)
KERNLIFT_SHUFFLES(unsigned long)
KERNLIFT_SHUFFLES(long long)
KERNLIFT_SHUFFLES(unsigned long long)
KERNLIFT_SHUFFLES(float)
KERNLIFT_SHUFFLES(double)
#undef KERNLIFT_SHUFFLES

KERNLIFT_INLINE unsigned kernlift_lane_or_own_(unsigned lane) { return lane < KERNLIFT_WARP_SIZE ? lane : kernlift_lane(); }

#define kernlift_shuffle_up(members, value, by) kernlift_shuffle(members, value, kernlift_lane_or_own_(kernlift_lane() - (by)))
#define kernlift_shuffle_down(members, value, by) kernlift_shuffle(members, value, kernlift_lane_or_own_(kernlift_lane() + (by)))
#define kernlift_shuffle_xor(members, value, bits) kernlift_shuffle(members, value, kernlift_lane_or_own_(kernlift_lane() ^ (bits)))

#undef KERNLIFT_INLINE
#undef KERNLIFT_BUILTIN

#endif

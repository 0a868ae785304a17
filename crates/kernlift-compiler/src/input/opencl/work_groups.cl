// Work-items, barriers, atomics, and copies that a work-group makes together.

#define DECLARE_AXES(name) uint __kernlift_##name##_x(void), __kernlift_##name##_y(void), __kernlift_##name##_z(void);
DECLARE_AXES(thread_index) DECLARE_AXES(block_index) DECLARE_AXES(block_dim) DECLARE_AXES(grid_dim)
void __kernlift_barrier(void);

#define ALONG(name, register, otherwise)                                                                  \
    F size_t name(uint a) {                                                                               \
        return a == 0 ? __kernlift_##register##_x() : a == 1 ? __kernlift_##register##_y()                \
             : a == 2 ? __kernlift_##register##_z() : otherwise;                                          \
    }
#define B_get_local_id ALONG(get_local_id, thread_index, 0)
#define B_get_group_id ALONG(get_group_id, block_index, 0)
#define B_get_local_size ALONG(get_local_size, block_dim, 1)
#define B_get_num_groups ALONG(get_num_groups, grid_dim, 1)
#define B_get_global_id F size_t get_global_id(uint a) { return get_group_id(a) * get_local_size(a) + get_local_id(a); }
#define B_get_global_size F size_t get_global_size(uint a) { return get_num_groups(a) * get_local_size(a); }
#define B_get_global_offset F size_t get_global_offset(uint a) { return 0; }
#define B_get_work_dim F uint get_work_dim(void) { return get_global_size(2) > 1 ? 3 : get_global_size(1) > 1 ? 2 : 1; }

#define B_barrier F void barrier(cl_mem_fence_flags flags) { __kernlift_barrier(); }
#define FENCE(name) F void name(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
#define B_mem_fence FENCE(mem_fence)
#define B_read_mem_fence FENCE(read_mem_fence)
#define B_write_mem_fence FENCE(write_mem_fence)

#define ATOMIC_IN(space, T, name, params, ...) F T name(volatile space T *a params(T)) { return __VA_ARGS__; }
#define ATOMIC(T, S, U, ...) ATOMIC_IN(__global, T, __VA_ARGS__) ATOMIC_IN(__local, T, __VA_ARGS__)
#define NO_MORE(T)
#define ONE_MORE(T) , T b
#define TWO_MORE(T) , T b, T c
// `atom_` is the extensions' spelling, and takes 64 bits too.
#define atomic_TYPES(...) WORDS(ATOMIC, __VA_ARGS__)
#define atom_TYPES(...) WORDS(ATOMIC, __VA_ARGS__) LONGS(ATOMIC, __VA_ARGS__)
#define FETCH(family, op) family##_TYPES(family##_##op, ONE_MORE, __atomic_fetch_##op(a, b, __ATOMIC_RELAXED))
#define STEP(family, name, op) family##_TYPES(family##_##name, NO_MORE, __atomic_fetch_##op(a, 1, __ATOMIC_RELAXED))
#define EXCHANGE(family) family##_TYPES(family##_xchg, ONE_MORE, __atomic_exchange_n(a, b, __ATOMIC_RELAXED))
#define COMPARE(family) \
    family##_TYPES(family##_cmpxchg, TWO_MORE, __atomic_compare_exchange_n(a, &b, c, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED), b)
#define EXCHANGE_FLOAT(space) F float atomic_xchg(volatile space float *a, float b) { return as_float(atomic_xchg((volatile space int *)a, as_int(b))); }
#define B_atomic_xchg EXCHANGE(atomic) EXCHANGE_FLOAT(__global) EXCHANGE_FLOAT(__local)
#define B_atom_xchg EXCHANGE(atom)
#define B_atomic_add FETCH(atomic, add)
#define B_atomic_sub FETCH(atomic, sub)
#define B_atomic_and FETCH(atomic, and)
#define B_atomic_or FETCH(atomic, or)
#define B_atomic_xor FETCH(atomic, xor)
#define B_atomic_min FETCH(atomic, min)
#define B_atomic_max FETCH(atomic, max)
#define B_atomic_inc STEP(atomic, inc, add)
#define B_atomic_dec STEP(atomic, dec, sub)
#define B_atomic_cmpxchg COMPARE(atomic)
#define B_atom_add FETCH(atom, add)
#define B_atom_sub FETCH(atom, sub)
#define B_atom_and FETCH(atom, and)
#define B_atom_or FETCH(atom, or)
#define B_atom_xor FETCH(atom, xor)
#define B_atom_min FETCH(atom, min)
#define B_atom_max FETCH(atom, max)
#define B_atom_inc STEP(atom, inc, add)
#define B_atom_dec STEP(atom, dec, sub)
#define B_atom_cmpxchg COMPARE(atom)

// Each work-item copies its share at once, so waiting is a barrier.
#define FOR_OWN_SHARE(count)                                                                                   \
    for (size_t i = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0); \
         i < count; i += get_local_size(0) * get_local_size(1) * get_local_size(2))
#define ALL_WIDTHS(T, S, U, M) M(, T) WIDTHS(M, T)
#define COPY_BETWEEN(T, into, out_of)                                                                          \
    F event_t async_work_group_copy(into T *to, const out_of T *from, size_t count, event_t event) {           \
        FOR_OWN_SHARE(count) to[i] = from[i];                                                                  \
        return event;                                                                                          \
    }
#define COPY(N, T) COPY_BETWEEN(T##N, __local, __global) COPY_BETWEEN(T##N, __global, __local)
#define B_async_work_group_copy NUMBERS(ALL_WIDTHS, COPY)
#define STRIDED_BETWEEN(T, into, out_of, to_step, from_step)                                                   \
    F event_t async_work_group_strided_copy(into T *to, const out_of T *from, size_t count, size_t stride, event_t event) { \
        FOR_OWN_SHARE(count) to[i * to_step] = from[i * from_step];                                            \
        return event;                                                                                          \
    }
#define STRIDED(N, T) STRIDED_BETWEEN(T##N, __local, __global, 1, stride) STRIDED_BETWEEN(T##N, __global, __local, stride, 1)
#define B_async_work_group_strided_copy NUMBERS(ALL_WIDTHS, STRIDED)
#define B_wait_group_events F void wait_group_events(int count, event_t *events) { __kernlift_barrier(); }
#define PREFETCH(N, T) F void prefetch(const __global T##N *from, size_t count) {}
#define B_prefetch NUMBERS(ALL_WIDTHS, PREFETCH)

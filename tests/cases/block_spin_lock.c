// Plain additions under spin locks, one in shared memory and one that all blocks take.
// launch: grid 3 block 40
#include "block.h"

static void add_locked(unsigned *lock, uint64_t *total, uint64_t x) {
    while (kernlift_atomic_compare_exchange(lock, 0, 1) != 0) {}
    kernlift_fence();
    *total += x;
    kernlift_fence();
    kernlift_atomic_exchange(lock, 0);
}

void kernel(const uint64_t *in, uint64_t *out) {
    KERNLIFT_SHARED unsigned lock;
    KERNLIFT_SHARED uint64_t total;
    if (thread() == 0) lock = total = 0;
    kernlift_barrier();
    add_locked(&lock, &total, value(in, item()));
    kernlift_barrier();
    add_locked((unsigned *)&out[1], &out[0], total * thread());
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    out[0] += value(in, i) * (threads() * (threads() - 1) / 2);
}

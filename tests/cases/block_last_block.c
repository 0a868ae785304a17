// A sum by shuffles and shared memory, which the last block to finish completes after a fence.
// launch: grid 9 block 128
// launch: grid 1 block 32
#include <stdbool.h>

#include "block.h"

enum { TICKET, TOTAL, PARTS };

NOINLINE uint64_t warp_sum(uint64_t sum) {
    for (unsigned by = 16; by; by /= 2) sum += kernlift_shuffle_down(KERNLIFT_FULL_WARP, sum, by);
    return sum;
}

static uint64_t block_sum(uint64_t own) {
    KERNLIFT_SHARED uint64_t sums[32];
    own = warp_sum(own);
    if (kernlift_lane() == 0) sums[thread() / 32] = own;
    kernlift_barrier();
    if (thread() < 32) own = warp_sum(thread() < threads() / 32 ? sums[thread()] : 0);
    return own;
}

void kernel(const uint64_t *in, uint64_t *out) {
    KERNLIFT_SHARED bool is_last;
    volatile uint64_t *parts = out + PARTS;
    uint64_t sum = block_sum(value(in, item()));
    if (thread() == 0) {
        parts[kernlift_block_index_x()] = sum;
        kernlift_fence();
        is_last = kernlift_atomic_add(&out[TICKET], 1) == blocks() - 1;
        kernlift_fence();
    }
    kernlift_barrier();
    if (!is_last) return;
    sum = block_sum(thread() < blocks() ? parts[thread()] : 0);
    if (thread() == 0) out[TOTAL] = sum;
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    out[TICKET] = blocks();
    out[TOTAL] += value(in, i);
    out[PARTS + i / threads()] += value(in, i);
}

// A histogram over a grid-stride loop, with atomics on shared and then on global memory.
// launch: grid 4 block 64
// launch: grid 7 block 45
// launch: grid 32 block 1
#include "block.h"

enum { BINS = 32, BYTES = 2048 };

static unsigned bin_of(const uint64_t *in, size_t at) { return ((const unsigned char *)in)[at] % BINS; }

void kernel(const uint64_t *in, uint64_t *out) {
    KERNLIFT_SHARED unsigned counts[BINS];
    for (unsigned bin = thread(); bin < BINS; bin += threads()) counts[bin] = 0;
    kernlift_barrier();
    for (size_t at = kernlift_global_index_x(); at < BYTES; at += kernlift_global_size_x())
        kernlift_atomic_add(&counts[bin_of(in, at)], 1);
    kernlift_barrier();
    for (unsigned bin = thread(); bin < BINS; bin += threads()) kernlift_atomic_add(&out[bin], counts[bin]);
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    for (unsigned at = 0; at < BYTES; at++) out[i] += bin_of(in, at) == i;
}

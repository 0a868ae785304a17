// A tree reduction with a barrier in its loop, for blocks of any size.
// launch: grid 3 block 256
// launch: grid 2 block 1024
// launch: grid 5 block 37
// launch: grid 4 block 1
// launch: grid 2,1,2 block 5,3,7
// prebuilt: -O2
#include "block.h"

void kernel(const uint64_t *in, uint64_t *out) {
    KERNLIFT_SHARED uint64_t sums[1024];
    unsigned t = thread();
    sums[t] = value(in, item());
    kernlift_barrier();
    for (unsigned step = 512; step; step /= 2) {
        if (t < step && t + step < threads()) sums[t] += sums[t + step];
        kernlift_barrier();
    }
    out[item()] = sums[0];
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    for (unsigned t = 0; t < threads(); t++) out[i] += value(in, first_of(i) + t);
}

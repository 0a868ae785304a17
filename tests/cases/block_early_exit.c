// Threads that return before a barrier, which then waits only for the rest.
// launch: grid 4 block 96
// launch: grid 9 block 37
#include "block.h"

enum { COUNT = 230 };

static unsigned rounds(const uint64_t *in, uint64_t i) { return i < COUNT ? value(in, i) % 4 : 0; }

void kernel(const uint64_t *in, uint64_t *out) {
    KERNLIFT_SHARED unsigned present[3];
    if (item() >= COUNT) return;
    if (thread() == 0) present[0] = present[1] = present[2] = 0;
    kernlift_barrier();
    for (unsigned round = 0; round < 3; round++) {
        if (round == rounds(in, item())) return;
        kernlift_atomic_add(&present[round], 1);
        kernlift_barrier();
        out[item()] = out[item()] << 8 | present[round];
    }
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    for (unsigned round = 0; round < rounds(in, i); round++) {
        out[i] <<= 8;
        for (unsigned t = 0; t < threads(); t++) out[i] += round < rounds(in, first_of(i) + t);
    }
}

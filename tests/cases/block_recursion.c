// Barriers in a recursive function, whose frames must outlast them.
// launch: grid 2 block 24
#include "block.h"

KERNLIFT_SHARED uint64_t slots[24];

NOINLINE uint64_t pass_on(uint64_t own, unsigned depth) {
    if (depth == 0) return own;
    slots[thread()] = own;
    kernlift_barrier();
    uint64_t next = slots[(thread() + 1) % 24];
    kernlift_barrier();
    return (pass_on(next, depth - 1) >> 1) - own;
}

void kernel(const uint64_t *in, uint64_t *out) { out[item()] = pass_on(value(in, item()), in[0] % 3 + 3); }

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    unsigned depth = in[0] % 3 + 3;
    out[i] = value(in, first_of(i) + (i + depth) % 24);
    while (depth--) out[i] = (out[i] >> 1) - value(in, first_of(i) + (i + depth) % 24);
}

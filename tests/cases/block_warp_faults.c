// Lanes that fail before a warp operation that names them.
// launch: grid 2 block 64
#include <assert.h>

#include "block.h"

static void check(const uint64_t *in, uint64_t i) {
    // fault 1, item 37: void check(const uint64_t *, uint64_t): Assertion `in[0] != 1 || i % 50 != 37' failed.
    assert(in[0] != 1 || i % 50 != 37);
}

void kernel(const uint64_t *in, uint64_t *out) {
    uint64_t sum = value(in, item());
    check(in, item());
    for (unsigned bits = 16; bits; bits /= 2) sum += kernlift_shuffle_xor(KERNLIFT_FULL_WARP, sum, bits);
    out[item()] = sum + kernlift_all(KERNLIFT_FULL_WARP, 1);
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    check(in, i);
    out[i] = 1;
    for (unsigned lane = 0; lane < 32; lane++) out[i] += value(in, i / 32 * 32 + lane);
}

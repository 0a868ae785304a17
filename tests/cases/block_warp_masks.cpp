// Warp operations among some of a warp's lanes: in a branch, in a loop that lanes leave, and in two groups at once.
// launch: grid 2 block 96
// words: 5
#include "block.h"

NOINLINE uint64_t from_lowest(unsigned members, uint64_t x) { return kernlift_shuffle(members, x, __builtin_ctz(members)); }

extern "C" void kernel(const uint64_t *in, uint64_t *out) {
    uint64_t x = value(in, item());
    out += 5 * item();
    unsigned chosen = kernlift_ballot(KERNLIFT_FULL_WARP, x & 16);
    if (x & 16) {
        out[0] = from_lowest(chosen, x);
        out[1] = kernlift_ballot(chosen, x & 32);
    } else {
        out[0] = ~from_lowest(~chosen, x);
        out[1] = kernlift_ballot(~chosen, x & 64);
    }
    unsigned half = kernlift_lane() < 16 ? 0xffffu : 0xffff0000u;
    uint64_t sum = x;
    for (unsigned bits = 8; bits; bits /= 2) sum += kernlift_shuffle_xor(half, sum, bits);
    out[2] = sum;
    out[3] = kernlift_ballot(half, x & 128);
    unsigned left = KERNLIFT_FULL_WARP;
    for (unsigned round = 0; left = kernlift_ballot(left, round < x % 7), round < x % 7; round++) out[4] += left;
}

extern "C" void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t own = value(in, i);
    out += 5 * i;
    for (int lane = 31; lane >= 0; lane--) {
        uint64_t x = value(in, i / 32 * 32 + lane), bit = 1ull << lane;
        if ((x & 16) == (own & 16)) {
            out[0] = own & 16 ? x : ~x;
            if (x & (own & 16 ? 32 : 64)) out[1] |= bit;
        }
        if (lane / 16 == i % 32 / 16) {
            out[2] += x;
            if (x & 128) out[3] |= bit;
        }
        out[4] += bit * (x % 7 < own % 7 ? x % 7 : own % 7);
    }
}

// Every shuffle and vote, in whole warps and in a last warp that is not full.
// launch: grid 2 block 64
// launch: grid 2 block 45
// launch: grid 1 block 6,5,3
// launch: grid 2 block 1
// words: 10
#include "block.h"

static unsigned lanes_in_warp(unsigned t) { return threads() - t / 32 * 32 < 32 ? threads() - t / 32 * 32 : 32; }

void kernel(const uint64_t *in, uint64_t *out) {
    unsigned lane = kernlift_lane(), lanes = lanes_in_warp(thread()), members = KERNLIFT_FULL_WARP >> (32 - lanes);
    uint64_t x = value(in, item());
    out += 10 * item();
    out[0] = kernlift_shuffle(members, x, x % lanes);
    out[1] = kernlift_shuffle(members, (int)x, lanes - 1 + 32);
    out[2] = kernlift_shuffle_up(members, (float)(x % 1000), 3);
    out[3] = kernlift_ballot(members, x & 256);
    out[4] = kernlift_any(members, x % 40 == 0) | kernlift_any(members, 0) << 1;
    out[5] = kernlift_all(members, x % 40 != 0) | kernlift_all(members, 1) << 1;
    // A lane that is absent has no value to give.
    out[6] = kernlift_shuffle_down(members, (double)(x >> 20), lanes == 32 || lane + 5 < lanes ? 5 : 0);
    out[7] = kernlift_shuffle_xor(members, (unsigned)x, (lane ^ 9) < lanes ? 9 : 0);
    uint64_t prefix = x;
    for (unsigned step = 1; step < lanes; step *= 2) {
        uint64_t before = kernlift_shuffle_up(members, prefix, step);
        if (lane >= step) prefix += before;
    }
    out[8] = prefix;
    KERNLIFT_SHARED uint64_t words[128];
    words[thread()] = x;
    kernlift_warp_barrier(members);
    out[9] = words[thread() - lane + (lane + 1) % lanes];
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    unsigned lane = i % threads() % 32, lanes = lanes_in_warp(i % threads());
    uint64_t x[32];
    out += 10 * i;
    out[5] = 3;
    for (unsigned other = 0; other < lanes; other++) {
        x[other] = value(in, i - lane + other);
        out[3] |= (x[other] >> 8 & 1) << other;
        if (x[other] % 40 == 0) out[4] = 1, out[5] = 2;
        if (other <= lane) out[8] += x[other];
    }
    out[0] = x[x[lane] % lanes];
    out[1] = (int)x[lanes - 1];
    out[2] = x[lane < 3 ? lane : lane - 3] % 1000;
    out[6] = x[lane + 5 < lanes ? lane + 5 : lane] >> 20;
    out[7] = (unsigned)x[(lane ^ 9) < lanes ? lane ^ 9 : lane];
    out[9] = x[(lane + 1) % lanes];
}

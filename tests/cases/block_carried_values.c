// Values that a loop carries across barriers: swapped, passed along, and read after their successors are made.
// launch: grid 2 block 32,3
// launch: grid 1 block 50
// words: 6
#include "block.h"

static inline __attribute__((always_inline)) void carry(uint64_t x, unsigned rounds, int waits, uint64_t *out) {
    uint64_t a = x, b = x >> 7, older = 1, old = 2, now = x, sum = 0, before = 0, rare = 5;
    for (unsigned round = 0; round < rounds; round++) {
        uint64_t held = a, next = now * 31 + older;
        a = b, b = held;
        before = sum;
        if (waits) kernlift_barrier();
        sum = sum * 3 + a;
        if (round % 3 == 1) rare = rare * 7 + next;
        if (waits) kernlift_barrier();
        older = old, old = now, now = next ^ before;
    }
    if (waits) kernlift_barrier();
    out[0] = a, out[1] = b, out[2] = older + 3 * old + 5 * now, out[3] = sum, out[4] = before, out[5] = rare;
}

void kernel(const uint64_t *in, uint64_t *out) { carry(value(in, item()), 5 + in[1] % 4, 1, out + 6 * item()); }

void expected(uint64_t i, const uint64_t *in, uint64_t *out) { carry(value(in, i), 5 + in[1] % 4, 0, out + 6 * i); }

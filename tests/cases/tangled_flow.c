// Loops with two entrances, jumps out of several loops, values that swap, and more nested branches than a C compiler takes.
// words: 3
#include <stdint.h>

#define NOINLINE static __attribute__((noinline))

NOINLINE uint64_t stir(uint64_t x) { return (x ^ x >> 29) * 0xbf58476d1ce4e5b9u + 1; }

NOINLINE uint64_t two_entrances(uint64_t x, unsigned steps) {
    uint64_t y = 1;
    switch (steps % 3) {
        do {
        case 0: x = stir(x) + y;
        case 1: y = stir(y) ^ x;
        default: x += y >> 3;
        } while (steps-- > 1);
    }
    return x + y;
}

NOINLINE uint64_t far_jumps(uint64_t x) {
    uint64_t y = ~x, z = 7;
    for (unsigned a = 0; a < x % 5 + 2; a++) {
        for (unsigned b = 0; b < y % 7 + 1; b++) {
            uint64_t first = x;
            x = y, y = z, z = first;
            switch (stir(x + a + b) % 9) {
            case 0: goto next;
            case 1: goto out;
            case 2: continue;
            case 3: z = stir(z); break;
            }
            z = stir(z + 1);
        }
        z = stir(z + 2);
    next:;
    }
    z = stir(z + 3);
out:
    return stir(x) + 3 * y + 5 * z;
}

#define TWICE(code) code code
#define STEP if ((x = stir(x)) % 256 == 0) goto out;

NOINLINE uint64_t long_chain(uint64_t x) {
    TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(STEP))))))))
    TWICE(TWICE(TWICE(STEP)))
out:
    return stir(x) + 1;
}

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    out[3 * i] = two_entrances(in[i], i % 11);
    out[3 * i + 1] = far_jumps(in[i]);
    out[3 * i + 2] = long_chain(in[i]);
}

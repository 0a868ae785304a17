// Thirty levels of calls that give 3^30 chains, and a caller with many values that live across many calls.
#include <assert.h>
#include <stdint.h>

#define NOINLINE static __attribute__((noinline))
#define TEN(each, tens) each(tens##0) each(tens##1) each(tens##2) each(tens##3) each(tens##4) \
                        each(tens##5) each(tens##6) each(tens##7) each(tens##8) each(tens##9)

NOINLINE uint64_t level0(uint64_t x, const uint64_t *words) {
    // fault 1, item 0: uint64_t level0(uint64_t, const uint64_t *): Assertion `words[0] != 1' failed.
    assert(words[0] != 1);
    return x ^ words[x % 2];
}

// Only one of the three calls runs.
#define LEVEL(name, below)                                            \
    NOINLINE uint64_t name(uint64_t x, const uint64_t *words) {       \
        if (x % 3 == 0) return below(x / 3 + words[1], words) * 5 + x; \
        if (x % 3 == 1) return below(x * 7, words) ^ x >> 3;          \
        return x - below(~x, words);                                  \
    }
#define FIVE(name, below) \
    LEVEL(name##a, below) LEVEL(name##b, name##a) LEVEL(name##c, name##b) LEVEL(name##d, name##c) LEVEL(name, name##d)
FIVE(level5, level0) FIVE(level10, level5) FIVE(level15, level10) FIVE(level20, level15) FIVE(level25, level20)
FIVE(level30, level25)

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i], own[2] = {x | 2, i}, sum = level30(x, in);
#define MAKE(n) uint64_t value##n = in[(i + n) % 256]; if (x >> n % 64 & 1) value##n += level30(value##n, n % 2 ? own : in);
#define USE(n) sum = sum * 31 + value##n;
    TEN(MAKE, 1) TEN(MAKE, 2) TEN(MAKE, 3) TEN(MAKE, 4)
    TEN(USE, 1) TEN(USE, 2) TEN(USE, 3) TEN(USE, 4)
    out[i] = sum;
}

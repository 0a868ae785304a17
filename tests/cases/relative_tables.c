// Switches that return addresses, which clang's optimiser turns into tables of distances, and a table of 256 KiB.
// prebuilt: -O2 -fPIC
#include "digest.h"
#define X4(f, n) f(n), f(n + 1), f(n + 2), f(n + 3)
#define X64(f, n) X16(f, n), X16(f, n + 16), X16(f, n + 32), X16(f, n + 48)
#define X16(f, n) X4(f, n), X4(f, n + 4), X4(f, n + 8), X4(f, n + 12)
#define SQUARE(n) (n) * (n)
static const uint32_t large[1 << 16] = {X64(SQUARE, 0), [30000] = X64(SQUARE, 99), [65472] = X64(SQUARE, 7)};
static const double weights[3] = {0.5, 1.5, 2.5}, others[2] = {7, 9};

static __attribute__((noinline)) const char *name(unsigned n) {
    switch (n) {
        case 0: return "zero";
        case 1: return "one";
        case 2: return "two";
        case 3: return "three";
        case 4: return "one";
        default: return "many";
    }
}

static __attribute__((noinline)) const double *weight(unsigned n) {
    static const double *const table[] = {weights + 2, others, weights, others + 1};
    return table[n];
}

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t h = large[(i % 3 == 0 ? 0 : i % 3 == 1 ? 30000 : 65472) + in[i] % 64];
    mix_text(&h, name(in[i] % 7));
    mix_float(&h, *weight(i % 4));
    mix(&h, weight(i % 4) == others);
    out[i] = h;
}

// The inexact functions of `long double`. Each word is a significand, whose exponent and sign are added to its top.
// words: 4
// ulps: 2
#define _GNU_SOURCE
#include <complex.h>
#include <math.h>

#include "../cases/digest.h"

static long double (*const of_one[])(long double) = {expl, exp2l, exp10l, expm1l, log2l, log10l, log1pl, cbrtl, sinl, cosl,
                                                     tanl, asinl, acosl, atanl, sinhl, coshl, tanhl, asinhl, acoshl, atanhl};
static long double (*const of_two[])(long double, long double) = {powl, hypotl, atan2l};
static const long double special[] = {0, -0.0, 1, -1, INFINITY, -INFINITY, NAN, 3, -3, 0x1.23456789p16000L, 0x1p-16440L, -0.5};

static uint64_t word(long double x) {
    uint64_t bits[2] = {0};
    if (x == x) memcpy(bits, &x, 10);
    return bits[0] + (bits[1] << 48);
}

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    long double x = ldexpl((int64_t)in[i], in[i] % 9 - 67), y = ldexpl((int64_t)in[255 - i], -60);
    out[4 * i] = word(of_one[i / 13](x));
    out[4 * i + 1] = word(of_one[i / 13](special[i % 12]));
    out[4 * i + 2] = word(i < 144 ? powl(special[i / 12], special[i % 12]) : of_two[i % 3](i % 2 ? x : special[i / 2 % 12], y));
    out[4 * i + 3] = word((i % 2 ? cabsl : cargl)((long double complex){x, y}));
}

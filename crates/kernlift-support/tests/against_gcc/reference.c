// What gcc and glibc give for long double and _Float16, on bits.

#define _GNU_SOURCE
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 u128;

static long double from(u128 bits) {
    long double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static u128 bits(long double x) {
    u128 bits = 0;
    memcpy(&bits, &x, 10);
    return bits;
}

#define OF_TWO(name, result) u128 f80_##name(u128 first, u128 second) { long double a = from(first), b = from(second); return result; }
OF_TWO(add, bits(a + b)) OF_TWO(sub, bits(a - b)) OF_TWO(mul, bits(a * b)) OF_TWO(div, bits(a / b))
OF_TWO(compare, a == b ? 1 : a > b ? 2 : a < b ? 4 : 8)
OF_TWO(sqrt, bits(sqrtl(a))) OF_TWO(trunc, bits(truncl(a))) OF_TWO(floor, bits(floorl(a))) OF_TWO(ceil, bits(ceill(a)))
OF_TWO(round, bits(roundl(a))) OF_TWO(rint, bits(rintl(a))) OF_TWO(log, bits(logf128(a)))
OF_TWO(through_f64, bits((double)a)) OF_TWO(through_f32, bits((float)a))
OF_TWO(from_u128, bits(first * second)) OF_TWO(from_i128, bits((__int128)(first * second)))
OF_TWO(to_integer, fabsl(a) < 0x1p127L ? (__int128)a : 0)

double through_f16(double x) { return (_Float16)x; }

#define ROUNDED(name) OF_TWO(name##l, bits(name##f128(a)))
ROUNDED(exp) ROUNDED(exp2) ROUNDED(exp10) ROUNDED(expm1) ROUNDED(log2) ROUNDED(log10) ROUNDED(log1p) ROUNDED(cbrt)
ROUNDED(sin) ROUNDED(cos) ROUNDED(tan) ROUNDED(asin) ROUNDED(acos) ROUNDED(atan)
ROUNDED(sinh) ROUNDED(cosh) ROUNDED(tanh) ROUNDED(asinh) ROUNDED(acosh) ROUNDED(atanh)
OF_TWO(powl, bits(powf128(a, b))) OF_TWO(hypotl, bits(hypotf128(a, b))) OF_TWO(atan2l, bits(atan2f128(a, b)))

u128 read_f32(const char *text, char **end) { return (union { float x; unsigned bits; }){strtof(text, end)}.bits; }
u128 read_f64(const char *text, char **end) { return (union { double x; unsigned long bits; }){strtod(text, end)}.bits; }
u128 read_f80(const char *text, char **end) { return bits(strtold(text, end)); }

// All the digits of (significand + 1/2) * 2^exponent.
const char *tie(unsigned long significand, int exponent) {
    static char text[12100];
    strfromf128(text, sizeof text, "%.12000e", ldexpf128((_Float128)significand + 0.5, exponent));
    return text;
}

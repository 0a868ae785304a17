// Every inexact function of math.h, in both precisions. The Bessel and gamma functions stay clear of their zeros.
// words: 96
// ulps: 4
// prebuilt: -O2 -fno-math-errno
#define _GNU_SOURCE
#include <math.h>
#include <stdint.h>
#include <string.h>

#define PUT(value) do { __auto_type v = (value); uint64_t bits = 0; memcpy(&bits, &v, sizeof v); *out++ = bits; } while (0)
#define ALL(T, F) do { \
    T u = unit, x = 40 * u - 20, big = 1 + 50 * u, small = 0.1 + 0.6 * u, y = other, s, c; \
    int sign; \
    PUT(acos##F(u)); PUT(acosh##F(big)); PUT(asin##F(u)); PUT(asinh##F(x)); PUT(atan##F(x)); PUT(atan2##F(x, y)); \
    PUT(atanh##F(u)); PUT(cbrt##F(x)); PUT(cos##F(x)); PUT(cosh##F(x)); PUT(erf##F(u)); PUT(erfc##F(y)); \
    PUT(exp##F(x)); PUT(exp10##F(x)); PUT(exp2##F(x)); PUT(expm1##F(x)); PUT(hypot##F(x, y)); PUT(log##F(big)); \
    PUT(log10##F(big)); PUT(log1p##F(u)); PUT(log2##F(big)); PUT(pow##F(big, y)); PUT(sin##F(x)); PUT(sinh##F(x)); \
    PUT(tan##F(x)); PUT(tanh##F(y)); PUT(tgamma##F(1 + u)); PUT(lgamma##F(big + 4)); \
    PUT(lgamma##F##_r(-small, &sign)); PUT(sign); \
    PUT(j0##F(small)); PUT(j1##F(small)); PUT(jn##F(2, small)); \
    PUT(y0##F(small / 2)); PUT(y1##F(small)); PUT(yn##F(2, small)); \
    sincos##F(y, &s, &c); PUT(s); PUT(c); \
} while (0)

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    double unit = (double)(in[i] >> 44) / 0x1p20, other = (double)(in[i] & 0xffffff) / 0x1p22 - 2;
    out += i * 96;
    ALL(double, );
    ALL(float, f);
}

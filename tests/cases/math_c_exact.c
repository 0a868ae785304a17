// Every function of math.h that has one right answer, in both precisions, also on zeros, subnormals and infinities.
// words: 80
// prebuilt: -O2 -fno-math-errno
#define _GNU_SOURCE
#include <math.h>
#include <stdint.h>
#include <string.h>

#define PUT(value) do { __auto_type v = (value); uint64_t bits = 0; memcpy(&bits, &v, sizeof v); *out++ = v == v ? bits : 1; } while (0)
#define ALL(T, F) do { \
    T x = wild, t = tame, y = other, whole; \
    int n = (int)(in[i] % 400) - 200, part; \
    PUT(ceil##F(x)); PUT(floor##F(x)); PUT(trunc##F(x)); PUT(round##F(x)); PUT(roundeven##F(x)); PUT(rint##F(x)); \
    PUT(nearbyint##F(x)); PUT(fabs##F(x)); PUT(copysign##F(y, x)); PUT(sqrt##F(x)); PUT(fma##F(x, y, t)); \
    PUT(fmin##F(x, y)); PUT(fmax##F(x, y)); PUT(fdim##F(x, y)); PUT(fmod##F(x, y)); PUT(remainder##F(x, y)); \
    PUT(remquo##F(t, y, &part)); PUT(part % 8); PUT(frexp##F(t, &part)); PUT(part); PUT(modf##F(x, &whole)); PUT(whole); \
    PUT(ldexp##F(x, n)); PUT(scalbn##F(x, n)); PUT(scalbln##F(x, n)); PUT(ilogb##F(y)); PUT(logb##F(x)); \
    PUT(nextafter##F(x, y)); PUT(lround##F(t)); PUT(llround##F(t)); PUT(lrint##F(t)); PUT(llrint##F(t)); \
    PUT(nan##F("")); PUT(drem##F(t, y)); PUT(__fpclassify##F(x)); PUT(!!__isnan##F(x)); PUT(__isinf##F(x)); \
    PUT(!!finite##F(x)); PUT(!!__signbit##F(x)); PUT(x * y + t); \
} while (0)

static const double special[8] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 0x1p-1060, -0x1p-140, 0x1.8p100};

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    double tame = (double)((int64_t)in[i] >> 48) / 4, other = (double)(in[i] & 0xffffff) / 0x1p20 - 7.3;
    double wild = i < 32 ? special[i % 8] : tame;
    out += i * 80;
    ALL(double, );
    ALL(float, f);
}

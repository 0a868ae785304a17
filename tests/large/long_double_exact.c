// Complex `*` and `/` in each precision, and the exact functions of `long double`, at all sizes and at special values.
// words: 4
#include <complex.h>
#include <math.h>

#include "../cases/digest.h"

static long double number(uint64_t x, int least, int most) {
    static const long double special[] = {0, INFINITY, NAN, 1, 2.5};
    int exponents[] = {least + x % 70, most - x % 70, x % 9, x % 90};
    long double size = x % 31 < 5 ? special[x % 31] : ldexpl(x, exponents[(x >> 8) % 7 % 4] - 64);
    return x >> 20 & 1 ? -size : size;
}

#define COMPLEX(type, least, most, word)                                                    \
    {                                                                                       \
        type complex z = {number(in[i], least, most), number(in[i ^ 1], least, most)};      \
        type complex w = {number(in[i ^ 6], least, most), number(in[255 - i], least, most)};\
        type complex results[] = {z * w, z / w};                                            \
        for (int k = 0; k < 4; k++) mix_long_double(out + word, ((type *)results)[k]);      \
    }

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    out += 4 * i;
    COMPLEX(float, -149, 128, 0)
    COMPLEX(double, -1074, 1024, 1)
    COMPLEX(long double, -16445, 16384, 2)

    long double x = number(in[i], -16445, 16384), y = number(in[255 - i], -300, 300), near = number(in[i], -300, 300), whole;
    int exponent = 0, quotient = 0;
    long double results[] = {frexpl(x, &exponent), modfl(x, &whole), logbl(x), ilogbl(x), scalbnl(x, (int)i - 128),
                             lrintl(y), llroundl(y), fdiml(x, y), nextafterl(x, y), fmodl(near, y), remainderl(near, y),
                             remquol(near, y, &quotient)};
    for (unsigned k = 0; k < sizeof results / sizeof *results; k++) mix_long_double(out + 3, results[k]);
    mix(out + 3, exponent), mix(out + 3, quotient % 8), mix_long_double(out + 3, whole);
}

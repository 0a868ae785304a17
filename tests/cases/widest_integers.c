// Integers of more than 128 bits: arithmetic, shifts, comparisons, and conversions to and from floats.
// words: 9
#include <stdint.h>

typedef unsigned _BitInt(200) Big;
typedef _BitInt(200) SignedBig;

static uint64_t fold(Big x) { return (uint64_t)x + 3 * (uint64_t)(x >> 64) + 5 * (uint64_t)(x >> 128) + (uint64_t)(x >> 192); }

static uint64_t bits(double x) { return (union { double x; uint64_t bits; }){x}.bits; }

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    Big a = (Big)in[i] << 136 | (Big)in[(i + 1) % 256] << 60 | in[(i + 2) % 256];
    Big b = (a * a + i) >> i % 200 | 1;
    SignedBig c = (SignedBig)b * (i % 2 ? -1 : 1);
    out += 9 * i;
    out[0] = fold(a * b - (b << i % 190));
    out[1] = fold(a / b) ^ fold(a % b);
    out[2] = fold((SignedBig)a / c) ^ fold((SignedBig)a % c);
    out[3] = fold((SignedBig)a >> i % 200);
    out[4] = (a < b) + 2 * ((SignedBig)a >= c) + 4 * (b == 1) + 8 * __builtin_popcountg(a) + 4096 * __builtin_clzg(b);
    out[5] = bits((double)c);
    out[6] = fold((SignedBig)((double)(int64_t)in[i] * (double)(in[i] >> i % 64) / 1024));
    out[7] = fold((SignedBig)(int)in[i] + (_BitInt(70))a);
    Big tie = (Big)(in[i] >> 10 | 1) << 140 | i % 2;
    out[8] = bits((double)tie) ^ bits((float)(c >> 80)) ^ fold((Big)(float)(in[i] >> i % 64)) ^ fold((SignedBig)(i / -64.0));
}

// Integers of every width, bit tricks, vectors and floats, as LLVM lowers them.
#include <stdint.h>

typedef uint8_t Bytes __attribute__((vector_size(8)));
typedef int16_t Shorts __attribute__((vector_size(8)));
typedef float Floats __attribute__((vector_size(16)));
#define BITS(type, value) (((union { __typeof__(value) from; type to; }){value}).to)
#define MIX(value) (h = (h ^ (uint64_t)(value)) * 0x100000001b3 + (h >> 29))

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i], y = in[(i + 1) % 256], h = 0;
    uint32_t a = x, b = y >> (x >> 59);
    unsigned __int128 wide = (unsigned __int128)x * y + ((unsigned __int128)y << (a & 63));
    MIX(wide >> 64), MIX(wide >> (b & 127)), MIX((__int128)(int64_t)x * (int64_t)y >> 70), MIX(wide - x > y);
    MIX((int8_t)a / ((int8_t)b | 1)), MIX((int16_t)a % ((int16_t)b | 1)), MIX((int32_t)a / 7), MIX(a % (b | 1));
    MIX((int64_t)x / (int64_t)(y >> 20 | 1)), MIX((int64_t)x % 1000), MIX((int16_t)a >> (b & 15));
    MIX(__builtin_popcountll(x)), MIX(__builtin_clz(b | 1)), MIX(__builtin_ctzll(x | 1ull << 63));
    MIX(__builtin_bswap64(x)), MIX(__builtin_bitreverse32(a)), MIX(__builtin_rotateleft32(a, b));
    MIX(__builtin_rotateright64(x, b)), MIX(a >> 5 & 0x7ff), MIX((int32_t)(a << 7) >> 20);
    int64_t product;
    MIX(__builtin_mul_overflow((int64_t)x >> 30, (int64_t)y >> 32, &product)), MIX(product);

    Bytes bytes = BITS(Bytes, x) + BITS(Bytes, y);
    Shorts shorts = __builtin_elementwise_max(BITS(Shorts, x), BITS(Shorts, y)) + BITS(Shorts, y);
    MIX(BITS(uint64_t, __builtin_shufflevector(bytes, bytes >> 1, 7, 8, 2, 2, 13, 0, 4, 9)));
    MIX(BITS(uint64_t, shorts)), MIX(BITS(uint64_t, __builtin_elementwise_add_sat(shorts, BITS(Shorts, x))));

    float f = (int32_t)a / 65536.0f, g = (float)y * 0x1p-60f + 0.25f;
    double d = (double)(int64_t)x / (double)(b | 1);
    Floats lanes = (Floats){f, g, f - g, 3} * (Floats){g, g, f, f} + f;
    MIX(BITS(uint32_t, lanes[a & 3])), MIX(BITS(uint32_t, __builtin_sqrtf(g))), MIX((int32_t)(f / g));
    MIX(BITS(uint64_t, __builtin_fma(d, d, -g))), MIX(BITS(uint32_t, (float)d)), MIX((int64_t)__builtin_floor(d / 4));
    MIX(BITS(uint32_t, __builtin_fminf(f, g))), MIX(BITS(uint32_t, __builtin_copysignf(g, f)));
    MIX(BITS(uint32_t, __builtin_roundf(f))), MIX(f < g), MIX(BITS(uint64_t, __builtin_rint(d)));
    _Float16 half = (_Float16)g * (_Float16)(f / 64);
    MIX(BITS(uint16_t, (_Float16)(half + (_Float16)g)));
    out[i] = h;
}

// `_Float16` and `__bf16`: tables, vectors, arithmetic, and conversions from every width, subnormals and overflow included.
// words: 6
// prebuilt: -O2
#include <stdint.h>
#include <string.h>
typedef _Float16 Four __attribute__((vector_size(8)));
static const _Float16 table[] = {0.1f16, -0.0f16, 65504, 6e-8f16};

static uint64_t bits(_Float16 x) {
    uint16_t word;
    memcpy(&word, &x, 2);
    return x != x ? 1 : word;
}
static __attribute__((noinline)) _Float16 blend(_Float16 a, _Float16 b) { return a < b ? a * b + a : a / b - b; }

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i], y = in[(i + 1) & 255];
    Four a, b;
    memcpy(&a, &x, 8);
    memcpy(&b, &y, 8);
    Four c = a * b - a / b;
    double wide = (double)(int64_t)x / (1ull << 40) / (1ull << y % 50);
    out += 6 * i;
    for (int k = 0; k < 4; k++) out[0] = out[0] << 16 | bits(c[k]), out[1] = out[1] << 16 | bits(blend(a[k], table[k]));
    out[2] = bits(wide) | bits((float)wide) << 16 | bits((int)(x >> 46) - 70000) << 32 | bits(-__builtin_fabsf16(a[0])) << 48;
    out[3] = __builtin_isfinite(a[1]) ? (int64_t)a[1] + (int64_t)((double)a[1] * 0x1p30) : __builtin_isinf(a[1]);
    out[4] = __builtin_isnormal(a[2]) | bits(__builtin_floorf16(a[2])) << 16 | bits(__builtin_elementwise_sqrt(b[0])) << 32;
    uint16_t upper = x & 0xbfff;
    __bf16 brain;
    memcpy(&brain, &upper, 2);
    out[5] = (int64_t)((float)brain * 0x1p60f);
}

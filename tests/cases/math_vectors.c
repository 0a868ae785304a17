// Math intrinsics on vectors.
// words: 12
// ulps: 2
#include <stdint.h>
#include <string.h>

typedef double Four __attribute__((ext_vector_type(4)));

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    Four x = (Four){1, 2, 3, 4} * ((double)(in[i] >> 44) / 0x1p20 + 0.1);
    Four results[3] = {__builtin_elementwise_sin(x), __builtin_elementwise_pow(x, x.wzyx), __builtin_elementwise_fmod(x * 9, x.yxwz)};
    memcpy(out + i * 12, results, sizeof results);
}

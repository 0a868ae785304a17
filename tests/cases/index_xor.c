// Indices that hold an `xor` or wrap in a narrow type, from which LLVM's GPU back ends move constants wrongly.
// words: 3
#include <stdint.h>

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    const uint64_t *left = in + 100, *right = in + 200;
    for (int step = 0; step < 4; step++) {
        _Bool is_less = *right < (*left ^ in[i]);
        left -= is_less, right -= !is_less;
    }
    out[3 * i] = *left ^ *right;
    out[3 * i + 1] = in[((in[i] & 64) + 32) ^ 32];
    out[3 * i + 2] = in[128 + (int8_t)((in[i] & 127) + 100)];
}

// A program's own `exp` serves its calls, constant ones too, and LLVM's intrinsic.
// prebuilt: -O0 -fno-math-errno
#include <stdint.h>

// Protected, so that native code does not bind to the C library's either.
__attribute__((visibility("protected"))) double exp(double x) { return 1 + x + x * x / 2; }

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    double x = (double)(in[i] >> 54) / 64;
    out[i] = (uint64_t)((exp(x) + exp(3.0) * 1000 + __builtin_elementwise_exp(x + 1)) * 8192);
}

// fmod and remainder with huge quotients and both signs; the results are exact in IEEE 754, so x - trunc(x/y)*y fails.
// prebuilt: -O2 -fno-math-errno
#include <math.h>
#include <stdint.h>
#include <string.h>
static uint64_t bits64(double v) { uint64_t b; memcpy(&b, &v, 8); return b; }
static uint32_t bits32(float v) { uint32_t b; memcpy(&b, &v, 4); return b; }
void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t a = in[i], b = in[(i + 7) & 255];
    double x = (double)(a >> 11) * (double)((uint64_t)1 << (i & 63));
    double y = (double)(b >> 40 | 1) / 4096.0;
    float xf = (float)(a >> 40) * (float)((uint64_t)1 << (i % 50));
    float yf = (float)(b >> 50 | 1) / 128.0f;
    if (a & 1) { x = -x; xf = -xf; }
    if (b & 1) { y = -y; yf = -yf; }
    uint64_t h = bits64(fmod(x, y));
    h = h * 131 + bits32(fmodf(xf, yf));
    h = h * 131 + bits64(fabs(remainder(x, y)));
    out[i] = h * 2 + (remainder(x, y) < 0);
}

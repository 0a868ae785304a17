// sin and cos of one large argument (mergeable into sincos), checked against a series; low 4 output bits are all 1 when accurate.
// prebuilt: -O2 -fno-math-errno
#include <math.h>
#include <stdint.h>
#define TWO_PI 6.283185307179586
static double series(double t, int odd) { /* sin t if odd, else cos t, for |t| < 4 */
    double term = odd ? t : 1.0, sum = term;
    for (int k = 1 + odd; k < 40; k += 2) {
        term = -term * t * t / (k * (k + 1));
        sum += term;
    }
    return sum;
}
void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i];
    double turns = (double)(x % 20000);
    double angle = turns * TWO_PI + ((double)(x >> 48) / 65536.0 - 0.5) * 6.0;
    float anglef = (float)angle;
    double t = angle - turns * TWO_PI, tf = (double)anglef - turns * TWO_PI;
    uint64_t ok = 0;
    ok |= (uint64_t)(fabs(sin(angle) - series(t, 1)) < 1e-9) << 0;
    ok |= (uint64_t)(fabs(cos(angle) - series(t, 0)) < 1e-9) << 1;
    ok |= (uint64_t)(fabs((double)sinf(anglef) - series(tf, 1)) < 1e-5) << 2;
    ok |= (uint64_t)(fabs((double)cosf(anglef) - series(tf, 0)) < 1e-5) << 3;
    out[i] = x << 4 | ok;
}

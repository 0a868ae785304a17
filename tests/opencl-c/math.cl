// Math, common and geometric built-ins. OpenCL allows some of them 16 ulps.
// ulps: 16
#include "common.h"

#define ALL(put, T)                                                                                                  \
    {                                                                                                                \
        T unit = (x >> 40) * (T)0x1p-24f, any = ((int)y >> 8) * (T)0x1p-20f, more = 1 + (z >> 44) * (T)0x1p-17f, second; \
        int sign;                                                                                                    \
        put(acos(unit)) put(acosh(more)) put(acospi(unit)) put(asin(unit)) put(asinh(any)) put(asinpi(unit))         \
        put(atan(any)) put(atan2(any, more)) put(atanh(unit)) put(atanpi(any)) put(atan2pi(any, unit)) put(cbrt(any)) \
        put(cos(any)) put(cosh(any)) put(cospi(any)) put(erf(any)) put(erfc(unit)) put(exp(any)) put(exp2(any))      \
        put(exp10(any)) put(expm1(any)) put(hypot(any, more)) put(log(more)) put(log2(more)) put(log10(more))        \
        put(log1p(unit)) put(pow(more, any)) put(pown(any, (int)item % 7 - 3)) put(powr(more, any))                  \
        put(rootn(any, (int)item % 3 * 2 + 1)) put(rsqrt(more)) put(sin(any)) put(sinh(any)) put(sinpi(any))         \
        put(sqrt(more)) put(tan(any)) put(tanh(any)) put(tanpi(any)) put(tgamma(more)) put(lgamma(more + 3))         \
        put(sincos(any, &second)) put(second) lgamma_r(any, &sign), PUT(sign * 100);                                 \
        put(degrees(any)) put(radians(any)) put(mix(more, 2 * more, unit)) put(smoothstep((T)0, (T)2, unit))         \
        T##4 p = (T##4)(unit, more, 2, 3), q = p.wzyx;                                                               \
        put(dot(p, q)) put(length(p.xyz)) put(length(p * (T)0x1p100f)) put(distance(p.xy, -q.xy)) put(normalize(p).y) \
        put(cross(p, (T##4)(1, -1, 0, 0)).z) put(exp(p).y) put(fmin(p, any).x) put(mad(p, q, p).x)                   \
    }

__kernel void run(__global const ulong *in, __global ulong *out) {
    START
    ALL(PUT_FLOAT, float) ALL(PUT_DOUBLE, double)
}

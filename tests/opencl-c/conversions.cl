// Conversions in each rounding, halves, and the float built-ins whose results are exact.
#include "common.h"

#define MODES(put, name, value) put(name##_rte(value)); put(name##_rtz(value)); put(name##_rtp(value)); put(name##_rtn(value));
#define HALF(name, value) name(value, 0, (half *)halves), PUT(value != value ? 1 : halves[0]);
#define HALVES(value) HALF(vstore_half, value) HALF(vstore_half_rtz, value) HALF(vstore_half_rtp, value) HALF(vstore_half_rtn, value)
#define EXACT(put, T, a, b)                                                                                        \
    put(ceil(a)); put(floor(a)); put(rint(a)); put(round(a)); put(trunc(a)); put(copysign(a, b)); put(fdim(a, b));  \
    put(fmod(a, b)); put(fmax(a, b)); put(fmin(a, b)); put(maxmag(a, b)); put(minmag(a, b)); put(nextafter(a, b));  \
    put(fma(a, b, a)); put(ldexp(a, (int)item - 32)); put(logb(a)); PUT(ilogb(a)); put(sign(a)); put(step(a, b));   \
    put(remainder(a, b)); put(remquo(a, b, &count)); PUT(isfinite(a) ? count : 0);                                  \
    put(frexp(a, &count)); PUT(isfinite(a) ? count : 0);                                                            \
    { T part; put(modf(a, &part)); put(part); if (isfinite(a) && a != 0) { put(fract(a, &part)); put(part); } }      \
    PUT(isfinite(a) + 2 * isinf(a) + 4 * isnan(a) + 8 * isnormal(a) + 16 * signbit(b) + 32 * islessgreater(a, b));

__constant double edges[] = {0.0, -0.0, INFINITY, -INFINITY, __builtin_nan(""), 2.5, -3.5, 65519.9, 65520, 0x1p-25, 0x1p31, -0x1p63, 0x1p64, 1e-40};

__kernel void run(__global const ulong *in, __global ulong *out) {
    START
    double wide = item < 14 ? edges[item] : ldexp((double)(long)x, -(int)(y % 90)), other = (int)z / 1e7;
    float narrow = wide;
    long whole = (long)x >> (y % 48);
    int count;
    MODES(PUT, convert_char_sat, narrow) MODES(PUT, convert_uint_sat, narrow) MODES(PUT, convert_int_sat, wide)
    MODES(PUT, convert_long_sat, wide) MODES(PUT, convert_ulong_sat, narrow)
    MODES(PUT_FLOAT, convert_float, whole) MODES(PUT_FLOAT, convert_float, (uint)x) MODES(PUT_DOUBLE, convert_double, x)
    MODES(PUT_FLOAT, convert_float, wide) MODES(PUT_FLOAT, convert_float, ULONG_MAX - item)
    PUT(convert_uchar_sat(whole)), PUT(convert_short_sat((int)whole)), PUT(convert_ulong_sat(whole)), PUT(convert_long_sat(x));
    PUT(as_uint(convert_uchar4_sat(as_short4(x) >> 6))), PUT(as_ulong(convert_float2(as_int2(x))));

    ushort halves[8] __attribute__((aligned(16))) = {0};
    HALVES(narrow) HALVES(wide)
    vstore4(as_ushort4(x), 1, halves);
    float3 loaded = vloada_half3(1, (half *)halves);
    PUT_FLOAT(loaded.x) PUT_FLOAT(loaded.z) PUT_FLOAT(vload_half(7, (half *)halves))
    PUT(vload3(item % 8, in).z);

    EXACT(PUT_FLOAT, float, narrow, (float)other) EXACT(PUT_DOUBLE, double, wide, other)
    PUT(as_ulong(isless((float2)(narrow, 1), (float2)other))), PUT(isnan((double2)wide).y);
}

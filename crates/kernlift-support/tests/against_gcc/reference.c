// What gcc and glibc give for long double and _Float16, on bits.

#define _GNU_SOURCE
#include <math.h>
#include <string.h>

typedef unsigned __int128 u128;

static long double from(u128 bits) {
    long double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static u128 bits(long double x) {
    u128 bits = 0;
    memcpy(&bits, &x, 10);
    return bits;
}

#define OF_TWO(name, result) u128 f80_##name(u128 first, u128 second) { long double a = from(first), b = from(second); return result; }
OF_TWO(add, bits(a + b)) OF_TWO(sub, bits(a - b)) OF_TWO(mul, bits(a * b)) OF_TWO(div, bits(a / b))
OF_TWO(compare, a == b ? 1 : a > b ? 2 : a < b ? 4 : 8)
OF_TWO(sqrt, bits(sqrtl(a))) OF_TWO(trunc, bits(truncl(a))) OF_TWO(floor, bits(floorl(a))) OF_TWO(ceil, bits(ceill(a)))
OF_TWO(round, bits(roundl(a))) OF_TWO(rint, bits(rintl(a))) OF_TWO(log, bits(logf128(a)))
OF_TWO(through_f64, bits((double)a)) OF_TWO(through_f32, bits((float)a))
OF_TWO(from_u128, bits(first * second)) OF_TWO(from_i128, bits((__int128)(first * second)))
OF_TWO(to_integer, fabsl(a) < 0x1p127L ? (__int128)a : 0)

double through_f16(double x) { return (_Float16)x; }

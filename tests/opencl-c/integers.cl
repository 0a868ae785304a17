// Integer, relational and lane-picking built-ins, for every size of integer.
#include "common.h"

#define ALL(T, a, b, c)                                                                                   \
    PUT(abs(a)), PUT(abs_diff(a, b)), PUT(add_sat(a, b)), PUT(sub_sat(a, b)), PUT(hadd(a, b)), PUT(rhadd(a, b)); \
    PUT(min(a, b)), PUT(max(a, b)), PUT(clamp(c, min(a, b), max(a, b))), PUT(clz((T)(a >> (item % 64))));  \
    PUT(popcount(a)), PUT(rotate(a, b)), PUT(mul_hi(a, b)), PUT(mad_hi(a, b, c)), PUT(bitselect(a, b, c)); \
    PUT(mad_sat((T)(a >> (item % 64)), (T)(b >> 3), c)), PUT(select(a, b, (T)(c & 1)));
#define OF(T) ALL(T, (T)x, (T)y, (T)z)

inline uint twice(uint value) { return 2 * value; }
static inline __attribute__((noinline)) uint third(__constant uint *table, uint at) { return table[at % 3]; }
__constant uint primes[3] = {2, 3, 5};

__kernel void run(__global const ulong *in, __global ulong *out) {
    START
    OF(char) OF(uchar) OF(short) OF(ushort) OF(int) OF(uint) OF(long) OF(ulong)
    PUT(twice(x) + third(primes, y)), PUT(mad24((int)x >> 9, (int)y >> 9, 7)), PUT(mul24((uint)x >> 8, (uint)y >> 8));
    PUT(upsample((char)x, (uchar)y)), PUT(upsample((uint)x, (uint)y));
    char8 a = as_char8(x), b = as_char8(y);
    short4 s = as_short4(z);
    PUT(as_ulong(add_sat(a, b))), PUT(as_ulong(abs(a))), PUT(as_ulong(min(s, (short)7))), PUT(as_ulong(clamp(a, (char)-9, (char)9)));
    PUT(as_ulong(select(a, b, as_uchar8(z)))), PUT(as_ulong(a < b)), PUT(any(s)), PUT(all(s.xy)), PUT(as_ulong(rotate(s, s.wzyx)));
    PUT(as_ulong(shuffle(a, as_uchar8(z)))), PUT(as_uint(shuffle2(a, b, as_uchar8(z).lo))), PUT(as_ulong(s / (s.yzwx | (short)2)));
    ulong16 wide = mul_hi((ulong16)x, (ulong16)(y, z, 1, 2, (ulong4)x, (ulong8)z));
    PUT(wide.s0 ^ wide.s5 ^ wide.sf);
    int3 three = max((int3)((int)x, (int)y, (int)z), 0);
    PUT(three.x ^ three.y ^ three.z);
}

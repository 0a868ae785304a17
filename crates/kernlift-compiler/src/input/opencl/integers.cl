// Integer and relational functions, and those that pick lanes.

#define ABS(T, S, U, ...) DEFINE_1(U, abs, T, a < 0 ? 0 - (U)a : (U)a)
#define B_abs INTEGERS(ABS)
#define ABS_DIFF(T, S, U, ...) DEFINE_2(U, abs_diff, T, T, a < b ? (U)b - (U)a : (U)a - (U)b)
#define B_abs_diff INTEGERS(ABS_DIFF)
#define B_add_sat INTEGERS(BINARY, add_sat, __builtin_add_overflow(a, b, &a) ? (b < 0 ? LEAST(a) : MOST(a)) : a)
#define B_sub_sat INTEGERS(BINARY, sub_sat, __builtin_sub_overflow(a, b, &a) ? (b < 0 ? MOST(a) : LEAST(a)) : a)
#define B_hadd INTEGERS(BINARY, hadd, (a >> 1) + (b >> 1) + (a & b & 1))
#define B_rhadd INTEGERS(BINARY, rhadd, (a >> 1) + (b >> 1) + ((a | b) & 1))
#define B_min INTEGERS(BINARY, min, b < a ? b : a) FLOATS(BINARY, min, fmin(a, b)) NUMBERS(MIXED, VS, min)
#define B_max INTEGERS(BINARY, max, a < b ? b : a) FLOATS(BINARY, max, fmax(a, b)) NUMBERS(MIXED, VS, max)
#define B_clamp NUMBERS(TERNARY, clamp, min(max(a, b), c)) NUMBERS(MIXED, VSS, clamp)

#define CLZ(T, S, U, ...) DEFINE_1(T, clz, T, a == 0 ? BITS(a) : BITS(a) == 64 ? __builtin_clzl(a) : __builtin_clz((U)a) - 32 + BITS(a))
#define B_clz INTEGERS(CLZ)
#define POPCOUNT(T, S, U, ...) DEFINE_1(T, popcount, T, __builtin_popcountl((U)a))
#define B_popcount INTEGERS(POPCOUNT)
#define ROTATE(T, bits) BINARY(T, , , rotate, __builtin_rotateleft##bits(a, b)) BINARY(u##T, , , rotate, __builtin_rotateleft##bits(a, b))
#define B_rotate ROTATE(char, 8) ROTATE(short, 16) ROTATE(int, 32) ROTATE(long, 64)

// Each type with one of twice its size.
#define WITH_WIDER(M)                                                                                  \
    M(char, int) M(uchar, uint) M(short, int) M(ushort, uint) M(int, long) M(uint, ulong) M(long, __int128) \
    M(ulong, unsigned __int128)
#define MUL_HI(T, W) BINARY(T, , , mul_hi, (W)a * b >> BITS(a))
#define B_mul_hi WITH_WIDER(MUL_HI)
#define MAD_HI(T, S, U, ...) DEFINE_3(T, mad_hi, T, (U)mul_hi(a, b) + (U)c)
#define B_mad_hi INTEGERS(MAD_HI)
#define MAD_SAT(T, W) DEFINE_3(T, mad_sat, T, (W)a * b + c > MOST(a) ? MOST(a) : (W)a * b + c < LEAST(a) ? LEAST(a) : (T)((W)a * b + c))
#define B_mad_sat WITH_WIDER(MAD_SAT)
#define B_mul24 WORDS(BINARY, mul24, (uint)a * (uint)b)
#define B_mad24 WORDS(TERNARY, mad24, (uint)a * (uint)b + (uint)c)
#define UPSAMPLE(T, W) DEFINE_2(W, upsample, T, u##T, (u##W)a << BITS(a) | b) DEFINE_2(u##W, upsample, u##T, u##T, (u##W)a << BITS(a) | b)
#define B_upsample UPSAMPLE(char, short) UPSAMPLE(short, int) UPSAMPLE(int, long)

// True is 1 for a scalar, and all ones in a lane.
#define TEST_LANES_1(N, T, S, name) F S##N name(T##N a) { S##N r; LANES(N) r[i] = -name(a[i]); return r; }
#define TEST_1(T, S, U, name, ...) F int name(T a) { return (__VA_ARGS__) != 0; } WIDTHS(TEST_LANES_1, T, S, name)
#define TEST_LANES_2(N, T, S, name) F S##N name(T##N a, T##N b) { S##N r; LANES(N) r[i] = -name(a[i], b[i]); return r; }
#define TEST_2(T, S, U, name, ...) F int name(T a, T b) { return __VA_ARGS__; } WIDTHS(TEST_LANES_2, T, S, name)
#define B_isequal FLOATS(TEST_2, isequal, a == b)
#define B_isnotequal FLOATS(TEST_2, isnotequal, a != b)
#define B_isgreater FLOATS(TEST_2, isgreater, a > b)
#define B_isgreaterequal FLOATS(TEST_2, isgreaterequal, a >= b)
#define B_isless FLOATS(TEST_2, isless, a < b)
#define B_islessequal FLOATS(TEST_2, islessequal, a <= b)
#define B_islessgreater FLOATS(TEST_2, islessgreater, a < b || a > b)
#define B_isordered FLOATS(TEST_2, isordered, a == a && b == b)
#define B_isunordered FLOATS(TEST_2, isunordered, a != a || b != b)
#define B_isfinite FLOATS(TEST_1, isfinite, __builtin_isfinite(a))
#define B_isinf FLOATS(TEST_1, isinf, __builtin_isinf(a))
#define B_isnan FLOATS(TEST_1, isnan, a != a)
#define B_isnormal FLOATS(TEST_1, isnormal, __builtin_isnormal(a))
#define B_signbit FLOATS(TEST_1, signbit, __builtin_signbit(a))

#define VOTE_LANES(N, T, name, op) F int name(T##N a) { T all = a[0]; LANES(N) all op a[i]; return all < 0; }
#define VOTE(T, name, op) F int name(T a) { return a < 0; } WIDTHS(VOTE_LANES, T, name, op)
#define B_any VOTE(char, any, |=) VOTE(short, any, |=) VOTE(int, any, |=) VOTE(long, any, |=)
#define B_all VOTE(char, all, &=) VOTE(short, all, &=) VOTE(int, all, &=) VOTE(long, all, &=)

#define BITSELECT(T, S, U, ...) DEFINE_3(T, bitselect, T, as_##T((U)(as_##U(a) ^ ((as_##U(a) ^ as_##U(b)) & as_##U(c)))))
#define B_bitselect NUMBERS(BITSELECT)
#define SELECT_LANES(N, T, S, C) F T##N select(T##N a, T##N b, C##N c) { LANES(N) if ((S)c[i] < 0) a[i] = b[i]; return a; }
#define SELECT_BY(T, S, C) F T select(T a, T b, C c) { return c ? b : a; } WIDTHS(SELECT_LANES, T, S, C)
#define SELECT(T, S, U, ...) SELECT_BY(T, S, S) SELECT_BY(T, S, U)
#define B_select NUMBERS(SELECT)

#define FROM_WIDTHS(M, N, T, U) M(2, N, T, U) M(4, N, T, U) M(8, N, T, U) M(16, N, T, U)
#define SHUFFLES(T, S, U, M) FROM_WIDTHS(M, 2, T, U) FROM_WIDTHS(M, 4, T, U) FROM_WIDTHS(M, 8, T, U) FROM_WIDTHS(M, 16, T, U)
#define SHUFFLE(M, N, T, U) F T##N shuffle(T##M a, U##N c) { T##N r; LANES(N) r[i] = a[c[i] & (M - 1)]; return r; }
#define B_shuffle NUMBERS(SHUFFLES, SHUFFLE)
#define SHUFFLE2(M, N, T, U) \
    F T##N shuffle2(T##M a, T##M b, U##N c) { T##N r; LANES(N) r[i] = c[i] & M ? b[c[i] & (M - 1)] : a[c[i] & (M - 1)]; return r; }
#define B_shuffle2 NUMBERS(SHUFFLES, SHUFFLE2)

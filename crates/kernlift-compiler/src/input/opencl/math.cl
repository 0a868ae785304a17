// Math, common and geometric functions. The `half_` and `native_` ones are as exact as the plain ones.

// `c_NAME` is the function of math.h, for either type.
#define FROM_C(name, params)                                                         \
    __attribute__((overloadable)) float c_##name(params(float)) __asm__(#name "f"); \
    __attribute__((overloadable)) double c_##name(params(double)) __asm__(#name);
#define ONE(T) T
#define TWO(T) T, T
#define THREE(T) T, T, T
#define WITH_INT(T) T, int
#define WITH_INT_POINTER(T) T, __private int *
#define WITH_POINTER(T) T, __private T *
#define C_1(name) FROM_C(name, ONE) FLOATS(UNARY, name, c_##name(a))
#define C_2(name) FROM_C(name, TWO) FLOATS(BINARY, name, c_##name(a, b))
#define PI(x) ((__typeof__(x))M_PI)

#define B_acos C_1(acos)
#define B_acosh C_1(acosh)
#define B_asin C_1(asin)
#define B_asinh C_1(asinh)
#define B_atan C_1(atan)
#define B_atanh C_1(atanh)
#define B_cbrt C_1(cbrt)
#define B_ceil C_1(ceil)
#define B_cos C_1(cos)
#define B_cosh C_1(cosh)
#define B_erf C_1(erf)
#define B_erfc C_1(erfc)
#define B_exp C_1(exp)
#define B_exp10 C_1(exp10)
#define B_exp2 C_1(exp2)
#define B_expm1 C_1(expm1)
#define B_fabs C_1(fabs)
#define B_floor C_1(floor)
#define B_lgamma C_1(lgamma)
#define B_log C_1(log)
#define B_log10 C_1(log10)
#define B_log1p C_1(log1p)
#define B_log2 C_1(log2)
#define B_logb C_1(logb)
#define B_rint C_1(rint)
#define B_round C_1(round)
#define B_sin C_1(sin)
#define B_sinh C_1(sinh)
#define B_sqrt C_1(sqrt)
#define B_tan C_1(tan)
#define B_tanh C_1(tanh)
#define B_tgamma C_1(tgamma)
#define B_trunc C_1(trunc)
#define B_atan2 C_2(atan2)
#define B_copysign C_2(copysign)
#define B_fdim C_2(fdim)
#define B_fmod C_2(fmod)
#define B_hypot C_2(hypot)
#define B_nextafter C_2(nextafter)
#define B_pow C_2(pow)
#define B_remainder C_2(remainder)
#define B_fmax C_2(fmax) FLOATS(MIXED, VS, fmax)
#define B_fmin C_2(fmin) FLOATS(MIXED, VS, fmin)
#define B_fma FROM_C(fma, THREE) FLOATS(TERNARY, fma, c_fma(a, b, c))
#define B_mad FLOATS(TERNARY, mad, a * b + c)
#define B_rsqrt FLOATS(UNARY, rsqrt, 1 / sqrt(a))
#define B_maxmag FLOATS(BINARY, maxmag, fabs(a) > fabs(b) ? a : fabs(b) > fabs(a) ? b : fmax(a, b))
#define B_minmag FLOATS(BINARY, minmag, fabs(a) < fabs(b) ? a : fabs(b) < fabs(a) ? b : fmin(a, b))
#define B_nan DEFINE_1(float, nan, uint, as_float(a | 0x7fc00000u)) DEFINE_1(double, nan, ulong, as_double(a | 0x7ff8ul << 48))

#define B_acospi FLOATS(UNARY, acospi, acos(a) / PI(a))
#define B_asinpi FLOATS(UNARY, asinpi, asin(a) / PI(a))
#define B_atanpi FLOATS(UNARY, atanpi, atan(a) / PI(a))
#define B_atan2pi FLOATS(BINARY, atan2pi, atan2(a, b) / PI(a))

// The sine of `turn` times pi plus `quarters` quarter turns. The reduction is exact, and a zero is positive.
#define SINE_OF_TURNS(T, S, U, name)                                     \
    HELPER T name(T turn, int quarters) {                                \
        T within = fmod(fabs(turn), (T)2), steps = rint(2 * within);     \
        if (isnan(within)) return within;                                \
        T angle = (within - steps / 2) * PI(turn);                       \
        quarters += (int)steps;                                          \
        T value = quarters & 1 ? cos(angle) : sin(angle);                \
        return quarters & 2 ? 0 - value : value;                         \
    }
#define B_sinpi FLOATS(SINE_OF_TURNS, for_sinpi) FLOATS(UNARY, sinpi, signbit(a) ? -for_sinpi(a, 0) : for_sinpi(a, 0))
#define B_cospi FLOATS(SINE_OF_TURNS, for_cospi) FLOATS(UNARY, cospi, for_cospi(a, 1))
#define B_tanpi FLOATS(UNARY, tanpi, sinpi(a) / cospi(a))

#define B_powr                                                                                                  \
    FLOATS(BINARY, powr, a < 0 || isunordered(a, b) || (b == 0 && (a == 0 || isinf(a))) || (a == 1 && isinf(b)) \
        ? NAN : pow(fabs(a), b))
#define B_pown DEFINE_2(float, pown, float, int, (float)pow((double)a, (double)b)) DEFINE_2(double, pown, double, int, pow(a, (double)b))
// One step of Newton's makes up for the rounding of 1 / b.
#define B_rootn                                                                           \
    HELPER double root(double a, int b) {                                                 \
        if (b == 0 || (a < 0 && b % 2 == 0)) return NAN;                                  \
        double guess = pow(fabs(a), 1.0 / b), ratio = pow(guess, (double)b) / fabs(a);    \
        if (isnormal(a) && isnormal(guess) && isnormal(ratio)) guess -= guess * ((ratio - 1) / b); \
        return b % 2 ? copysign(guess, a) : guess;                                        \
    }                                                                                     \
    DEFINE_2(float, rootn, float, int, (float)root(a, b)) DEFINE_2(double, rootn, double, int, root(a, b))

#define LDEXP_BY_ONE(N, T) F T##N ldexp(T##N a, int b) { return ldexp(a, (int##N)b); }
#define LDEXP(T, S, U, ...) DEFINE_2(T, ldexp, T, int, c_ldexp(a, b)) WIDTHS(LDEXP_BY_ONE, T)
#define B_ldexp FROM_C(ldexp, WITH_INT) FLOATS(LDEXP)
#define ILOGB(T, S, U, ...) DEFINE_1(int, ilogb, T, a == 0 ? FP_ILOGB0 : isnan(a) ? FP_ILOGBNAN : isinf(a) ? INT_MAX : (int)logb(a))
#define B_ilogb FLOATS(ILOGB)

// Functions that store a second result of type P. `body` sets `second`, and is the first.
#define LANES_STORING(N, space, T, P, name)                             \
    F T##N name(T##N a, space P##N *to) {                               \
        T##N r; P##N all; P second;                                     \
        LANES(N) { r[i] = name(a[i], &second); all[i] = second; }       \
        return *to = all, r;                                            \
    }
#define STORING_SCALAR(space, T, P, name, ...) F T name(T a, space P *to) { P second; T r = (__VA_ARGS__); return *to = second, r; }
#define STORING_VECTORS(space, T, P, name) WIDTHS(LANES_STORING, space, T, P, name)
#define STORING(T, P, name, ...) WRITABLE_SPACES(STORING_SCALAR, T, P, name, __VA_ARGS__) WRITABLE_SPACES(STORING_VECTORS, T, P, name)
#define STORING_FLOAT(T, S, U, ...) STORING(T, T, __VA_ARGS__)
#define STORING_INT(T, S, U, ...) STORING(T, int, __VA_ARGS__)
#define B_sincos FLOATS(STORING_FLOAT, sincos, second = cos(a), sin(a))
#define B_modf FROM_C(modf, WITH_POINTER) FLOATS(STORING_FLOAT, modf, c_modf(a, &second))
#define B_frexp FROM_C(frexp, WITH_INT_POINTER) FLOATS(STORING_INT, frexp, c_frexp(a, &second))
#define B_fract                                                                                      \
    FLOATS(STORING_FLOAT, fract, second = floor(a), a == 0 || isnan(a) ? a : isinf(a) ? copysign((__typeof__(a))0, a) \
        : fmin(a - second, sizeof a == 4 ? (__typeof__(a))0x1.fffffep-1f : (__typeof__(a))0x1.fffffffffffffp-1))
#define B_lgamma_r                                                                           \
    FLOATS(STORING_INT, lgamma_r, second = a > 0 ? 1 : !(a != floor(a)) || isnan(a) ? 0      \
        : fmod(floor(a), (__typeof__(a))2) == 0 ? 1 : -1, lgamma(a))

// It gives seven bits of the quotient, where C's gives three.
#define REMQUO_SCALAR(space, T)                                                                   \
    F T remquo(T a, T b, space int *to) {                                                         \
        T rest = remainder(a, b), steps = fmod(fabs(a), 128 * fabs(b)) / fabs(b) - (signbit(a) ? -rest : rest) / fabs(b); \
        int low = isnan(rest) ? 0 : (int)rint(steps) & 127;                                       \
        return *to = signbit(a) != signbit(b) ? -low : low, rest;                                 \
    }
#define REMQUO_LANES(N, space, T)                                          \
    F T##N remquo(T##N a, T##N b, space int##N *to) {                      \
        T##N r; int##N all; int second;                                    \
        LANES(N) { r[i] = remquo(a[i], b[i], &second); all[i] = second; }  \
        return *to = all, r;                                               \
    }
#define REMQUO_VECTORS(space, T) WIDTHS(REMQUO_LANES, space, T)
#define REMQUO(T, S, U, ...) WRITABLE_SPACES(REMQUO_SCALAR, T) WRITABLE_SPACES(REMQUO_VECTORS, T)
#define B_remquo FLOATS(REMQUO)

#define QUICK_1(name, ...) DEFINE_1(float, name, float, __VA_ARGS__)
#define QUICK_2(name, ...) DEFINE_2(float, name, float, float, __VA_ARGS__)
#define B_half_cos QUICK_1(half_cos, cos(a))
#define B_half_exp QUICK_1(half_exp, exp(a))
#define B_half_exp10 QUICK_1(half_exp10, exp10(a))
#define B_half_exp2 QUICK_1(half_exp2, exp2(a))
#define B_half_log QUICK_1(half_log, log(a))
#define B_half_log10 QUICK_1(half_log10, log10(a))
#define B_half_log2 QUICK_1(half_log2, log2(a))
#define B_half_rsqrt QUICK_1(half_rsqrt, rsqrt(a))
#define B_half_sin QUICK_1(half_sin, sin(a))
#define B_half_sqrt QUICK_1(half_sqrt, sqrt(a))
#define B_half_tan QUICK_1(half_tan, tan(a))
#define B_half_recip QUICK_1(half_recip, 1 / a)
#define B_half_divide QUICK_2(half_divide, a / b)
#define B_half_powr QUICK_2(half_powr, powr(a, b))
#define B_native_cos QUICK_1(native_cos, cos(a))
#define B_native_exp QUICK_1(native_exp, exp(a))
#define B_native_exp10 QUICK_1(native_exp10, exp10(a))
#define B_native_exp2 QUICK_1(native_exp2, exp2(a))
#define B_native_log QUICK_1(native_log, log(a))
#define B_native_log10 QUICK_1(native_log10, log10(a))
#define B_native_log2 QUICK_1(native_log2, log2(a))
#define B_native_rsqrt QUICK_1(native_rsqrt, rsqrt(a))
#define B_native_sin QUICK_1(native_sin, sin(a))
#define B_native_sqrt QUICK_1(native_sqrt, sqrt(a))
#define B_native_tan QUICK_1(native_tan, tan(a))
#define B_native_recip QUICK_1(native_recip, 1 / a)
#define B_native_divide QUICK_2(native_divide, a / b)
#define B_native_powr QUICK_2(native_powr, powr(a, b))

#define B_degrees FLOATS(UNARY, degrees, a * (__typeof__(a))(180 / M_PI))
#define B_radians FLOATS(UNARY, radians, a * (__typeof__(a))(M_PI / 180))
#define B_mix FLOATS(TERNARY, mix, a + (b - a) * c) FLOATS(MIXED, VVS, mix)
#define B_step FLOATS(BINARY, step, b < a ? 0 : 1) FLOATS(MIXED, SV, step)
#define B_sign FLOATS(UNARY, sign, a > 0 ? 1 : a < 0 ? -1 : isnan(a) ? 0 : a)
#define B_smoothstep                                                                                              \
    FLOATS(TERNARY, smoothstep, c = clamp((c - a) / (b - a), (__typeof__(a))0, (__typeof__(a))1), c * c * (3 - 2 * c)) \
    FLOATS(MIXED, SSV, smoothstep)

#define POINTS(T, S, U, M) M(2, T) M(3, T) M(4, T)
#define DOT(N, T) F T dot(T##N a, T##N b) { T sum = a[0] * b[0]; LANES(N - 1) sum += a[i + 1] * b[i + 1]; return sum; }
#define B_dot F float dot(float a, float b) { return a * b; } F double dot(double a, double b) { return a * b; } FLOATS(POINTS, DOT)
#define CROSS(T, S, U, ...)                                                    \
    F T##3 cross(T##3 a, T##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }     \
    F T##4 cross(T##4 a, T##4 b) { return (T##4)(cross(a.xyz, b.xyz), 0); }
#define B_cross FLOATS(CROSS)

// A power of two that keeps the sum of squares from overflowing or vanishing.
#define SCALE_FOR(T, squares)                                                                         \
    (sizeof(T) == 4 ? (T)(isinf(squares) ? 0x1p-66f : squares < 0x1p-100f ? 0x1p100f : 1)             \
                    : (T)(isinf(squares) ? 0x1p-514 : squares < 0x1p-900 ? 0x1p600 : 1))
#define LENGTH(N, T) F T length(T##N a) { T squares = dot(a, a), scale = SCALE_FOR(T, squares); return sqrt(dot(a * scale, a * scale)) / scale; }
#define B_length F float length(float a) { return fabs(a); } F double length(double a) { return fabs(a); } FLOATS(POINTS, LENGTH)
#define DISTANCE(N, T) F T distance(T##N a, T##N b) { return length(a - b); }
#define B_distance DISTANCE(, float) DISTANCE(, double) FLOATS(POINTS, DISTANCE)
#define NORMALIZE(N, T)                                                                       \
    F T##N normalize(T##N a) {                                                                \
        if (any(isinf(a)) && !any(isnan(a))) LANES(N) a[i] = copysign((T)isinf(a[i]), a[i]);  \
        T squares = dot(a, a);                                                                \
        a *= SCALE_FOR(T, squares);                                                           \
        return all(a == 0) ? a : a / sqrt(dot(a, a));                                         \
    }
#define NORMALIZE_SCALAR(T, S, U, ...) F T normalize(T a) { return isnan(a) ? a : sign(a); }
#define B_normalize FLOATS(NORMALIZE_SCALAR) FLOATS(POINTS, NORMALIZE)

#define FLOAT_POINTS(M) M(, float) M(2, float) M(3, float) M(4, float)
#define FAST_LENGTH(N, T) F T fast_length(T##N a) { return sqrt(dot(a, a)); }
#define B_fast_length FLOAT_POINTS(FAST_LENGTH)
#define FAST_DISTANCE(N, T) F T fast_distance(T##N a, T##N b) { return fast_length(a - b); }
#define B_fast_distance FLOAT_POINTS(FAST_DISTANCE)
#define FAST_NORMALIZE(N, T) F T##N fast_normalize(T##N a) { return dot(a, a) == 0 ? a : a * rsqrt(dot(a, a)); }
#define B_fast_normalize FLOAT_POINTS(FAST_NORMALIZE)

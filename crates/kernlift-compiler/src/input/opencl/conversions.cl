// Conversions, and loads and stores of vectors. These are families: `FAMILY_stem` takes the whole name, the width that
// the name holds or nothing, whether it saturates, and its rounding.

enum { rte, rtz, rtp, rtn, unstated };

#define ROUNDED(a, mode) (mode == rte ? rint(a) : mode == rtp ? ceil(a) : mode == rtn ? floor(a) : trunc(a))

#define INTEGER_OF_INTEGER(T, S, U, one, D, saturates, mode)                                             \
    HELPER D one(T a) {                                                                                  \
        return !saturates ? (D)a : a < 0 ? ((long)a < (long)LEAST(D) ? LEAST(D) : (D)a) : (ulong)a > (ulong)MOST(D) ? MOST(D) : (D)a; \
    }
// It always saturates, so that every device gives the same.
#define INTEGER_OF_FLOAT(T, S, U, one, D, saturates, mode)                                               \
    HELPER D one(T a) {                                                                                  \
        a = ROUNDED(a, mode);                                                                            \
        return a != a ? 0 : a <= (T)LEAST(D) ? LEAST(D) : a >= (T)MOST(D) ? MOST(D) : (D)a;              \
    }
// `excess` has the sign of the nearest value `r` minus the exact one.
#define FLOAT_OF(T, one, D, mode, excess)                                                                \
    HELPER D one(T a) {                                                                                  \
        D r = (D)a;                                                                                      \
        if (mode == rte || mode == unstated) return r;                                                   \
        int is_upward = mode == rtp || (mode == rtz && a < 0), over = excess;                            \
        return (is_upward ? over < 0 : over > 0) ? nextafter(r, (D)(is_upward ? INFINITY : -INFINITY)) : r; \
    }
#define FLOAT_OF_INTEGER(T, S, U, one, D, saturates, mode) \
    FLOAT_OF(T, one, D, mode, r >= (D)MOST(T) + 1 ? 1 : ((T)r > a) - ((T)r < a))
#define FLOAT_OF_FLOAT(T, S, U, one, D, saturates, mode) FLOAT_OF(T, one, D, mode, (r > a) - (r < a))

// These treat a scalar as a vector of one lane.
#define COUNT(N) (N + 0 ? N + 0 : 1)
#define LANE(T, vector) ((T *)&vector)[i]

#define CONVERSION(T, S, U, name, D, N) \
    F D##N name(T##N a) { D##N r; LANES(COUNT(N)) LANE(D, r) = name##_one(LANE(T, a)); return r; }
#define CONVERSIONS(kind, D, name, N, saturates, mode)               \
    INTEGERS(kind##_OF_INTEGER, name##_one, D, saturates, mode)      \
    FLOATS(kind##_OF_FLOAT, name##_one, D, saturates, mode) NUMBERS(CONVERSION, name, D, N)
#define FAMILY_convert_char(...) CONVERSIONS(INTEGER, char, __VA_ARGS__)
#define FAMILY_convert_uchar(...) CONVERSIONS(INTEGER, uchar, __VA_ARGS__)
#define FAMILY_convert_short(...) CONVERSIONS(INTEGER, short, __VA_ARGS__)
#define FAMILY_convert_ushort(...) CONVERSIONS(INTEGER, ushort, __VA_ARGS__)
#define FAMILY_convert_int(...) CONVERSIONS(INTEGER, int, __VA_ARGS__)
#define FAMILY_convert_uint(...) CONVERSIONS(INTEGER, uint, __VA_ARGS__)
#define FAMILY_convert_long(...) CONVERSIONS(INTEGER, long, __VA_ARGS__)
#define FAMILY_convert_ulong(...) CONVERSIONS(INTEGER, ulong, __VA_ARGS__)
#define FAMILY_convert_float(...) CONVERSIONS(FLOAT, float, __VA_ARGS__)
#define FAMILY_convert_double(...) CONVERSIONS(FLOAT, double, __VA_ARGS__)

#define VLOAD_FROM(space, T, name, N) F T##N name(size_t at, const space T *from) { T##N r; LANES(N) r[i] = from[at * N + i]; return r; }
#define VLOAD(T, S, U, name, N) SPACES(VLOAD_FROM, T, name, N)
#define FAMILY_vload(name, N, ...) NUMBERS(VLOAD, name, N)
#define VSTORE_TO(space, T, name, N) F void name(T##N a, size_t at, space T *to) { LANES(N) to[at * N + i] = a[i]; }
#define VSTORE(T, S, U, name, N) WRITABLE_SPACES(VSTORE_TO, T, name, N)
#define FAMILY_vstore(name, N, ...) NUMBERS(VSTORE, name, N)

HELPER float float_of_half(ushort bits) {
    uint rest = bits & 0x7fff;
    float size = rest < 0x400 ? rest * 0x1p-24f : as_float((rest << 13) + (rest < 0x7c00 ? 112u << 23 : 224u << 23));
    return bits >> 15 ? -size : size;
}
#define HALF_OF(T, S, U, ...)                                                                            \
    HELPER ushort half_of(T a, int mode) {                                                               \
        int sign = signbit(a) ? 0x8000 : 0, is_nearest = mode == rte || mode == unstated;                \
        if (!isfinite(a)) return sign | (isinf(a) ? 0x7c00 : 0x7e00);                                    \
        int is_away = mode == (sign ? rtn : rtp), exponent = clamp(ilogb(a), -14, 16);                   \
        T steps = fmin(ldexp(fabs(a), 10 - exponent), (T)2048);                                          \
        int bits = ((exponent + 14) << 10) + (int)(is_nearest ? rint(steps) : is_away ? ceil(steps) : trunc(steps)); \
        return sign | min(bits, is_nearest || is_away ? 0x7c00 : 0x7bff);                                \
    }
FLOATS(HALF_OF)

#define ALIGNED_COUNT(N) (COUNT(N) == 3 ? 4 : COUNT(N))
#define LOAD_HALVES(space, name, N, stride)                                                              \
    F float##N name(size_t at, const space half *from) {                                                 \
        float##N r;                                                                                      \
        LANES(COUNT(N)) LANE(float, r) = float_of_half(((const space ushort *)from)[at * stride + i]);   \
        return r;                                                                                        \
    }
#define FAMILY_vload_half(name, N, ...) SPACES(LOAD_HALVES, name, N, COUNT(N))
#define FAMILY_vloada_half(name, N, ...) SPACES(LOAD_HALVES, name, N, ALIGNED_COUNT(N))
#define STORE_HALVES_TO(space, T, name, N, stride, mode)                                                 \
    F void name(T##N a, size_t at, space half *to) {                                                     \
        LANES(COUNT(N)) ((space ushort *)to)[at * stride + i] = half_of(LANE(T, a), mode);               \
    }
#define STORE_HALVES(T, S, U, ...) WRITABLE_SPACES(STORE_HALVES_TO, T, __VA_ARGS__)
#define FAMILY_vstore_half(name, N, saturates, mode) FLOATS(STORE_HALVES, name, N, COUNT(N), mode)
#define FAMILY_vstorea_half(name, N, saturates, mode) FLOATS(STORE_HALVES, name, N, ALIGNED_COUNT(N), mode)

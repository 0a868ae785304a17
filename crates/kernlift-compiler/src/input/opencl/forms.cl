// What the other files share. Each built-in `NAME` is a macro `B_NAME` that defines all its overloads, and only those
// that a program calls are expanded. Parameters are always named `a`, `b` and `c`.

#define F __attribute__((overloadable, always_inline))
#define HELPER static __attribute__((overloadable, always_inline))
#define LANES(N) _Pragma("unroll") for (int i = 0; i < N; i++)
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#define WIDTHS(M, ...) M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define WRITABLE_SPACES(M, ...) M(__global, __VA_ARGS__) M(__local, __VA_ARGS__) M(__private, __VA_ARGS__)
#define SPACES(M, ...) WRITABLE_SPACES(M, __VA_ARGS__) M(__constant, __VA_ARGS__)

// Each gives a type, and the signed and the unsigned integer of its size.
#define NARROW_INTEGERS(M, ...)                                                                             \
    M(char, char, uchar, __VA_ARGS__) M(uchar, char, uchar, __VA_ARGS__) M(short, short, ushort, __VA_ARGS__) \
    M(ushort, short, ushort, __VA_ARGS__) WORDS(M, __VA_ARGS__)
#define WORDS(M, ...) M(int, int, uint, __VA_ARGS__) M(uint, int, uint, __VA_ARGS__)
#define LONGS(M, ...) M(long, long, ulong, __VA_ARGS__) M(ulong, long, ulong, __VA_ARGS__)
#define INTEGERS(M, ...) NARROW_INTEGERS(M, __VA_ARGS__) LONGS(M, __VA_ARGS__)
#define FLOATS(M, ...) M(float, int, uint, __VA_ARGS__) M(double, long, ulong, __VA_ARGS__)
#define NUMBERS(M, ...) INTEGERS(M, __VA_ARGS__) FLOATS(M, __VA_ARGS__)

// Of an integer type, or of a value's type.
#define BITS(x) (8 * (int)sizeof(x))
#define IS_SIGNED(x) ((__typeof__(x))-1 < 0)
#define MOST(x) ((__typeof__(x))(~0ul >> (64 - BITS(x) + IS_SIGNED(x))))
#define LEAST(x) ((__typeof__(x))~MOST(x))

#define LANES_1(N, R, name, A) F R##N name(A##N a) { R##N r; LANES(N) r[i] = name(a[i]); return r; }
#define LANES_2(N, R, name, A, B) F R##N name(A##N a, B##N b) { R##N r; LANES(N) r[i] = name(a[i], b[i]); return r; }
#define LANES_3(N, R, name, A) \
    F R##N name(A##N a, A##N b, A##N c) { R##N r; LANES(N) r[i] = name(a[i], b[i], c[i]); return r; }

// A function of scalars, and the same for each lane of vectors.
#define DEFINE_1(R, name, A, ...) F R name(A a) { return __VA_ARGS__; } WIDTHS(LANES_1, R, name, A)
#define DEFINE_2(R, name, A, B, ...) F R name(A a, B b) { return __VA_ARGS__; } WIDTHS(LANES_2, R, name, A, B)
#define DEFINE_3(R, name, A, ...) F R name(A a, A b, A c) { return __VA_ARGS__; } WIDTHS(LANES_3, R, name, A)

// For the lists of types, where the parameters and the result all have one.
#define UNARY(T, S, U, name, ...) DEFINE_1(T, name, T, __VA_ARGS__)
#define BINARY(T, S, U, name, ...) DEFINE_2(T, name, T, T, __VA_ARGS__)
#define TERNARY(T, S, U, name, ...) DEFINE_3(T, name, T, __VA_ARGS__)

// Forms in which scalars stand for vectors.
#define VS(N, T, name) F T##N name(T##N a, T b) { return name(a, (T##N)b); }
#define SV(N, T, name) F T##N name(T a, T##N b) { return name((T##N)a, b); }
#define VSS(N, T, name) F T##N name(T##N a, T b, T c) { return name(a, (T##N)b, (T##N)c); }
#define VVS(N, T, name) F T##N name(T##N a, T##N b, T c) { return name(a, b, (T##N)c); }
#define SSV(N, T, name) F T##N name(T a, T b, T##N c) { return name((T##N)a, (T##N)b, c); }
#define MIXED(T, S, U, form, name) WIDTHS(form, T, name)

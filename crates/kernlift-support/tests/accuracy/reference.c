// glibc's functions in a wider type than the one under test: double for float, and 113 bits for double.

#define _GNU_SOURCE
#include <math.h>

// (hi + lo) * 2^exponent, which keeps its precision where a double would overflow or underflow.
struct exact {
    double hi, lo;
    int exponent;
};

static struct exact split(_Float128 value) {
    int exponent = 0;
    _Float128 fraction = frexpf128(value, &exponent);
    return (struct exact){fraction, fraction - (double)fraction, exponent};
}

#define REFERENCE(name, ...)                                                    \
    double single_##name(double x, double y) { return name(__VA_ARGS__); }      \
    struct exact double_##name(double x, double y) { return split(name##f128(__VA_ARGS__)); }
#define UNARY(name) REFERENCE(name, x)
#define BINARY(name) REFERENCE(name, x, y)

UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma) UNARY(j0) UNARY(j1) UNARY(y0) UNARY(y1)
BINARY(pow) BINARY(atan2) BINARY(hypot)
REFERENCE(jn, (int)y, x) REFERENCE(yn, (int)y, x)

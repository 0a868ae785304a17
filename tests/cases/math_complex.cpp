// The functions of `std::complex`, which are C's, in both precisions.
// words: 56
// ulps: 16
#include <complex>
#include <cstdint>
#include <cstring>
template <class Real> static void all(std::complex<Real> z, uint64_t *out) {
    using C = std::complex<Real>;
    // Each part of these products and powers stays well away from zero.
    C w(2 + z.real() / 8, 1 + z.imag() / 8);
    C results[] = {C(abs(z), arg(z)), sqrt(z), exp(z), log(z), sin(z), cos(z), tan(z), sinh(z), tanh(z), asin(z), acosh(z),
                   atan(z), pow(w, C(0.5, 0.25)), w * w / C(4, 1)};
    for (C result : results)
        for (Real part : {result.real(), result.imag()}) std::memcpy(out++, &part, sizeof part);
}
extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    double x = static_cast<int32_t>(in[i]) * 0x1p-30, y = static_cast<int32_t>(in[i] >> 32) * 0x1p-30;
    all<double>({x, y}, out + 56 * i);
    all<float>(std::complex<float>(x, y), out + 56 * i + 28);
}

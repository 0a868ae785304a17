// The distributions of `<random>` that call the math library. Their means keep the results away from zero.
// words: 8
// ulps: 8
#include <random>

#include "../cases/digest.h"

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    std::minstd_rand engine(in[i]);
    double results[] = {std::normal_distribution<>(10, 1)(engine),     std::exponential_distribution<>(2)(engine),
                        std::gamma_distribution<>(9)(engine),          std::lognormal_distribution<>(0, 0.5)(engine),
                        std::weibull_distribution<>(2)(engine),        1.0 * std::poisson_distribution<>(i + 1)(engine),
                        1.0 * std::binomial_distribution<>(i)(engine), 1.0 * std::geometric_distribution<>(0.1)(engine)};
    memcpy(out + 8 * i, results, sizeof results);
}

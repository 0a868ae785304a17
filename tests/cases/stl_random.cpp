// `<random>`'s engines, and the distributions that call no inexact function.
// words: 2
#include <algorithm>
#include <random>

#include "digest.h"

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    out += 2 * i;
    std::mt19937_64 twister(in[i]);
    std::seed_seq seeds{uint32_t(i), uint32_t(in[i])};
    std::ranlux24 ranlux(seeds);
    std::minstd_rand minimal(in[i]);
    mix(out, twister()), mix(out, ranlux()), mix(out, std::knuth_b(i)());

    int order[] = {0, 1, 2, 3, 4, 5};
    std::shuffle(order, order + 6, twister);
    mix(out + 1, order[0] + 8 * std::uniform_int_distribution<int>(-5, i)(minimal));
    mix(out + 1, std::bernoulli_distribution(0.3)(twister) + 2 * std::discrete_distribution<int>{1, 5, 2}(twister));
    mix_float(out + 1, std::uniform_real_distribution<double>(-1, 3)(minimal));
    mix_float(out + 1, std::uniform_real_distribution<float>()(ranlux));
}

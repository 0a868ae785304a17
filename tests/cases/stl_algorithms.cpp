// `<algorithm>`, `<numeric>`, `<ranges>` and `span`.
// words: 3
// standard: c++20
#include <algorithm>
#include <numeric>
#include <ranges>
#include <span>
#include <vector>

#include "digest.h"

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    out += 3 * i;
    std::span<const uint64_t> words(in + i / 2, 3 + i % 40);
    std::vector<uint64_t> a(words.begin(), words.end()), b = a, both;
    auto by_low_bits = [](uint64_t x, uint64_t y) { return x % 8 < y % 8; };
    std::sort(a.begin(), a.end(), by_low_bits);
    std::stable_sort(b.begin(), b.end(), by_low_bits);
    std::set_union(a.begin(), a.end(), b.begin() + 1, b.end(), std::back_inserter(both), by_low_bits);
    std::nth_element(a.begin(), a.begin() + a.size() / 2, a.end());
    std::rotate(b.begin(), b.begin() + 2, b.end());
    std::next_permutation(b.begin(), b.end());
    std::partial_sum(both.begin(), both.end(), both.begin());
    mix(out, std::inner_product(a.begin(), a.end(), b.begin(), std::reduce(both.begin(), both.end())));
    mix(out + 1, std::gcd(a[0], a[1]) + std::midpoint(a[0], a[2]) + *std::ranges::max_element(words));

    auto is_odd = [](uint64_t x) { return x & 1; };
    for (auto x : words | std::views::filter(is_odd) | std::views::transform(std::negate()) | std::views::reverse | std::views::take(5))
        mix(out + 2, x);
    for (auto x : std::views::iota(0u, unsigned(i % 5))) mix(out + 2, x);
}

// Unordered containers, which iterate in the host's order. The prebuilt bitcode leaves `std::string` to libstdc++.
// words: 2
// prebuilt: -O1
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "digest.h"

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    out += 2 * i;
    std::unordered_set<uint64_t> set;
    if (i % 3 == 1) set.reserve(i);
    if (i % 5 == 1) set.max_load_factor(0.3f + i % 4);
    for (uint64_t k = 0; k < i / 2; k++) set.insert(in[k] % 1000), mix(out, set.bucket_count());
    set.erase(in[0] % 1000);
    for (uint64_t element : set) mix(out, element);

    std::unordered_map<std::string, double> map;
    for (uint64_t k = 0; k < i % 24; k++) map["k" + std::string(k, 'a' + in[i] % 26)] += k;
    for (auto &[key, value] : map) mix(out + 1, key.size() + std::hash<double>()(value));
}

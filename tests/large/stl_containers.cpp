// The ordered containers, lists and strings of libstdc++.
// words: 4
#include <algorithm>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <queue>
#include <set>
#include <string>
#include <vector>

#include "../cases/digest.h"

template <class Range> static void mix_all(uint64_t *digest, const Range &range) {
    for (auto element : range) mix(digest, element);
}

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    out += 4 * i;
    std::vector<int> keys;
    for (uint64_t k = 0; k < i % 60; k++) keys.push_back(in[(i + k) % 256] % 50);

    std::multiset<int> set(keys.begin(), keys.end());
    for (int key : keys) {
        if (auto above = set.lower_bound(key * 7 % 50); above != set.end() && key % 4) set.erase(above);
        if (key % 3 == 0) set.insert(key + 1);
        if (!set.empty()) mix(out, *set.begin() + 64 * *set.rbegin());
    }
    for (auto at = set.rbegin(); at != set.rend(); ++at) mix(out, *at);

    std::list<int> list(keys.begin(), keys.end()), other{1, 2};
    list.sort(), list.unique(), list.reverse(), list.swap(other);
    list.splice(std::next(list.begin()), other);
    list.remove(7);
    mix_all(out + 1, list), mix_all(out + 1, std::forward_list<int>(list.rbegin(), list.rend()));

    std::deque<int> deque;
    std::priority_queue<int> queue;
    for (int key : keys) deque.push_front(key), deque.push_back(-key), queue.push(key);
    for (; !queue.empty(); queue.pop()) mix(out + 2, queue.top() + deque[queue.size()]);

    std::map<std::string, int> counts;
    for (int key : keys) counts["the remainder is " + std::to_string(key % 5)]++;
    std::string text = std::to_string(int64_t(in[i]));
    for (auto &[name, count] : counts) text += name.substr(name.find("is")) + std::string(count, '.');
    text.replace(1, 2, "5").insert(0, " ");
    mix_all(out + 3, text), mix(out + 3, std::stoi(text.substr(0, 8)) + std::stoll(text)), mix_float(out + 3, std::stod(text));
}

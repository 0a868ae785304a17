// A peer's library exports `run(words, begin, end)`. Each word holds an argument, as for kernlift's `cpu` device.
#include <cstdint>
#include <cstring>
#include <utility>

template <class T> T from_word(uint64_t word) {
    T value;
    std::memcpy(&value, &word, sizeof value);
    return value;
}

template <class... Args, size_t... At>
void call(void (*range)(int, int, Args...), const uint64_t *words, int begin, int end, std::index_sequence<At...>) {
    range(begin, end, from_word<Args>(words[At])...);
}

template <class... Args> void call(void (*range)(int, int, Args...), const uint64_t *words, int begin, int end) {
    call(range, words, begin, end, std::index_sequence_for<Args...>());
}

#define EXPORT(range)                                                                                \
    extern "C" [[gnu::visibility("default")]] void run(const uint64_t *words, int begin, int end) { \
        call(range, words, begin, end);                                                              \
    }

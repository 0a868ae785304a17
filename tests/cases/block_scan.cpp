// Scans of two types by one template, whose barriers are in a lambda's caller and in a helper that stays a call.
// launch: grid 2 block 128
// launch: grid 3 block 100
// launch: grid 1 block 3,3,3
// words: 2
#include <algorithm>
#include <utility>

#include "block.h"

NOINLINE void wait() { kernlift_barrier(); }

template <typename T, typename Join>
__attribute__((noinline)) T scan(T own, Join join) {
    KERNLIFT_SHARED T rows[2][128];
    T *from = rows[0], *to = rows[1];
    unsigned t = thread();
    from[t] = own;
    for (unsigned step = 1; step < threads(); step *= 2) {
        wait();
        to[t] = t < step ? from[t] : join(from[t - step], from[t]);
        std::swap(from, to);
    }
    return from[t];
}

extern "C" void kernel(const uint64_t *in, uint64_t *out) {
    uint64_t own = value(in, item());
    out[2 * item()] = scan(own, [](uint64_t a, uint64_t b) { return a + b; });
    out[2 * item() + 1] = scan(uint16_t(own), [](uint16_t a, uint16_t b) { return std::max(a, b); });
}

extern "C" void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    for (uint64_t at = first_of(i); at <= i; at++) {
        out[2 * i] += value(in, at);
        out[2 * i + 1] = std::max(out[2 * i + 1], value(in, at) & 0xffff);
    }
}

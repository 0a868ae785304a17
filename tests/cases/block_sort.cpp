// A bitonic sort of structs, then a stencil with a halo, through a class that keeps pointers to shared memory.
// launch: grid 3 block 64
// launch: grid 2 block 4,4
#include <algorithm>
#include <array>

#include "block.h"

struct Pair {
    uint16_t key;
    unsigned char owner;
    bool operator<(const Pair &other) const { return key != other.key ? key < other.key : owner < other.owner; }
};

class Sorter {
    Pair *pairs;

    // Recursive, with a barrier at each depth.
    void merge(unsigned size, unsigned step) {
        if (!step) return;
        unsigned t = thread(), other = t ^ step;
        if (t < other && (pairs[other] < pairs[t]) == !(t & size)) std::swap(pairs[t], pairs[other]);
        kernlift_barrier();
        merge(size, step / 2);
    }

public:
    explicit Sorter(Pair *pairs) : pairs(pairs) {}

    void sort(unsigned size) {
        if (size == 1) return kernlift_barrier();
        sort(size / 2);
        merge(size, size / 2);
    }
};

static Pair pair_of(const uint64_t *in, uint64_t i) { return {uint16_t(value(in, i) % 50), uint8_t(i)}; }

static uint64_t blend(const Pair *at) { return at[-1].owner << 16 | at[0].owner << 8 | at[1].owner; }

extern "C" void kernel(const uint64_t *in, uint64_t *out) {
    KERNLIFT_SHARED std::array<Pair, 66> tile;
    tile.at(thread() + 1) = pair_of(in, item());
    if (thread() < 2) tile[thread() * (threads() + 1)] = {};
    Sorter(&tile[1]).sort(threads());
    out[item()] = blend(&tile[thread() + 1]);
}

extern "C" void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    Pair all[66] = {};
    for (unsigned t = 0; t < threads(); t++) all[t + 1] = pair_of(in, first_of(i) + t);
    std::sort(all + 1, all + 1 + threads());
    out[i] = blend(&all[i % threads() + 1]);
}

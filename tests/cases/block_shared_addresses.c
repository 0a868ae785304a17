// Constants that hold addresses in shared memory: tables, a table of tables, and a switch that could become one.
// launch: grid 3 block 40
// words: 3
#include "block.h"

KERNLIFT_SHARED uint64_t even[20], odd[20], first[2], last[2];

static uint64_t *const HALVES[] = {even, odd};
static uint64_t *const ENDS[] = {&first[1], &last[1]};
static uint64_t *const *const TABLES[] = {HALVES, ENDS};

NOINLINE const uint64_t *pick(unsigned which) {
    switch (which) {
    case 0: return even;
    case 1: return odd;
    case 2: return &first[1];
    case 3: return &last[1];
    case 4: return &odd[7];
    default: return &even[7];
    }
}

void kernel(const uint64_t *in, uint64_t *out) {
    unsigned t = thread();
    HALVES[t % 2][t / 2] = value(in, item());
    if (t == 0) first[1] = value(in, item());
    if (t == 39) last[1] = value(in, item());
    kernlift_barrier();
    out += 3 * item();
    out[0] = t < 20 ? even[t] : odd[t - 20];
    out[1] = *TABLES[t >> 1 & 1][t & 1];
    out[2] = *pick(t % 6);
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    static const unsigned OWNERS[] = {0, 1, 0, 39, 15, 14};
    unsigned t = i % 40;
    out[3 * i] = value(in, i - t + t % 20 * 2 + t / 20);
    out[3 * i + 1] = value(in, i - t + OWNERS[t % 4]);
    out[3 * i + 2] = value(in, i - t + OWNERS[t % 6]);
}

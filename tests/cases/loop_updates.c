// A loop whose iterations update the same places in every way that has no order, also in a helper.
// entry: loop
// launch: grid 3 block 32
// launch: grid 1 block 5
// launch: grid 5 block 128
// words: 52
#include <math.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    double sums[8], most[8], product;
    float narrow[8];
    int64_t total, least[8], picked[8], helped[8], edges[201];
    uint32_t any[8], odd[8];
    uint16_t counts[8];
} Results;

__attribute__((noinline)) static void add_to(int64_t *place, int64_t amount) { *place += amount; }

void kernel(const uint64_t *in, uint64_t *words) {
    Results *out = (Results *)words;
    int count = 200 - in[0] % 2;
    for (int i = 0; i < count; i++) {
        int at = in[i] % 8, small = in[i] >> 56;
        out->sums[at] -= small * 0.5;
        out->sums[at] += 1;
        out->narrow[at] += 0.25 * small;
        out->most[at] = fmax(out->most[at], small);
        out->product *= small % 2 ? 1 : -1;
        out->total += small;
        if (-small < out->least[at]) out->least[at] = -small;
        out->picked[at] = out->picked[at] > small ? out->picked[at] : small;
        add_to(&out->helped[at], small);
        out->edges[i] += small;
        out->edges[i + 1] -= 3 * small;
        out->any[at] |= 1u << small % 32;
        out->odd[at] ^= small;
        out->counts[at]++;
        if (i % 64 == 33) printf("iteration %d\n", i);
    }
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    if (i == 0) kernel(in, out);
}

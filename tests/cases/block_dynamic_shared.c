// Dynamic shared memory beside declared variables of odd sizes, up to more than a block may declare.
// launch: grid 3 block 50 shared 400
// launch: grid 2 block 7,9 shared 504
// launch: grid 2 block 1000 shared 8000
// launch: grid 2 block 33 shared 60000
#include "block.h"

KERNLIFT_SHARED unsigned char marks[3];

NOINLINE uint64_t mirrored(unsigned t) { return ((uint64_t *)kernlift_dynamic_shared())[threads() - 1 - t]; }

void kernel(const uint64_t *in, uint64_t *out) {
    KERNLIFT_SHARED uint16_t last;
    uint64_t *words = kernlift_dynamic_shared();
    words[thread()] = value(in, item());
    if (thread() < 3) marks[thread()] = item();
    if (thread() == threads() - 1) last = item();
    kernlift_barrier();
    out[item()] = mirrored(thread()) + marks[thread() % 3] * last;
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t t = i % threads(), last = first_of(i) + threads() - 1;
    out[i] = value(in, last - t) + (first_of(i) + t % 3) % 256 * last;
}

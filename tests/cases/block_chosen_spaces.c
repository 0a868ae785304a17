// Pointers whose space is chosen at run time: selected, kept in shared memory, copied as bytes, and given to atomics.
// launch: grid 2 block 40
// words: 4
#include <string.h>

#include "block.h"

typedef struct { const uint64_t *words; uint64_t spare[3]; } Slot;

NOINLINE uint64_t get(const uint64_t *from, unsigned at) { return from[at]; }

NOINLINE void bump(uint64_t *word, uint64_t by) { kernlift_atomic_add(word, by); }

NOINLINE void copy(Slot *to, const Slot *from, size_t bytes) { memcpy(to, from, bytes); }

NOINLINE void point(Slot *slot, const uint64_t *words) { slot->words = words; }

NOINLINE uint64_t slot_element(const Slot *slot, unsigned at) { return slot->words[at]; }

void kernel(const uint64_t *in, uint64_t *out) {
    KERNLIFT_SHARED uint64_t tile[40], counters[40];
    KERNLIFT_SHARED const uint64_t *published[40];
    unsigned t = thread();
    uint64_t x = value(in, item()), local[2] = {x, x};
    out += 4 * item();
    tile[t] = ~in[t];
    counters[t] = 0;
    published[t] = in[t] & 4 ? in : tile;
    kernlift_barrier();
    out[0] = get(x % 3 == 0 ? in : x % 3 == 1 ? tile : local, x >> 8 & 1) + published[39 - t][t];

    bump(x % 3 == 0 ? &out[1] : x % 3 == 1 ? &counters[t] : &local[0], 5);
    out[1] += counters[t] * 10 + (local[0] - x) * 100;

    Slot global = {in}, copied = {in}, shared = {tile};
    copy(&copied, x & 8 ? &shared : &global, 8 + x % 4 * 8);
    out[2] = slot_element(&copied, t);
    if (x & 16) point(&global, tile);
    out[3] = slot_element(&global, t);
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t t = i % 40, x = value(in, i), word = in[x >> 8 & 1];
    out += 4 * i;
    out[0] = (x % 3 == 0 ? word : x % 3 == 1 ? ~word : x) + (in[39 - t] & 4 ? in[t] : ~in[t]);
    out[1] = x % 3 == 0 ? 5 : x % 3 == 1 ? 50 : 500;
    out[2] = x & 8 ? ~in[t] : in[t];
    out[3] = x & 16 ? ~in[t] : in[t];
}

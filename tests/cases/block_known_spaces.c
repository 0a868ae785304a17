// Global and shared pointers through helpers that stay calls: shared by both, nested, returned, and kept in structs.
// launch: grid 3 block 48
// words: 4
#include <assert.h>

#include "block.h"

typedef struct { const uint64_t *words; uint64_t count, stride; } View;
typedef struct { const uint64_t *words; } Slot;
typedef struct { const uint64_t *in, *tile; uint64_t *out; unsigned at; } Job;

NOINLINE void put(uint64_t *to, unsigned at, uint64_t word) { to[at] = word; }

NOINLINE const uint64_t *advance(const uint64_t *from, unsigned by) { return from + by % 40; }

NOINLINE uint64_t sum(const uint64_t *from, unsigned count) {
    uint64_t total = 0;
    while (count--) total += *from++;
    return total;
}

NOINLINE uint64_t window(const uint64_t *from, unsigned at) { return sum(advance(from, at), at % 5); }

NOINLINE uint64_t view_element(View view, unsigned at) { return view.words[at % view.count * view.stride]; }

NOINLINE uint64_t slot_element(const Slot *slot, unsigned at) { return slot->words[at]; }

NOINLINE void work(const Job *job) { job->out[3] = job->in[job->at] * job->tile[47 - job->at]; }

NOINLINE void forward(Job job) { work(&job); }

void kernel(const uint64_t *in, uint64_t *out) {
    KERNLIFT_SHARED uint64_t tile[48];
    unsigned t = thread();
    // So that the code which records a fault is there too.
    assert(t < 48);
    out += 4 * item();
    put(tile, t, ~in[t]);
    kernlift_barrier();
    put(out, 0, window(in, t) * 3 + window(tile, t));
    put(out, 1, view_element((View){in, 50, 5}, t) * 3 + view_element((View){tile, 24, 2}, t));
    put(out, 2, slot_element(&(Slot){in}, t + 1) * 3 + slot_element(&(Slot){tile}, 47 - t));
    forward((Job){in, tile, out, t});
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    unsigned t = i % 48;
    for (unsigned at = t % 40; at < t % 40 + t % 5; at++) out[4 * i] += in[at] * 3 + ~in[at];
    out[4 * i + 1] = in[t * 5] * 3 + ~in[t % 24 * 2];
    out[4 * i + 2] = in[t + 1] * 3 + ~in[47 - t];
    out[4 * i + 3] = in[t] * ~in[47 - t];
}

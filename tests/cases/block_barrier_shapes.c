// Barriers where a compiler would like to copy them: between like branches, in helpers, and in loops with exits.
// launch: grid 3 block 70
// launch: grid 2 block 2
// words: 3
#include "block.h"

KERNLIFT_SHARED uint64_t slots[70];

NOINLINE void wait(void) { kernlift_barrier(); }

NOINLINE uint64_t from_next(uint64_t own) {
    slots[thread()] = own;
    wait();
    uint64_t next = slots[(thread() + 1) % threads()];
    wait();
    return next;
}

void kernel(const uint64_t *in, uint64_t *out) {
    KERNLIFT_SHARED uint64_t first, rounds;
    unsigned t = thread();
    uint64_t x = value(in, item());
    out += 3 * item();

    slots[t] = x;
    if (t == 0) first = x;
    kernlift_barrier();
    if (t == 0) rounds = slots[threads() - 1] % 5 + 2;
    kernlift_barrier();
    out[0] = first + rounds;

    // The count is the same for all threads, but no compiler can know it.
    for (uint64_t round = 0;; round++) {
        x = from_next(x);
        if (round == rounds) break;
        if (t % 2) continue;
        out[2] += round;
    }
    out[1] = first & 8 ? from_next(x) : x;
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t t = i % threads(), first = value(in, i - t), rounds = value(in, i - t + threads() - 1) % 5 + 2;
    out[3 * i] = first + rounds;
    out[3 * i + 1] = value(in, i - t + (t + rounds + 1 + (first >> 3 & 1)) % threads());
    out[3 * i + 2] = t % 2 ? 0 : rounds * (rounds - 1) / 2;
}

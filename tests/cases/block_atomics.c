// Each atomic of the header, on shared and on global memory. No result depends on the order of the threads.
// launch: grid 3 block 70
// words: 24
#include "block.h"

typedef struct {
    int least32, most32;
    unsigned least_unsigned32, all32, any32, odd32, swapped32, product32, tickets, ticket_sum, swap_sum;
    float sum32;
    int64_t least64, most64;
    uint64_t most_unsigned64, all64, any64, odd64, product64;
    double sum64;
} Totals;

static const Totals START = {.least_unsigned32 = -1, .all32 = -1, .product32 = 1, .all64 = -1, .product64 = 1};

#define MULTIPLY(pointer, by)                                             \
    for (__typeof__(*(pointer)) guess = 1, found;; guess = found) {       \
        found = kernlift_atomic_compare_exchange(pointer, guess, guess * (by)); \
        if (found == guess) break;                                        \
    }

static void add(Totals *to, uint64_t x) {
    uint64_t bit = 1ull << x % 64;
    kernlift_atomic_min(&to->least32, (int)x);
    kernlift_atomic_max(&to->most32, (int)x);
    kernlift_atomic_min(&to->least_unsigned32, (unsigned)x);
    kernlift_atomic_and(&to->all32, ~(unsigned)bit);
    kernlift_atomic_or(&to->any32, (unsigned)bit);
    kernlift_atomic_xor(&to->odd32, (unsigned)x);
    kernlift_atomic_add(&to->swap_sum, kernlift_atomic_exchange(&to->swapped32, (unsigned)x));
    MULTIPLY(&to->product32, (unsigned)x | 1);
    kernlift_atomic_add(&to->ticket_sum, kernlift_atomic_add(&to->tickets, 1));
    kernlift_atomic_add(&to->sum32, (float)(x % 1000));
    kernlift_atomic_min(&to->least64, (int64_t)x);
    kernlift_atomic_max(&to->most64, (int64_t)x);
    kernlift_atomic_max(&to->most_unsigned64, x);
    kernlift_atomic_and(&to->all64, ~bit);
    kernlift_atomic_or(&to->any64, bit);
    kernlift_atomic_xor(&to->odd64, x);
    MULTIPLY(&to->product64, x | 1);
    kernlift_atomic_add(&to->sum64, (double)(x >> 30));
}

// Every word that was swapped in has been swapped out again, but for the last.
static void settle(Totals *totals) {
    totals->swap_sum += totals->swapped32;
    totals->swapped32 = 0;
}

void kernel(const uint64_t *in, uint64_t *out) {
    KERNLIFT_SHARED Totals shared;
    Totals *global = (Totals *)(out + first_of(item()) * 24);
    if (thread() == 0) shared = *global = START;
    kernlift_barrier();
    add(&shared, value(in, item()));
    add(global, value(in, item()));
    kernlift_barrier();
    if (thread() == 0) settle(global), global[1] = shared, settle(global + 1);
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    if (i != first_of(i)) return;
    Totals all = START;
    for (unsigned t = 0; t < threads(); t++) {
        uint64_t x = value(in, i + t), bit = 1ull << x % 64;
        if ((int)x < all.least32) all.least32 = x;
        if ((int)x > all.most32) all.most32 = x;
        if ((unsigned)x < all.least_unsigned32) all.least_unsigned32 = x;
        if ((int64_t)x < all.least64) all.least64 = x;
        if ((int64_t)x > all.most64) all.most64 = x;
        if (x > all.most_unsigned64) all.most_unsigned64 = x;
        all.all32 &= ~bit, all.any32 |= bit, all.odd32 ^= x, all.product32 *= x | 1, all.swap_sum += x;
        all.all64 &= ~bit, all.any64 |= bit, all.odd64 ^= x, all.product64 *= x | 1;
        all.ticket_sum += all.tickets++, all.sum32 += x % 1000, all.sum64 += x >> 30;
    }
    Totals *both = (Totals *)(out + i * 24);
    both[0] = both[1] = all;
}

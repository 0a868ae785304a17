// Local structs that hold global and stack pointers, whose fields are moved, copied and reached in roundabout ways.
// words: 7
#include <stdint.h>
#include <string.h>

#define NOINLINE static __attribute__((noinline))

typedef struct { const uint64_t *at[4]; } Four;
typedef struct __attribute__((packed)) { char tag; const uint64_t *left, *right; } Packed;

NOINLINE uint64_t first(const uint64_t *const *slots) { return **slots; }
NOINLINE uint64_t second(const Four *four) { return *four->at[1]; }
NOINLINE uint64_t both(const Packed *packed) { return *packed->left + 2 * *packed->right; }
NOINLINE void shift(Four *four) { memmove(four->at + 1, four->at, 3 * sizeof *four->at); }
NOINLINE void assign(Packed *to, const Packed *from) { *to = *from; }
NOINLINE void point(const uint64_t **slot, const uint64_t *to) { *slot = to; }
NOINLINE uintptr_t after(const void *slot) { return (uintptr_t)slot + sizeof slot; }

NOINLINE void copy_bytes(volatile char *to, const char *from, unsigned count) {
    while (count--) *to++ = *from++;
}

// More structs, and more ways of calling a helper, than are told apart.
#define ONE(n) { Four four = {{(n) & 1 ? in + (n) : own, (n) & 2 ? in : own + 1}}; out[6] += second(&four) + first(four.at); }
#define NINE(n) ONE(n) ONE(n + 1) ONE(n + 2) ONE(n + 3) ONE(n + 4) ONE(n + 5) ONE(n + 6) ONE(n + 7) ONE(n + 8)

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t own[2] = {~in[i], in[i] >> 3};
    out += 7 * i;
    Four shifted = {{own, in + i, in, own + 1}}, copied = {{in, in, in, in}}, mixed = {{in, own, in, in}}, pointed = copied;
    if (i & 1) shift(&shifted);
    out[0] = second(&shifted);
    copy_bytes((char *)&copied, (char *)&shifted, i % 5 * sizeof in);
    out[1] = second(&copied);
    out[2] = first((const uint64_t *const *)after(&mixed));
    Packed from = {1, own, in}, to = {2, in, own};
    if (i & 2) assign(&to, &from);
    out[3] = both(&from) + 5 * both(&to);
    point(&pointed.at[i & 4 ? 1 : 2], own);
    out[4] = second(&pointed);
    for (const uint64_t **slot = mixed.at; slot < mixed.at + i % 4; slot++) out[5] += first(slot);
    NINE(0) NINE(9) NINE(18) NINE(27) NINE(36) NINE(45) NINE(54) NINE(63)
}

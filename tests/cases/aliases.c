// Symbol aliases of a function and of a variable (GNU attribute); the optimiser must not be relied on to remove them.
// prebuilt: -O2
#include <stdint.h>
static __attribute__((noinline)) uint64_t scramble(uint64_t x) { return (x ^ x >> 29) * 0xbf58476d1ce4e5b9u; }
static const uint32_t primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
static uint64_t scramble_v1(uint64_t) __attribute__((alias("scramble"), used));
/* Weak, so that uses stay on the alias at -O2; hidden, so that nothing more is exported. */
extern uint64_t scramble_v2(uint64_t) __attribute__((weak, visibility("hidden"), alias("scramble")));
extern const uint32_t factors[8] __attribute__((weak, visibility("hidden"), alias("primes")));
void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i];
    out[i] = scramble_v2(scramble_v1(x) + factors[x & 7]) + scramble(i) * primes[x >> 61];
}

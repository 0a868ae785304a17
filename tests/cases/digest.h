// Folds many results into one word.
#include <stdint.h>
#include <string.h>

static inline void mix(uint64_t *digest, uint64_t word) {
    *digest = (*digest ^ word ^ *digest >> 29) * 0x9e3779b97f4a7c15u + 1;
}

// All NaNs count as one.
static inline void mix_float(uint64_t *digest, double x) {
    uint64_t bits = 1;
    if (x == x) memcpy(&bits, &x, sizeof x);
    mix(digest, bits);
}

static inline void mix_long_double(uint64_t *digest, long double x) {
    uint64_t bits[2] = {1, 0};
    if (x == x) memcpy(bits, &x, 10);
    mix(digest, bits[0]), mix(digest, bits[1]);
}

static inline void mix_text(uint64_t *digest, const char *text) {
    for (mix(digest, !text); text && *text; text++) mix(digest, *text);
}

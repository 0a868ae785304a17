/* Each item estimates pi from points that a 64-bit hash gives. */
#include "portable.h"

MAP(monte_carlo, int samples, GLOBAL float *restrict out) {
    FIND_ITEM;
    uint64_t state = (uint64_t)i << 32;
    int inside = 0;
    for (int sample = 0; sample < samples; sample++) {
        uint64_t bits = next_bits(&state);
        float x = unit_float((uint32_t)bits), y = unit_float((uint32_t)(bits >> 32));
        inside += x * x + y * y < 1;
    }
    out[i] = 4 * (float)inside / (float)samples;
}

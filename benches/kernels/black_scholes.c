/* The prices of a European call and put. */
#include "portable.h"

HELPER float normal_below(float x) { return 0.5f + 0.5f * erff(x * 0.70710678f); }

MAP(black_scholes, float rate, float volatility, GLOBAL const float *restrict prices,
    GLOBAL const float *restrict strikes, GLOBAL const float *restrict years, GLOBAL float *restrict out) {
    FIND_ITEM;
    float spread = volatility * sqrtf(years[i]);
    float d1 = (logf(prices[i] / strikes[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
    float discounted = strikes[i] * expf(-rate * years[i]);
    float call = prices[i] * normal_below(d1) - discounted * normal_below(d1 - spread);
    out[2 * i] = call;
    out[2 * i + 1] = call - prices[i] + discounted;
}

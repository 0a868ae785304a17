/* One time step of the three gates of the squid axon's channels. */
#include "portable.h"

HELPER Real without_pole(Real x, Real y) { return fabs(x / y) < 1e-6 ? y * (1 - x / y / 2) : x / (exp(x / y) - 1); }

HELPER Real advanced(Real gate, Real opening, Real closing, Real step) {
    Real rate = opening + closing;
    return gate + (1 - exp(-step * rate)) * (opening / rate - gate);
}

MAP(hodgkin_huxley, int count, double step, GLOBAL const double *restrict voltages, GLOBAL const double *restrict gates,
    GLOBAL double *restrict out) {
    FIND_ITEM;
    Real v = voltages[i];
    int m = i, h = count + i, n = 2 * count + i;
    out[m] = advanced(gates[m], 0.1 * without_pole(-(v + 40), 10), 4 * exp(-(v + 65) / 18), step);
    out[h] = advanced(gates[h], 0.07 * exp(-(v + 65) / 20), 1 / (exp(-(v + 35) / 10) + 1), step);
    out[n] = advanced(gates[n], 0.01 * without_pole(-(v + 55), 10), 0.125 * exp(-(v + 65) / 80), step);
}

/* One time step of the three gates of the squid axon's channels. */
#include "portable.h"

HELPER double without_pole(double x, double y) { return fabs(x / y) < 1e-6 ? y * (1 - x / y / 2) : x / (exp(x / y) - 1); }

HELPER double advanced(double gate, double opening, double closing, double step) {
    double rate = opening + closing;
    return gate + (1 - exp(-step * rate)) * (opening / rate - gate);
}

MAP(hodgkin_huxley, int count, double step, const double *restrict voltages, const double *restrict gates,
    double *restrict out) {
    FIND_ITEM;
    double v = voltages[i];
    out[i] = advanced(gates[i], 0.1 * without_pole(-(v + 40), 10), 4 * exp(-(v + 65) / 18), step);
    out[count + i] = advanced(gates[count + i], 0.07 * exp(-(v + 65) / 20), 1 / (exp(-(v + 35) / 10) + 1), step);
    out[2 * count + i] = advanced(gates[2 * count + i], 0.01 * without_pole(-(v + 55), 10), 0.125 * exp(-(v + 65) / 80), step);
}

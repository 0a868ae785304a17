#include "portable.h"

MAP(stream, float gain, GLOBAL const float *restrict x, GLOBAL const float *restrict y, GLOBAL float *restrict out) {
    FIND_ITEM;
    out[i] = x[i] + gain * y[i];
}

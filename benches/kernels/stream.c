#include "portable.h"

MAP(stream, float gain, const float *restrict x, const float *restrict y, float *restrict out) {
    FIND_ITEM;
    out[i] = x[i] + gain * y[i];
}

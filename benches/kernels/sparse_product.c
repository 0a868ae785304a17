/* A matrix of compressed rows, times a vector. */
#include "portable.h"

MAP(sparse_product, GLOBAL const int *restrict starts, GLOBAL const int *restrict columns,
    GLOBAL const float *restrict values, GLOBAL const float *restrict vector, GLOBAL float *restrict out) {
    FIND_ITEM;
    float sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; k++) sum += values[k] * vector[columns[k]];
    out[i] = sum;
}

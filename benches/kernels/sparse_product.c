/* A matrix of compressed rows, times a vector. */
#include "portable.h"

MAP(sparse_product, const int *restrict starts, const int *restrict columns, const float *restrict values,
    const float *restrict vector, float *restrict out) {
    FIND_ITEM;
    float sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; k++) sum += values[k] * vector[columns[k]];
    out[i] = sum;
}

/* Square matrices whose side is a multiple of a tile's. */
#include "portable.h"

#define TILE 16

KERNEL matrix_product(int side, GLOBAL const float *restrict a, GLOBAL const float *restrict b,
    GLOBAL float *restrict out) {
    SHARED float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = THREAD(x), y = THREAD(y), column = BLOCK(x) * TILE + x, row = BLOCK(y) * TILE + y;
    float sum = 0;
    for (int start = 0; start < side; start += TILE) {
        a_tile[y][x] = a[row * side + start + x];
        b_tile[y][x] = b[(start + y) * side + column];
        BARRIER();
        for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        BARRIER();
    }
    out[row * side + column] = sum;
}

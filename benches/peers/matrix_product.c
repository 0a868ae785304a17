/* The tiled product without barriers: an item is a block, and each of its phases is a loop over the threads. */
#include "../kernels/portable.h"

#define TILE 16

static __attribute__((noinline)) void matrix_product(int block, int side, const float *restrict a,
                                                     const float *restrict b, float *restrict out) {
    int left = block % (side / TILE) * TILE, top = block / (side / TILE) * TILE;
    float a_tile[TILE][TILE], b_tile[TILE][TILE], sums[TILE][TILE] = {};
    for (int start = 0; start < side; start += TILE) {
        for (int y = 0; y < TILE; y++)
#pragma omp simd
            for (int x = 0; x < TILE; x++) {
                a_tile[y][x] = a[(top + y) * side + start + x];
                b_tile[y][x] = b[(start + y) * side + left + x];
            }
        for (int y = 0; y < TILE; y++)
#pragma omp simd
            for (int x = 0; x < TILE; x++)
                for (int k = 0; k < TILE; k++) sums[y][x] += a_tile[y][k] * b_tile[k][x];
    }
    for (int y = 0; y < TILE; y++)
        for (int x = 0; x < TILE; x++) out[(top + y) * side + left + x] = sums[y][x];
}

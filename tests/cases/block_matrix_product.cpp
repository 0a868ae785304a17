// A tiled product of float matrices whose sizes are no multiple of the tile.
// launch: grid 4,3 block 8,8
// launch: grid 2,2 block 16,16
#include <cstring>

#include "block.h"

constexpr unsigned ROWS = 21, INNER = 35, COLUMNS = 27;

static float left(const uint64_t *in, unsigned row, unsigned k) {
    return reinterpret_cast<const unsigned char *>(in)[row * INNER + k] / 7.0f;
}

static float right(const uint64_t *in, unsigned k, unsigned column) {
    return reinterpret_cast<const signed char *>(in)[1024 + k * COLUMNS + column] / 3.0f;
}

template <unsigned TILE>
static void multiply(const uint64_t *in, uint64_t *out) {
    KERNLIFT_SHARED float a[TILE][TILE], b[TILE][TILE];
    unsigned x = kernlift_thread_index_x(), y = kernlift_thread_index_y();
    unsigned column = kernlift_global_index_x(), row = kernlift_global_index_y();
    float sum = 0;
    for (unsigned start = 0; start < INNER; start += TILE) {
        a[y][x] = row < ROWS && start + x < INNER ? left(in, row, start + x) : 0;
        b[y][x] = column < COLUMNS && start + y < INNER ? right(in, start + y, column) : 0;
        kernlift_barrier();
        for (unsigned k = 0; k < TILE; k++) sum += a[y][k] * b[k][x];
        kernlift_barrier();
    }
    if (row < ROWS && column < COLUMNS) std::memcpy(&out[row * COLUMNS + column], &sum, sizeof sum);
}

extern "C" void kernel(const uint64_t *in, uint64_t *out) {
    kernlift_block_dim_x() == 8 ? multiply<8>(in, out) : multiply<16>(in, out);
}

extern "C" void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    if (i >= ROWS * COLUMNS) return;
    float sum = 0;
    for (unsigned k = 0; k < INNER; k++) sum += left(in, i / COLUMNS, k) * right(in, k, i % COLUMNS);
    std::memcpy(&out[i], &sum, sizeof sum);
}

// Every index and size along each axis, with no barrier.
// launch: grid 2,3,4 block 5,3,2
// launch: grid 1,1,3 block 1,1,64
// launch: grid 1,5 block 1,33
// launch: grid 1 block 1
// words: 4
#include "block.h"

#define PACKED(name) (kernlift_##name##_x() | kernlift_##name##_y() << 10 | kernlift_##name##_z() << 20)

void kernel(const uint64_t *in, uint64_t *out) {
    out += 4 * item();
    out[0] = PACKED(thread_index);
    out[1] = PACKED(block_index);
    out[2] = PACKED(global_index) | PACKED(global_size) << 32;
    out[3] = kernlift_lane();
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t block[] = {kernlift_block_dim_x(), kernlift_block_dim_y(), kernlift_block_dim_z()};
    uint64_t grid[] = {kernlift_grid_dim_x(), kernlift_grid_dim_y(), kernlift_grid_dim_z()};
    uint64_t t = i % threads(), b = i / threads();
    out += 4 * i;
    out[3] = t % 32;
    for (int axis = 0; axis < 3; t /= block[axis], b /= grid[axis], axis++) {
        out[0] |= t % block[axis] << 10 * axis;
        out[1] |= b % grid[axis] << 10 * axis;
        out[2] |= (b % grid[axis] * block[axis] + t % block[axis] | grid[axis] * block[axis] << 32) << 10 * axis;
    }
}

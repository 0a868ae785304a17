#include <assert.h>
#include <kernlift.h>

void add_scaled(int i, float gain, int *numbers) {
    assert(gain > 0);
    numbers[i] += (int)(gain * i);
}

void negate(int count, int *numbers) {
    for (int i = 0; i < count; i++) numbers[i] = -numbers[i];
}

void add_by_block(int step, int *numbers) { numbers[kernlift_global_index_x()] += step * (int)kernlift_block_index_x(); }

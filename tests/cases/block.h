// What the block-level cases have in common.
#include <kernlift.h>
#include <stdint.h>

#define NOINLINE static __attribute__((noinline))

static inline unsigned threads(void) { return kernlift_block_dim_x() * kernlift_block_dim_y() * kernlift_block_dim_z(); }

static inline unsigned blocks(void) { return kernlift_grid_dim_x() * kernlift_grid_dim_y() * kernlift_grid_dim_z(); }

static inline unsigned thread(void) {
    unsigned row = kernlift_thread_index_z() * kernlift_block_dim_y() + kernlift_thread_index_y();
    return row * kernlift_block_dim_x() + kernlift_thread_index_x();
}

static inline uint64_t item(void) {
    uint64_t row = kernlift_block_index_z() * kernlift_grid_dim_y() + kernlift_block_index_y();
    return (row * kernlift_grid_dim_x() + kernlift_block_index_x()) * threads() + thread();
}

// The first item of the block that item `i` is in.
static inline uint64_t first_of(uint64_t i) { return i - i % threads(); }

// A different word for each item, however many there are.
static inline uint64_t value(const uint64_t *in, uint64_t i) { return in[i % 256] * (i / 256 * 2 + 1) + i; }

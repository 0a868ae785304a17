// Kernels whose threads work together. Their answers are in kernels.rs.
#include <cooperative_groups.h>
#include <cuda/atomic>
#define KERNEL extern "C" __global__ void
#define ALL 0xffffffffu
#define TID threadIdx.x
#define GID (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL tree_sum(const unsigned *in, unsigned *out) {
    extern __shared__ unsigned partial[];
    partial[TID] = in[GID];
    for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if (TID < step) partial[TID] += partial[TID + step];
    }
    if (TID == 0) out[blockIdx.x] = partial[0];
}

KERNEL shuffle_sum(const unsigned *in, unsigned *out) {
    unsigned sum = in[GID];
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(ALL, sum, step);
    if (TID % 32 == 0) atomicAdd(out, sum);
}

KERNEL syncwarp_sum(const unsigned *in, unsigned *out) {
    __shared__ unsigned cells[128];
    unsigned sum = cells[TID] = in[TID];
    for (int step = 16; step > 0; step /= 2) {
        __syncwarp();
        sum += cells[TID ^ step];
        __syncwarp();
        cells[TID] = sum;
    }
    out[TID] = sum;
}

KERNEL last_block_sum(const unsigned *in, unsigned *out) {
    __shared__ bool is_last;
    __shared__ unsigned sum;
    if (TID == 0) sum = 0;
    __syncthreads();
    atomicAdd(&sum, in[GID]);
    __syncthreads();
    if (TID == 0) {
        out[2 + blockIdx.x] = sum;
        __threadfence();
        is_last = atomicInc(&out[1], gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && TID < gridDim.x) atomicAdd(out, ((volatile unsigned *)out)[2 + TID]);
}

KERNEL blelloch_scan(const unsigned *in, unsigned *out) {
    __shared__ unsigned tree[512];
    for (int k = 0; k < 2; k++) tree[2 * TID + k] = in[2 * TID + k];
    for (unsigned step = 1; step < 512; step *= 2) {
        __syncthreads();
        unsigned at = (TID + 1) * 2 * step - 1;
        if (at < 512) tree[at] = step == 256 ? 0 : tree[at] + tree[at - step];
    }
    for (unsigned step = 256; step > 0; step /= 2) {
        __syncthreads();
        unsigned at = (TID + 1) * 2 * step - 1;
        if (at >= 512) continue;
        unsigned left = tree[at - step];
        tree[at - step] = tree[at];
        tree[at] += left;
    }
    __syncthreads();
    ((uint2 *)out)[TID] = make_uint2(tree[2 * TID], tree[2 * TID + 1]);
}

KERNEL segment_scan(const long long *in, long long *out) {
    long long sum = in[TID];
    for (int step = 1; step < 8; step *= 2) {
        long long below = __shfl_up_sync(ALL, sum, step, 8);
        if (TID % 8 >= step) sum += below;
    }
    out[2 * TID] = sum;
    out[2 * TID + 1] = __shfl_sync(ALL, sum, 7, 8) - __shfl_xor_sync(ALL, sum, 17);
}

KERNEL tile_sum(const unsigned *in, unsigned *out) {
    auto tile = cooperative_groups::tiled_partition<4>(cooperative_groups::this_thread_block());
    unsigned sum = in[TID];
    if (tile.meta_group_rank() % 3 != 0)
        for (int step = 2; step > 0; step /= 2) sum += tile.shfl_xor(sum, step);
    out[TID] = sum;
}

KERNEL matrix_product(const float *a, const float *b, float *c, int n) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        right[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < 16; k++) sum = fmaf(left[y][k], right[k][x], sum);
        __syncthreads();
    }
    if (row < n && column < n) c[row * n + column] = sum;
}

KERNEL transpose(const unsigned char *in, unsigned char *out) {
    __shared__ unsigned char tile[4][8][9];
    unsigned x = threadIdx.x, y = threadIdx.y, z = threadIdx.z, plane = (blockIdx.z * 4 + z) * 64;
    tile[z][y][x] = in[plane + y * 8 + x];
    __syncthreads();
    out[plane + y * 8 + x] = tile[z][x][y];
}

KERNEL histogram(const unsigned *in, unsigned *out) {
    __shared__ unsigned bins[64];
    if (TID < 64) bins[TID] = 0;
    __syncthreads();
    for (unsigned i = GID; i < 5000; i += gridDim.x * blockDim.x) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    if (TID < 64) atomicAdd(&out[TID], bins[TID]);
}

KERNEL bitonic_sort(const unsigned *in, unsigned *out) {
    __shared__ unsigned keys[256];
    keys[TID] = in[TID];
    for (unsigned size = 2; size <= 256; size *= 2)
        for (unsigned step = size / 2; step > 0; step /= 2) {
            __syncthreads();
            unsigned other = TID ^ step;
            if (other > TID && (keys[TID] > keys[other]) == !(TID & size)) {
                unsigned kept = keys[TID];
                keys[TID] = keys[other];
                keys[other] = kept;
            }
        }
    __syncthreads();
    out[TID] = keys[TID];
}

__constant__ int taps[5];
KERNEL stencil(const int *in, int *out) {
    __shared__ int row[128];
    if (TID >= 100) return;
    row[TID] = in[TID];
    __syncthreads();
    for (int k = 0; k < 5; k++) out[TID] += taps[(k + TID) % 5] * row[min(TID + k, 99)];
}

KERNEL compact(const unsigned *in, unsigned *out) {
    if (in[GID] % 3 != 0) return;
    auto group = cooperative_groups::coalesced_threads();
    unsigned start = group.thread_rank() == 0 ? atomicAdd(out, group.size()) : 0;
    out[1 + group.shfl(start, 0) + group.thread_rank()] = in[GID];
}

KERNEL votes(const unsigned *in, unsigned *out) {
    unsigned value = in[TID], *own = out + 8 * TID;
    int all_match;
    own[0] = __ballot_sync(ALL, value & 1);
    own[1] = __any_sync(ALL, value == 6) + 2 * __all_sync(ALL, value < 6) + 4 * __uni_sync(ALL, value > 9);
    own[2] = __match_any_sync(ALL, value);
    own[3] = __match_all_sync(ALL, TID < 40, &all_match) + 2 * all_match;
    own[4] = __syncthreads_count(value > 2);
    own[5] = !!__syncthreads_and(value > 0) + 2 * !!__syncthreads_or(value > 5);
#if __CUDA_ARCH__ >= 800
    own[6] = __reduce_add_sync(ALL, value);
    own[7] = __reduce_min_sync(ALL, (int)value - 3);
#else
    own[7] = 99;
    for (int lane = 0; lane < 32; lane++) {
        own[6] += __shfl_sync(ALL, value, lane);
        own[7] = min((int)own[7], __shfl_sync(ALL, (int)value - 3, lane));
    }
#endif
}

KERNEL reconverge(const unsigned *in, unsigned *out) {
    unsigned steps = 0;
    for (unsigned n = in[TID] + 1; n != 1; steps++) {
        if (__builtin_expect(n % 16 == 5, 0)) atomicAdd(&out[64], 1);
        n = n & 1 ? 3 * n + 1 : n / 2;
    }
    out[TID] = steps;
    out[32 + TID] = __activemask();
}

KERNEL spin_lock(const unsigned *in, unsigned *out) {
    __shared__ unsigned lock, total;
    if (TID == 0) lock = total = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1) != 0) {}
    __threadfence_block();
    total += in[GID];
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    out[blockIdx.x] = total;
}

// Each thread waits for the one after it, against the order in which they run.
KERNEL relay(const unsigned *in, unsigned *out) {
    __shared__ unsigned turn, baton;
    if (TID == 0) turn = blockDim.x - 1, baton = 0;
    __syncthreads();
    cuda::atomic_ref<unsigned, cuda::thread_scope_block> shared_turn(turn);
    while (shared_turn.load(cuda::memory_order_acquire) != TID) __nanosleep(20);
    out[TID] = baton = baton * 3 + in[TID];
    shared_turn.store(TID - 1, cuda::memory_order_release);
}

KERNEL lock_then_exit(const unsigned *in, unsigned *out) {
    if (in[GID] % 2) {
        while (atomicExch(&out[0], 1) != 0) {}
        ((volatile unsigned *)out)[1] += 1;
        __threadfence();
        atomicExch(&out[0], 0);
        asm volatile("exit;");
    }
    unsigned survivors = __syncthreads_count(1);
    atomicMax(&out[2 + blockIdx.x], survivors);
}

KERNEL grid_barrier(const unsigned *in, unsigned *out) {
    out[1 + GID] = in[GID];
    __threadfence();
    __syncthreads();
    if (TID == 0) {
        atomicAdd(out, 1);
        while (*(volatile unsigned *)out < gridDim.x) {}
    }
    __syncthreads();
    unsigned count = gridDim.x * blockDim.x;
    out[1 + count + GID] = ((volatile unsigned *)out)[count - GID];
}

KERNEL producer_consumer(const unsigned *in, unsigned *out) {
    __shared__ unsigned slot[32];
    for (int round = 0; round < 5; round++) {
        if (TID >= 32) {
            if (round > 0) asm volatile("bar.sync 2, 64;" ::: "memory");
            slot[TID - 32] = in[round * 32 + TID - 32];
            asm volatile("bar.arrive 1, 64;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            out[round * 32 + TID] = slot[31 - TID];
            if (round < 4) asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
    }
}

KERNEL swap_loop_max(const float *in, float *out) {
    __shared__ int best;
    if (TID == 0) best = __float_as_int(-9);
    __syncthreads();
    int seen = best, expected;
    do {
        expected = seen;
        seen = atomicCAS(&best, expected, __float_as_int(fmaxf(in[TID], __int_as_float(expected))));
    } while (seen != expected);
    __syncthreads();
    *out = __int_as_float(best);
}

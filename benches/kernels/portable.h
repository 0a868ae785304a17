/* Lets kernlift and nvcc compile the same source. Under nvcc, a map is the kernel that a CUDA programmer would write. */
#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#define restrict __restrict__
#define HELPER static __device__
#define TABLE static __constant__ const
#define KERNEL extern "C" __global__ void
#define MAP(name, ...) KERNEL name(int items, __VA_ARGS__)
#define FIND_ITEM int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= items) return
#define SHARED __shared__
#define BARRIER() __syncthreads()
#define THREAD(axis) threadIdx.axis
#define BLOCK(axis) blockIdx.axis
#else
#include <kernlift.h>
#define HELPER static
#define TABLE static const
#define KERNEL void
#define MAP(name, ...) void name(int i, __VA_ARGS__)
#define FIND_ITEM
#define SHARED KERNLIFT_SHARED
#define BARRIER() kernlift_barrier()
#define THREAD(axis) kernlift_thread_index_##axis()
#define BLOCK(axis) kernlift_block_index_##axis()
#endif

HELPER inline int clamped(int value, int size) { return value < 0 ? 0 : value >= size ? size - 1 : value; }

/* SplitMix64. */
HELPER inline uint64_t next_bits(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

HELPER inline float unit_float(uint32_t bits) { return (float)(bits >> 8) * 0x1p-24f; }

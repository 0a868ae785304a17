/* Lets kernlift and its peers compile the same source. For each, a map is what its users would write. */
#if defined(__OPENCL_VERSION__)
typedef uchar uint8_t;
typedef uint uint32_t;
typedef ulong uint64_t;
#define cosf cos
#define erff erf
#define expf exp
#define logf log
#define sinf sin
#define sqrtf sqrt
#define GLOBAL __global
#define HELPER static inline
#define TABLE static __constant
#define KERNEL __kernel void
#define MAP(name, ...) KERNEL name(__VA_ARGS__)
#define FIND_ITEM int i = get_global_id(0)
#define SHARED __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define AXIS_x 0
#define AXIS_y 1
#define THREAD(axis) get_local_id(AXIS_##axis)
#define BLOCK(axis) get_group_id(AXIS_##axis)

#elif defined(__CUDACC__)
#include <math.h>
#include <stdint.h>
#define restrict __restrict__
#define GLOBAL
#define HELPER static __device__ inline
#define TABLE static __constant__ const
#define KERNEL extern "C" __global__ void
#define MAP(name, ...) KERNEL name(int items, __VA_ARGS__)
#define FIND_ITEM int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= items) return
#define SHARED __shared__
#define BARRIER() __syncthreads()
#define THREAD(axis) threadIdx.axis
#define BLOCK(axis) blockIdx.axis

#else
#include <math.h>
#include <stdint.h>
#define GLOBAL
#define TABLE static const
#define KERNEL void
#define FIND_ITEM
#ifdef UNDER_OMP_SIMD
/* clang vectorises no loop that still has a call. */
#define restrict __restrict__
#define HELPER static inline __attribute__((always_inline))
#define MAP(name, ...) HELPER void name(int i, __VA_ARGS__)
#else
#include <kernlift.h>
#define HELPER static inline
#define MAP(name, ...) void name(int i, __VA_ARGS__)
#define SHARED KERNLIFT_SHARED
#define BARRIER() kernlift_barrier()
#define THREAD(axis) kernlift_thread_index_##axis()
#define BLOCK(axis) kernlift_block_index_##axis()
#endif
#endif

/* The reference computes in the next wider type. */
#ifdef AS_REFERENCE
typedef long double Real;
#define float double
#define cosf cos
#define erff erf
#define expf exp
#define logf log
#define sinf sin
#define sqrtf sqrt
#else
typedef double Real;
#endif

HELPER int clamped(int value, int size) { return value < 0 ? 0 : value >= size ? size - 1 : value; }

/* SplitMix64. */
HELPER uint64_t next_bits(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

HELPER float unit_float(uint32_t bits) { return (float)(bits >> 8) * 0x1p-24f; }

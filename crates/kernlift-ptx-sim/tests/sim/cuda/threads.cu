// Kernels whose threads each work alone. Their answers are in kernels.rs.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define KERNEL extern "C" __global__ void
#define GID (blockIdx.x * blockDim.x + threadIdx.x)
typedef unsigned long long u64;

KERNEL saxpy(float scale, const float4 *__restrict__ x, float4 *y, unsigned count) {
    if (GID >= count) return;
    float4 a = x[GID], b = y[GID];
    y[GID] = make_float4(fmaf(scale, a.x, b.x), fmaf(scale, a.y, b.y), fmaf(scale, a.z, b.z), fmaf(scale, a.w, b.w));
}

template <typename T> __device__ void math(T x, T *out) {
    T size = fabs(x);
    T results[] = {exp(x), log(size), sin(x * 1048576), cos(x), tan(x), pow(size, x), atan2(x, T(3)), tanh(x),
                   cbrt(x), asin(x / 16), expm1(x), fmod(x * 64, T(0.375)), hypot(x, T(2)), rsqrt(size), 1 / x, round(x)};
    for (int k = 0; k < 16; k++) out[k] = results[k];
}
KERNEL math_f32(const float *in, float *out) { math(in[GID], out + 16 * GID); }
KERNEL math_f64(const double *in, double *out) { math(in[GID], out + 16 * GID); }

KERNEL fast_math(const float *in, float *out) {
    float x = in[GID], *own = out + 6 * GID;
    own[0] = __expf(x), own[1] = __log2f(x + 2), own[2] = __sinf(x), own[3] = __cosf(x);
    own[4] = __fdividef(x, 3), own[5] = __saturatef(2 * x);
}

KERNEL half_math(const float *in, float *out) {
    float x = in[GID], y = in[GID ^ 1], *own = out + 8 * GID;
    __half2 pair = __hfma2(__floats2half2_rn(x, y), __floats2half2_rn(y, 3), __float2half2_rn(1));
    own[0] = __low2float(pair), own[1] = __high2float(pair);
    __half a = x, b = y;
    own[2] = __hmul(__hsub(a, b), __habs(a)), own[3] = __hmax(a, b), own[4] = __hlt(a, b);
    own[5] = __half2int_rd(__hdiv(a, __half(2)));
    __nv_bfloat162 brain = __hadd2(__floats2bfloat162_rn(x, y), __floats2bfloat162_rn(y, y));
    own[6] = __low2float(brain), own[7] = __high2float(__hneg2(brain));
}

KERNEL wide_integers(const u64 *in, u64 *out) {
    u64 x = in[GID], y = in[GID ^ 1], *own = out + 6 * GID;
    unsigned __int128 product = (unsigned __int128)x * y;
    own[0] = __umul64hi(x, y), own[1] = __mul64hi(x, y), own[2] = product % (y >> 9 | 1) + product / (x | 1) / 3;
    own[3] = (long long)x / (int)y, own[4] = (product + ((unsigned __int128)x << 40)) >> (y & 127);
    own[5] = __double_as_longlong((double)x);
}

KERNEL bit_tricks(const unsigned *in, unsigned *out) {
    unsigned x = in[GID], y = in[GID ^ 1], *own = out + 10 * GID;
    own[0] = __popc(x), own[1] = __clz(x >> (y & 31)), own[2] = __ffs(x << (y & 31)), own[3] = __brev(x);
    own[4] = __byte_perm(x, y, 0x5140), own[5] = __funnelshift_l(x, y, x), own[6] = __mul24(x, y);
    own[7] = __sad(x, y, 5), own[8] = __dp4a((int)x, (int)y, 7), own[9] = __vadd2(x, y);
}

KERNEL mandelbrot(const double *in, unsigned *out) {
    double cx = in[2 * GID], cy = in[2 * GID + 1], x = 0, y = 0;
    unsigned steps = 0;
    for (; steps < 200 && fma(x, x, __dmul_rn(y, y)) < 4; steps++) {
        double next = fma(x, x, fma(-y, y, cx));
        y = fma(2 * x, y, cy), x = next;
    }
    out[GID] = steps;
}

__device__ __noinline__ unsigned ackermann(unsigned m, unsigned n) {
    return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}
KERNEL recursion(const unsigned *in, unsigned *out) { out[GID] = ackermann(2, in[GID]); }

struct Shape { virtual __device__ unsigned area() const = 0; unsigned side; };
struct Square : Shape { __device__ unsigned area() const override { return side * side; } };
struct Triangle : Shape { __device__ unsigned area() const override { return side * (side + 1) / 2; } };
__device__ __noinline__ unsigned area_of(const Shape &shape) { return shape.area(); }
KERNEL virtual_calls(const unsigned *in, unsigned *out) {
    Square square;
    Triangle triangle;
    square.side = triangle.side = in[GID];
    out[GID] = area_of(in[GID] % 2 ? (Shape &)square : triangle);
}

KERNEL local_sort(const short *in, short *out) {
    short cells[600];
    for (int k = 0; k < 600; k++) {
        int at = k;
        for (short value = in[k] * (GID + 1);; at--) {
            bool is_placed = at == 0 || cells[at - 1] <= value;
            cells[at] = is_placed ? value : cells[at - 1];
            if (is_placed) break;
        }
    }
    out[GID] = cells[GID * 50];
}

struct Table { char bias; u64 cells[3]; };
__device__ __noinline__ u64 look_up(const Table *table, unsigned index) { return table->cells[index] + table->bias; }
KERNEL struct_parameters(const __grid_constant__ Table first, short scale, Table second, u64 *out) {
    out[GID] = look_up(&first, GID % 3) * scale + second.cells[GID % 3];
}

struct Node { const Node *next; unsigned value; };
__device__ Node last = {nullptr, 7}, middle[2] = {{}, {&last, 9}};
__device__ Node nodes[3] = {{&middle[1], 5}, {nullptr, 7}, {&last, 9}};
__device__ unsigned visits;
KERNEL linked_globals(const unsigned *in, unsigned *out) {
    unsigned *sum = (unsigned *)malloc(sizeof *sum);
    *(volatile unsigned *)sum = 0;
    for (const Node *node = &nodes[in[GID]]; node; node = node->next, atomicAdd(&visits, 1)) *sum += node->value;
    out[GID] = *sum;
    free(sum);
}

KERNEL atomics(const unsigned *in, u64 *out) {
    unsigned value = in[GID];
    atomicMin((int *)&out[0], (int)value), atomicMax(&out[1], (u64)value << 8), atomicXor((unsigned *)&out[2], value);
    atomicOr(&out[3], 1ull << value % 61), atomicAdd((double *)&out[4], value), atomicAdd((float *)&out[5], value % 8);
    atomicDec((unsigned *)&out[6], 9), atomicSub((unsigned *)&out[7], value);
    atomicAdd((__half2 *)&out[8], __floats2half2_rn(1, -2));
}

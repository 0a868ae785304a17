// What clang allows and asks, and nvcc does not.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

#include <algorithm>
#include <cmath>

__host__ int clock_now() { return rand(); }
«HD»int ticks() { return 1; }
__device__ int clock_now() { return ticks(); }
struct Timer {
    __host__ int now() { return rand(); }
    __device__ int now() { return 0; }
};

template <class T> «HD»T limit() { return 1; }
template <> «HD»float limit<float>() { return 2; }

__host__ __device__ int half_marked(int x);
«HD»int half_marked(int x) { return x; }

struct Length { float value; };
«HD»bool operator<(Length a, Length b) { return a.value < b.value; }
«HD»float root(float x) { return sqrtf(x) + std::sin(x) + std::min(Length{x}, Length{1}).value; }
«__device__ »int lane() { return threadIdx.x; }
«HD»int in_lambda(int x) { return x; }
const int TABLE[2] = {1, 2};

template <class F> __global__ void __launch_bounds__(64) kernel(float *out, F f) {
    *out = clock_now() + Timer().now() + limit<float>() + half_marked(1) + root(*out) + TABLE[lane()] + f(1);
    *out += __half2float(*out);
}

void host(float *out) {
    if (!out) throw 1;
    auto lambda = [](int x) { return in_lambda(x); };
    hipLaunchKernelGGL(kernel<decltype(lambda)>, 1, 1, 0, 0, out, lambda);
}

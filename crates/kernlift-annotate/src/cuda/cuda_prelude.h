// NVIDIA's headers as nvcc's own front end reads them, with each execution space turned into a plain label.
#pragma clang system_header

#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <crt/host_defines.h>
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#undef __location__
#define __location__(space) __attribute__((annotate("kernlift " #space)))
#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __cluster_dims__
#define __cluster_dims__(...)
// To clang, this name is a built-in that no host function may call.
#define __syncthreads __syncthreads_

#include <cuda_runtime.h>

// AMD's headers as hipcc reads them. After them, execution spaces are plain labels and any function may call any other.
#pragma clang system_header

// Older headers need it, and newer compilers lack it.
#ifndef __AMDGCN_WAVEFRONT_SIZE
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif
#include <__clang_hip_runtime_wrapper.h>
#include <hip/hip_runtime.h>
// The unit's other headers of HIP go here.

#define KERNLIFT_LABEL(space) __attribute__((annotate("kernlift " #space)))
#define __host__ KERNLIFT_LABEL(host)
#define __device__ KERNLIFT_LABEL(device)
#define __global__ KERNLIFT_LABEL(global)
#define __shared__ KERNLIFT_LABEL(shared)
#define __constant__ KERNLIFT_LABEL(constant)
#define __managed__ KERNLIFT_LABEL(managed)
#define __launch_bounds__(...)
#define amdgpu_flat_work_group_size(...)
#define amdgpu_waves_per_eu(...)
#define hipLaunchKernelGGLInternal(kernel, grid, block, shared, stream, ...) kernel(__VA_ARGS__)
#ifdef KERNLIFT_HOST_PASS
#undef __HIP_DEVICE_COMPILE__
#endif

#pragma clang force_cuda_host_device begin

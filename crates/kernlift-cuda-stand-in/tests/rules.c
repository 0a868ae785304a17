// Holds the stand-in to NVIDIA's own header: its symbol names, signatures and constants, and the documented errors.
// The `cuda` device is then held to the stand-in.
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The first version, which every driver has, takes the same parameters.
#undef cuEventElapsedTime
extern __typeof__(cuEventElapsedTime_v2) cuEventElapsedTime;

#define CHECK(condition) \
    if (!(condition)) fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)
#define OK(call) CHECK((call) == CUDA_SUCCESS)
#define FAILS(error, call) \
    CHECK((call) == CUDA_ERROR_##error && !strcmp(name_of(CUDA_ERROR_##error), "CUDA_ERROR_" #error))

#define HEADER ".version 8.0\n.target sm_75\n.address_size 64\n"
static const char STORE[] = HEADER ".visible .global .u64 word;\n"
                                   ".visible .entry store(.param .u8 value, .param .u64 to) {\n"
                                   "  .reg .b32 %r; .reg .b64 %p;\n"
                                   "  ld.param.u8 %r, [value]; ld.param.u64 %p, [to]; st.global.u32 [%p], %r; ret;\n"
                                   "}\n";

static const char *name_of(CUresult error) {
    const char *name, *description;
    OK(cuGetErrorName(error, &name));
    OK(cuGetErrorString(error, &description));
    return name;
}

static void devices(void) {
    int number;
    FAILS(NOT_INITIALIZED, cuDeviceGetCount(&number));
    OK(cuDriverGetVersion(&number));
    CHECK(number == 12040);
    FAILS(INVALID_VALUE, cuInit(1));
    OK(cuInit(0));
    OK(cuDeviceGetCount(&number));
    CHECK(number == 2);

    CUdevice device;
    FAILS(INVALID_DEVICE, cuDeviceGet(&device, 2));
    OK(cuDeviceGet(&device, 0));
    OK(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    CHECK(number == 8);
    OK(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    CHECK(number == 6);
    char name[6];
    OK(cuDeviceGetName(name, sizeof name, device));
    CHECK(!strcmp(name, "Stand"));
    size_t bytes;
    OK(cuDeviceTotalMem(&bytes, device));
    CHECK(bytes == 16 << 20);
}

// Leaves the first GPU's context current.
static void contexts(void) {
    CUcontext first, second, current;
    CUdeviceptr memory;
    CUstream stream;
    FAILS(INVALID_CONTEXT, cuDevicePrimaryCtxRelease(0));
    OK(cuDevicePrimaryCtxRetain(&first, 0));
    OK(cuDevicePrimaryCtxRetain(&second, 1));
    FAILS(INVALID_CONTEXT, cuMemAlloc(&memory, 4));
    FAILS(INVALID_CONTEXT, cuCtxPopCurrent(&current));
    OK(cuCtxPushCurrent(first));
    OK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    OK(cuCtxPushCurrent(second));
    FAILS(INVALID_HANDLE, cuStreamSynchronize(stream));
    OK(cuDevicePrimaryCtxRelease(1));
    FAILS(INVALID_CONTEXT, cuMemAlloc(&memory, 4));
    OK(cuCtxPopCurrent(&current));
    CHECK(current == second);
    OK(cuCtxGetCurrent(&current));
    CHECK(current == first);
    OK(cuStreamDestroy(stream));
    FAILS(INVALID_HANDLE, cuStreamSynchronize(stream));

    size_t limit;
    FAILS(OUT_OF_MEMORY, cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 64 << 10));
    OK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048));
    OK(cuCtxGetLimit(&limit, CU_LIMIT_STACK_SIZE));
    CHECK(limit == 2048);
}

static void streams(void) {
    CUdeviceptr memory;
    FAILS(INVALID_VALUE, cuMemAlloc(&memory, 0));
    FAILS(OUT_OF_MEMORY, cuMemAlloc(&memory, 16 << 20));
    OK(cuMemAlloc(&memory, 2));
    CUstream blocking, apart;
    OK(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
    OK(cuStreamCreate(&apart, CU_STREAM_NON_BLOCKING));
    char seen = 0, seven = 7;
    FAILS(INVALID_VALUE, cuMemcpyHtoDAsync(memory + 2, &seven, 1, blocking));

    // Only the default stream and the blocking one wait for each other.
    OK(cuMemcpyHtoDAsync(memory, &seven, 1, NULL));
    OK(cuMemsetD8Async(memory, 9, 1, apart));
    OK(cuMemcpyDtoDAsync(memory + 1, memory, 1, blocking));
    OK(cuMemcpyDtoHAsync(&seen, memory + 1, 1, blocking));
    CHECK(seen == 0);
    OK(cuStreamSynchronize(blocking));
    CHECK(seen == 7);

    CUevent start, end;
    float milliseconds = -1;
    OK(cuEventCreate(&start, CU_EVENT_DEFAULT));
    OK(cuEventCreate(&end, CU_EVENT_DEFAULT));
    FAILS(INVALID_HANDLE, cuEventElapsedTime(&milliseconds, start, end));
    OK(cuEventRecord(start, apart));
    OK(cuMemcpyDtoHAsync(&seen, memory, 1, apart));
    OK(cuEventRecord(end, apart));
    FAILS(NOT_READY, cuEventElapsedTime(&milliseconds, start, end));
    OK(cuStreamSynchronize(apart));
    OK(cuEventElapsedTime(&milliseconds, start, end));
    CHECK(seen == 9 && milliseconds >= 0);
    OK(cuEventDestroy(end));
    FAILS(INVALID_HANDLE, cuEventRecord(end, apart));
    OK(cuMemFree(memory));
    FAILS(INVALID_VALUE, cuMemFree(memory));
}

static void launches(void) {
    CUmodule module;
    char log[200] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    FAILS(UNSUPPORTED_PTX_VERSION, cuModuleLoadDataEx(&module, ".version 8.7\n", 0, NULL, NULL));
    FAILS(INVALID_PTX, cuModuleLoadDataEx(&module, ".version 8.0\n.target sm_90\n", 2, options, values));
    CHECK(strstr(log, "sm_86"));
    OK(cuModuleLoadDataEx(&module, STORE, 0, NULL, NULL));

    CUfunction store;
    CUdeviceptr word;
    size_t bytes;
    FAILS(NOT_FOUND, cuModuleGetFunction(&store, module, "load"));
    OK(cuModuleGetFunction(&store, module, "store"));
    OK(cuModuleGetGlobal(&word, &bytes, module, "word"));
    CHECK(bytes == 8);
    int threads, shared;
    OK(cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, store));
    OK(cuFuncGetAttribute(&shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, store));
    CHECK(threads == 128 && shared == 48 << 10);

    unsigned char value = 200;
    unsigned seen = 0;
    void *params[] = {&value, &word};
    FAILS(INVALID_VALUE, cuLaunchKernel(store, 0, 1, 1, 1, 1, 1, 0, NULL, params, NULL));
    FAILS(LAUNCH_OUT_OF_RESOURCES, cuLaunchKernel(store, 1, 1, 1, 256, 1, 1, 0, NULL, params, NULL));
    FAILS(INVALID_VALUE, cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, shared + 1, NULL, params, NULL));
    OK(cuFuncSetAttribute(store, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared + 1));
    OK(cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, shared + 1, NULL, params, NULL));
    OK(cuMemcpyDtoHAsync(&seen, word, sizeof seen, NULL));
    OK(cuStreamSynchronize(NULL));
    CHECK(seen == 200);

    word = 0;
    OK(cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, NULL, params, NULL));
    FAILS(ILLEGAL_ADDRESS, cuStreamSynchronize(NULL));
    FAILS(ILLEGAL_ADDRESS, cuModuleUnload(module));
}

int main(void) {
    devices();
    contexts();
    streams();
    launches();
    puts("all rules hold");
}

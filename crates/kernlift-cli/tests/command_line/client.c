// `client FILE ITEMS` runs the map `scale` of a .so, or of a .ptx through the CUDA driver, and prints its output.
#include <cuda.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call) \
    if ((call) != CUDA_SUCCESS) fprintf(stderr, "%s failed\n", #call), exit(1)

static float input[70], out[80], gain = 2;
static size_t items, input_length = 70, out_length = 80;
static bool negate = true;
static signed char bias = -3;

static void on_cpu(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library) fprintf(stderr, "%s\n", dlerror()), exit(1);
    void (*scale)(size_t, const float *, size_t, float, bool, signed char, float *, size_t) = dlsym(library, "scale");
    scale(items, input, input_length, gain, negate, bias, out, out_length);
}

static void on_gpu(const char *path) {
    static char ptx[1 << 20];
    fread(ptx, 1, sizeof ptx - 1, fopen(path, "r"));
    CUdevice device;
    CUcontext context;
    CUmodule module;
    CUfunction scale;
    CUdeviceptr from, to;
    MUST(cuInit(0));
    MUST(cuDeviceGet(&device, 0));
    MUST(cuDevicePrimaryCtxRetain(&context, device));
    MUST(cuCtxPushCurrent(context));
    MUST(cuModuleLoadDataEx(&module, ptx, 0, 0, 0));
    MUST(cuModuleGetFunction(&scale, module, "scale"));
    MUST(cuMemAlloc(&from, sizeof input));
    MUST(cuMemAlloc(&to, sizeof out));
    MUST(cuMemcpyHtoDAsync(from, input, sizeof input, 0));
    MUST(cuMemcpyHtoDAsync(to, out, sizeof out, 0));
    // With fewer threads than items, the map strides over the rest.
    void *params[] = {&items, &from, &input_length, &gain, &negate, &bias, &to, &out_length};
    MUST(cuLaunchKernel(scale, 2, 1, 1, 16, 1, 1, 0, 0, params, 0));
    MUST(cuMemcpyDtoHAsync(out, to, sizeof out, 0));
    MUST(cuStreamSynchronize(0));
}

int main(int count, char **args) {
    items = atoi(args[2]);
    for (int i = 0; i < 70; i++) input[i] = i;
    (strcmp(strrchr(args[1], '.'), ".so") ? on_gpu : on_cpu)(args[1]);
    for (int i = 0; i < 80; i++) printf("%d ", (int)out[i]);
}

// Runs the kernel `run` of a source on PoCL: `host SOURCE INCLUDE_OPTION < input > output`.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static cl_ulong in[256], out[64 * 512];

static void check(cl_int status) {
    if (status != CL_SUCCESS) fprintf(stderr, "OpenCL's status is %d\n", status), exit(1);
}

int main(int count, char **args) {
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&args[1], NULL, NULL);
    if (clBuildProgram(program, 1, &device, args[2], NULL, NULL) != CL_SUCCESS) {
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof out, out, NULL);
        return fputs((char *)out, stderr), 1;
    }
    cl_kernel kernel = clCreateKernel(program, "run", &status);
    check(status);
    if (fread(in, sizeof in, 1, stdin) != 1) return 1;
    cl_mem buffers[2] = {clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof in, in, NULL),
                         clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof out, out, NULL)};
    cl_uint params;
    check(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof params, &params, NULL));
    for (cl_uint at = 0; at < params; at++)
        check(at < 2 ? clSetKernelArg(kernel, at, sizeof *buffers, &buffers[at]) : clSetKernelArg(kernel, at, 256, NULL));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){64}, (size_t[]){32}, 0, NULL, NULL));
    check(clEnqueueReadBuffer(queue, buffers[1], CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
    return fwrite(out, sizeof out, 1, stdout) != 1;
}

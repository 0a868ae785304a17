/* Launches `look_up` from the OpenCL C on standard input, as docs/outputs.md says. Takes options and a number of items. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char source[1 << 20];

int main(int argc, char **argv) {
    fread(source, 1, sizeof source - 1, stdin);
    const char *text = source;
    size_t state_bytes = atol(strstr(source, "\"state_bytes\":") + 14), one = 1, threads = 3;
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    if (clBuildProgram(program, 1, &device, argv[1], NULL, NULL)) return 1;

    cl_ulong *words = calloc(state_bytes, 1), items = atol(argv[2]);
    cl_int values[8] = {0};
    cl_char bias = -2;
    words[0] = CL_ULONG_MAX;
    cl_mem state = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, state_bytes, words, NULL), none = NULL;
    cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    cl_kernel set_up = clCreateKernel(program, "kernlift_set_up", NULL), map = clCreateKernel(program, "look_up", NULL);
    for (int at = 0; at < 3; at++) clSetKernelArg(set_up, at, sizeof state, at ? &none : &state);
    clSetKernelArg(map, 0, sizeof items, &items);
    clSetKernelArg(map, 1, sizeof bias, &bias);
    clSetKernelArg(map, 2, sizeof out, &out);
    clSetKernelArg(map, 3, sizeof state, &state);
    if (clEnqueueNDRangeKernel(queue, set_up, 1, NULL, &one, NULL, 0, NULL, NULL)) return 2;
    if (clEnqueueNDRangeKernel(queue, map, 1, NULL, &threads, NULL, 0, NULL, NULL)) return 3;
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, state, CL_TRUE, 0, 8, words, 0, NULL, NULL);
    for (int at = 0; at < 8; at++) printf("%d ", values[at]);
    printf("failed %ld", (long)words[0]);
}

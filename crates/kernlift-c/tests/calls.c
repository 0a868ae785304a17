/* Uses each function of the header, rightly and wrongly, on the device that argv[2] names. It is C++ too. */
#include <assert.h>
#include <kernlift_host.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(kernlift_status given, kernlift_status wanted, const char *words, int line) {
    if (given == wanted && strstr(kernlift_error(), words)) return;
    fprintf(stderr, "line %d gives %d: %s\n", line, given, kernlift_error());
    exit(1);
}
#define OK(call) expect(call, KERNLIFT_OK, "", __LINE__)
#define FAILS(call, status, words) expect(call, KERNLIFT_##status, words, __LINE__)

int main(int argc, char **argv) {
    assert(argc == 3);
    kernlift_device *device = NULL;
    kernlift_module *module = NULL;
    kernlift_buffer *buffer = NULL;
    FAILS(kernlift_open("gpu", &device), MISUSE, "`gpu` is not a device");
    FAILS(kernlift_open("cuda:99", &device), UNAVAILABLE, "");
    FAILS(kernlift_open(argv[2], NULL), MISUSE, "`device` is null");
    assert(!device);
    OK(kernlift_open(argv[2], &device));
    assert(strstr(kernlift_device_name(device), argv[2]));

    FAILS(kernlift_load_file(device, "no such.klb", &module), FAILED, "cannot read no such.klb");
    FAILS(kernlift_load_file(device, argv[0], &module), FAILED, argv[0]);
    static char bundle[1 << 20];
    size_t bytes = fread(bundle, 1, sizeof bundle, fopen(argv[1], "rb"));
    FAILS(kernlift_load(device, bundle, bytes - 1, &module), FAILED, "");
    OK(kernlift_load(device, bundle, bytes, &module));

    int numbers[100] = {0}, three[3] = {7, 8, 9};
    FAILS(kernlift_allocate(device, (size_t)1 << 60, &buffer), OUT_OF_MEMORY, "out of memory");
    OK(kernlift_allocate(device, sizeof numbers, &buffer));
    kernlift_free_device(device);
    OK(kernlift_write(buffer, 97 * sizeof(int), three, sizeof three));
    OK(kernlift_write(buffer, sizeof numbers, NULL, 0));
    FAILS(kernlift_write(buffer, 98 * sizeof(int), three, sizeof three), MISUSE, "12 bytes from 392");
    FAILS(kernlift_read(buffer, SIZE_MAX, three, 2), MISUSE, "a buffer of 400");
    FAILS(kernlift_read(buffer, 0, NULL, 4), MISUSE, "`to` is null");

    kernlift_arg args[] = {kernlift_real_arg(0.5), kernlift_buffer_arg(buffer)};
    OK(kernlift_launch_map(module, "add_scaled", 100, args, 2));
    FAILS(kernlift_launch_map(module, "add_scaled", 100, args, 1), MISUSE, "takes 2 arguments");
    FAILS(kernlift_launch_map(module, "add", 100, args, 2), MISUSE, "`add`");
    FAILS(kernlift_launch_loop(module, "negate", args, 2), MISUSE, "argument 1 of `negate`");
    args[0] = kernlift_unsigned_arg(100);
    OK(kernlift_launch_loop(module, "negate", args, 2));
    const uint32_t blocks[] = {2, 1, 1}, threads[] = {50, 1, 1};
    args[0] = kernlift_signed_arg(-1000);
    OK(kernlift_launch_grid(module, "add_by_block", blocks, threads, 0, args, 2));
    args[0].kind = 0;
    FAILS(kernlift_launch_grid(module, "add_by_block", blocks, threads, 0, args, 2), MISUSE, "not a kind");
    args[0] = kernlift_real_arg(-1);
    FAILS(kernlift_launch_map(module, "add_scaled", 100, args, 2), FAULT, "item 0 failed at");

    OK(kernlift_read(buffer, 0, numbers, sizeof numbers));
    for (int i = 0; i < 100; i++) assert(numbers[i] == -(i / 2 + (i >= 97 ? i - 90 : 0)) - i / 50 * 1000);
    OK(kernlift_read(buffer, 50 * sizeof(int), three, sizeof three));
    assert(!memcmp(three, numbers + 50, sizeof three));
    kernlift_free_module(module);
    kernlift_free_buffer(buffer);
    kernlift_free_buffer(NULL);
    puts("done");
}

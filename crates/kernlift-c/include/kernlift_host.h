/* Loads a kernlift bundle, and launches its entries on any device. Link with -lkernlift_host.
 *
 * A call returns once its work is done. Any thread may use any handle, and handles may be freed in any order.
 * A buffer must not be written while another call uses it. */
#ifndef KERNLIFT_HOST_H
#define KERNLIFT_HOST_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kernlift_device kernlift_device;
typedef struct kernlift_module kernlift_module;
typedef struct kernlift_buffer kernlift_buffer;

/* Later versions may add failures. A call that fails leaves its result alone. */
typedef enum {
    KERNLIFT_OK = 0,
    /* Any failure that is none of the others, such as a damaged bundle. */
    KERNLIFT_FAILED = 1,
    /* The call is wrong: a name, an argument, a range or the shape of a launch. */
    KERNLIFT_MISUSE = 2,
    /* This machine lacks the device. */
    KERNLIFT_UNAVAILABLE = 3,
    KERNLIFT_OUT_OF_MEMORY = 4,
    /* An item panicked, failed an assertion, aborted or threw. The others have run, and the device stays usable. */
    KERNLIFT_FAULT = 5,
} kernlift_status;

/* What this thread's last failure was, in UTF-8. The text lasts until its next. */
const char *kernlift_error(void);

/* "cpu", "ptx-sim", "cuda[:N]", "hip[:N]" or "opencl[:N]". NULL stands for the default device. */
kernlift_status kernlift_open(const char *name, kernlift_device **device);
const char *kernlift_device_name(const kernlift_device *device);

/* Of a .klb file, or by its path of a .ptx file too. A bundle's code becomes part of the process, so trust it as you
 * would a library. */
kernlift_status kernlift_load_file(const kernlift_device *device, const char *path, kernlift_module **module);
kernlift_status kernlift_load(const kernlift_device *device, const void *bundle, size_t bytes, kernlift_module **module);

/* It starts as zeros. */
kernlift_status kernlift_allocate(const kernlift_device *device, size_t bytes, kernlift_buffer **buffer);
kernlift_status kernlift_write(kernlift_buffer *buffer, size_t offset, const void *from, size_t bytes);
kernlift_status kernlift_read(const kernlift_buffer *buffer, size_t offset, void *to, size_t bytes);

/* Each takes NULL too. */
void kernlift_free_device(kernlift_device *device);
void kernlift_free_module(kernlift_module *module);
void kernlift_free_buffer(kernlift_buffer *buffer);

/* Make one with the functions below, or in another language by its fields. */
typedef struct {
    /* 1 to 4, for the members in their order. */
    uint32_t kind;
    union {
        int64_t as_signed;
        uint64_t as_unsigned;
        double as_real;
        const kernlift_buffer *as_buffer;
    } value;
} kernlift_arg;

/* An integer serves for any integer parameter whose range holds it, a real for a float or a double, and a buffer for a
 * pointer or a slice. */
#define KERNLIFT_ARG_(name, number, type) \
    static inline kernlift_arg kernlift_##name##_arg(type value) { \
        kernlift_arg arg; \
        arg.kind = number; \
        arg.value.as_##name = value; \
        return arg; \
    }
KERNLIFT_ARG_(signed, 1, int64_t)
KERNLIFT_ARG_(unsigned, 2, uint64_t)
KERNLIFT_ARG_(real, 3, double)
KERNLIFT_ARG_(buffer, 4, const kernlift_buffer *)
#undef KERNLIFT_ARG_

/* `entry` is a name in the source. A map's index is not among its arguments. */
kernlift_status kernlift_launch_map(const kernlift_module *module, const char *entry, uint64_t items,
                                    const kernlift_arg *args, size_t count);
kernlift_status kernlift_launch_loop(const kernlift_module *module, const char *entry, const kernlift_arg *args,
                                     size_t count);
kernlift_status kernlift_launch_grid(const kernlift_module *module, const char *entry, const uint32_t blocks[3],
                                     const uint32_t threads[3], uint32_t shared_bytes, const kernlift_arg *args,
                                     size_t count);

#ifdef __cplusplus
}
#endif
#endif

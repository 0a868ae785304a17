/* Stands in for HIP's runtime in tests, from one thread. It executes nothing: a launch tells standard error what the
   kernel would get. It includes HIP's own header, so the compiler checks its signatures and constants.

   KERNLIFT_HIP_GPUS   each GPU's processor, such as "gfx90a:xnack- gfx1100"
   KERNLIFT_HIP_FAIL   a function and the error that it returns once a module is loaded, such as "hipMalloc 2"
   KERNLIFT_HIP_FAULT  an item that fails at site 0 in each launch */
#define _GNU_SOURCE
#define __HIP_PLATFORM_AMD__
#include <elf.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(test) ((test) ? (void)0 : (fprintf(stderr, "%s needs %s\n", __func__, #test), abort()))
#define MAY_FAIL() if (injected(__func__)) return last_error = injected(__func__)

/* A buffer, or a handle. Each belongs to the device that was current when it was made. */
static struct object { char *start; size_t bytes; int device; } objects[256];
static int device, has_loaded;
static size_t stack_limit = 1024;
static hipError_t last_error;

/* A copy happens only when its stream is waited for. */
static struct { void *to; const void *from; size_t bytes; } queued;

struct ihipModule_t { const Elf64_Ehdr *image; uint64_t globals[3]; };
struct ihipModuleSymbol_t { struct ihipModule_t *module; const Elf64_Sym *descriptor; char name[128]; };
static const char *const GLOBALS[3] = {"kernlift_state", "kernlift_heap", "kernlift_console"};

static hipError_t injected(const char *function) {
    char name[64];
    int error;
    const char *wish = getenv("KERNLIFT_HIP_FAIL");
    return has_loaded && wish && sscanf(wish, "%63s %d", name, &error) == 2 && !strcmp(name, function) ? error : 0;
}

static struct object *holder(const void *start, size_t bytes) {
    for (struct object *it = objects; it < objects + 256; it++)
        if (it->start && (char *)start >= it->start && (char *)start + bytes <= it->start + it->bytes)
            return it->device == device ? it : NULL;
    return NULL;
}

static hipError_t make(void *out, size_t bytes) {
    struct object *it = objects;
    while (it->start) it++;
    *it = (struct object){aligned_alloc(256, bytes + 255 & ~255), bytes, device};
    memset(it->start, 0xa5, bytes < 1 << 24 ? bytes : 1 << 24);
    *(void **)out = it->start;
    return hipSuccess;
}

static hipError_t destroy(void *start) {
    struct object *it = holder(start, 1);
    REQUIRE(it && it->start == start);
    free(start);
    it->start = NULL;
    return hipSuccess;
}

__attribute__((destructor)) static void leave(void) {
    for (int at = 0; at < 256; at++) REQUIRE(!objects[at].start);
    REQUIRE(device == 0 && last_error == hipSuccess);
}

const char *hipGetErrorName(hipError_t error) { return error == hipErrorIllegalAddress ? "hipErrorIllegalAddress" : "hipErrorUnknown"; }
const char *hipGetErrorString(hipError_t error) { return "it went wrong"; }

hipError_t hipGetLastError(void) {
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

/* Copies the name of GPU `ordinal`, if there is one. */
static int processor(int ordinal, char *name) {
    const char *rest = getenv("KERNLIFT_HIP_GPUS");
    for (int read; ordinal >= 0; ordinal--, rest += read)
        if (!rest || sscanf(rest, "%255s%n", name, &read) != 1) return 0;
    return 1;
}

hipError_t hipGetDeviceCount(int *count) {
    char name[256];
    for (*count = 0; processor(*count, name);) ++*count;
    return *count ? hipSuccess : hipErrorNoDevice;
}

/* This and the limit on stacks are newer than the header. The offsets are those of HIP 6's `hipDeviceProp_t`. */
hipError_t hipGetDevicePropertiesR0600(char *properties, int ordinal) {
    memset(properties, 0xff, 1472);
    strcpy(properties, "Stand-in");
    *(size_t *)(properties + 288) = 1ul << 30;
    return processor(ordinal, properties + 1160) ? hipSuccess : hipErrorInvalidDevice;
}

hipError_t hipDeviceGetLimit(size_t *bytes, enum hipLimit_t limit) { REQUIRE(limit == 0); return *bytes = stack_limit, hipSuccess; }

hipError_t hipDeviceSetLimit(enum hipLimit_t limit, size_t bytes) {
    REQUIRE(limit == 0);
    return bytes > 131056 ? (last_error = hipErrorInvalidValue) : (stack_limit = bytes, hipSuccess);
}

hipError_t hipGetDevice(int *ordinal) { return *ordinal = device, hipSuccess; }
hipError_t hipSetDevice(int ordinal) { char name[256]; REQUIRE(processor(ordinal, name)); return device = ordinal, hipSuccess; }
hipError_t hipMalloc(void **start, size_t bytes) { MAY_FAIL(); return make(start, bytes); }
hipError_t hipFree(void *start) { return destroy(start); }
hipError_t hipStreamCreate(hipStream_t *stream) { return make(stream, 1); }
hipError_t hipStreamDestroy(hipStream_t stream) { return destroy(stream); }
hipError_t hipEventCreate(hipEvent_t *event) { return make(event, 1); }
hipError_t hipEventDestroy(hipEvent_t event) { return destroy(event); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) { REQUIRE(holder(event, 1) && holder(stream, 1)); return *(char *)event = 1, hipSuccess; }

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t end) {
    REQUIRE(start != end && *(char *)start == 1 && *(char *)end == 1);
    return *milliseconds = 250, hipSuccess;
}

static hipError_t queue(void *to, const void *from, size_t bytes, hipStream_t stream) {
    REQUIRE(holder(stream, 1) && !queued.bytes);
    queued.to = to, queued.from = from, queued.bytes = bytes;
    return hipSuccess;
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t bytes, hipStream_t stream) { REQUIRE(holder(to, bytes)); return queue(to, from, bytes, stream); }
hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) { REQUIRE(holder(from, bytes)); return queue(to, from, bytes, stream); }
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) { REQUIRE(holder(to, bytes) && holder(from, bytes)); return queue(to, from, bytes, stream); }
hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t bytes, hipStream_t stream) { REQUIRE(holder(to, bytes) && holder(stream, 1)); return memset(to, value, bytes), hipSuccess; }

hipError_t hipStreamSynchronize(hipStream_t stream) {
    REQUIRE(holder(stream, 1));
    if (queued.bytes) memcpy(queued.to, queued.from, queued.bytes);
    queued.bytes = 0;
    return hipSuccess;
}

static const Elf64_Shdr *section(const Elf64_Ehdr *image, int index) { return (Elf64_Shdr *)((char *)image + image->e_shoff) + index; }
static const char *contents(const Elf64_Ehdr *image, const Elf64_Shdr *it) { return (char *)image + it->sh_offset; }

static const Elf64_Shdr *section_of_type(const Elf64_Ehdr *image, unsigned type) {
    int index = 0;
    while (section(image, index)->sh_type != type) REQUIRE(++index < image->e_shnum);
    return section(image, index);
}

static const Elf64_Sym *exported_object(const Elf64_Ehdr *image, const char *name) {
    const Elf64_Shdr *table = section_of_type(image, SHT_DYNSYM);
    const Elf64_Sym *first = (Elf64_Sym *)contents(image, table);
    for (const Elf64_Sym *it = first; it < first + table->sh_size / sizeof *it; it++)
        if (ELF64_ST_TYPE(it->st_info) == STT_OBJECT && !strcmp(contents(image, section(image, table->sh_link)) + it->st_name, name)) return it;
    return NULL;
}

/* What follows `text` in the image's metadata, which is MessagePack. */
static const unsigned char *after(const Elf64_Ehdr *image, const void *from, const char *text) {
    const Elf64_Shdr *note = section_of_type(image, SHT_NOTE);
    const char *start = from ? from : contents(image, note);
    const unsigned char *found = memmem(start, contents(image, note) + note->sh_size - start, text, strlen(text));
    return found ? found + strlen(text) : NULL;
}

static unsigned number(const unsigned char *at) { return at[0] < 0x80 ? at[0] : at[0] == 0xcc ? at[1] : at[1] << 8 | at[2]; }

hipError_t hipModuleLoadData(hipModule_t *module, const void *bytes) {
    has_loaded = 1;
    MAY_FAIL();
    const Elf64_Ehdr *image = bytes;
    REQUIRE(image->e_machine == EM_AMDGPU && image->e_type == ET_DYN);
    char name[256];
    processor(device, name);
    if (!after(image, NULL, strtok(name, ":"))) return last_error = hipErrorNoBinaryForGpu;
    make(module, sizeof **module);
    return **module = (struct ihipModule_t){image}, hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) { REQUIRE(module->image->e_machine == EM_AMDGPU); return destroy(module); }

hipError_t hipModuleGetGlobal(hipDeviceptr_t *start, size_t *bytes, hipModule_t module, const char *name) {
    REQUIRE(holder(module, 1));
    const Elf64_Sym *symbol = exported_object(module->image, name);
    for (int at = 0; at < 3 && symbol; at++)
        if (!strcmp(name, GLOBALS[at])) return *start = &module->globals[at], *bytes = symbol->st_size, hipSuccess;
    return last_error = hipErrorNotFound;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
    static struct ihipModuleSymbol_t last;
    REQUIRE(holder(module, 1));
    snprintf(last.name, sizeof last.name, "%s.kd", name);
    last.module = module, last.descriptor = exported_object(module->image, last.name);
    return last.descriptor ? (*function = &last, hipSuccess) : (last_error = hipErrorNotFound);
}

/* It starts with the bytes of shared and of private memory. */
static const uint32_t *descriptor(hipFunction_t function) {
    const Elf64_Shdr *data = section(function->module->image, function->descriptor->st_shndx);
    return (uint32_t *)(contents(function->module->image, data) + (function->descriptor->st_value - data->sh_addr));
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function) {
    switch (attribute) {
    case HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return *value = number(after(function->module->image, NULL, ".max_flat_workgroup_size")), hipSuccess;
    case HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return *value = 65536 - descriptor(function)[0], hipSuccess;
    case HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return *value = descriptor(function)[1], hipSuccess;
    default: return last_error = hipErrorInvalidValue;
    }
}

/* Takes each argument as the metadata of the module's first kernel says, and shows a buffer by its size. */
static void show_arguments(const Elf64_Ehdr *image, void **arguments) {
    for (const unsigned char *at = NULL; (at = after(image, at, "\xa7.offset"));) {
        unsigned offset = number(at), size = number(after(image, at, "\xa5.size"));
        const char *kind = (char *)after(image, at, ".value_kind") + 1;
        if (!strncmp(kind, "hidden", 6)) return;
        uint64_t value = 0;
        memcpy(&value, *arguments++, size);
        if (strncmp(kind, "global_buffer", 13)) fprintf(stderr, " %u:%0*lx", offset, 2 * size, value);
        else fprintf(stderr, " %u:buffer(%zu)", offset, holder((void *)value, 1)->bytes);
    }
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,
                                 unsigned depth, unsigned shared, hipStream_t stream, void **arguments, void **extra) {
    MAY_FAIL();
    hipModule_t module = function->module;
    REQUIRE(holder(stream, 1) && holder(module, 1) && !extra && (uint64_t)x * width <= UINT32_MAX);
    fprintf(stderr, "%s on %d: grid %u,%u,%u block %u,%u,%u shared %u", function->name, device, x, y, z, width, height, depth, shared);
    show_arguments(module->image, arguments);
    /* The descriptor's bit for a dynamic stack. */
    if (descriptor(function)[14] >> 11 & 1) fprintf(stderr, " stack(%zu)", stack_limit - 3 * descriptor(function)[1]);
    for (int at = 0; at < 3; at++) {
        if (!exported_object(module->image, GLOBALS[at])) continue;
        REQUIRE(holder((void *)module->globals[at], 16));
        fprintf(stderr, " %s(%lx)", GLOBALS[at], *(uint64_t *)module->globals[at]);
    }
    fputc('\n', stderr);
    if (getenv("KERNLIFT_HIP_FAULT")) *(uint64_t *)module->globals[0] = atoi(getenv("KERNLIFT_HIP_FAULT"));
    return hipSuccess;
}

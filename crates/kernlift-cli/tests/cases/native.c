// Runs a case's items in order: `native LIBRARY MEMORY [GRID_X Y Z BLOCK_X Y Z]`. MEMORY is a file of words, which
// outlives a crash: the current item, the input, then the output.
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ITEMS = 256 };

static unsigned grid[3] = {1, 1, 1}, block[3] = {ITEMS, 1, 1};

#define AXIS(name, at)                                               \
    unsigned __kernlift_grid_dim_##name(void) { return grid[at]; } \
    unsigned __kernlift_block_dim_##name(void) { return block[at]; }
AXIS(x, 0)
AXIS(y, 1)
AXIS(z, 2)

int main(int count, char **args) {
    int is_map = count == 3;
    uint64_t items = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (!is_map) grid[axis] = atoi(args[3 + axis]), block[axis] = atoi(args[6 + axis]);
        items *= grid[axis] * block[axis];
    }
    // Block-level code is never called, so its other built-ins may stay missing.
    void *library = dlopen(args[1], is_map ? RTLD_NOW : RTLD_LAZY);
    if (!library) return fprintf(stderr, "%s\n", dlerror());
    void (*run)(uint64_t, const uint64_t *, uint64_t *) = dlsym(library, is_map ? "kernel" : "expected");
    int file = open(args[2], O_RDWR);
    uint64_t *memory = mmap(0, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setvbuf(stdout, 0, _IONBF, 0);
    for (uint64_t *item = memory; *item < items; ++*item) run(*item, memory + 1, memory + 1 + ITEMS);
}

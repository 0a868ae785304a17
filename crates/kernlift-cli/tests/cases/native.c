// Runs a case's items in order: `native LIBRARY MEMORY`. MEMORY is a file of words, which outlives a crash: the
// current item, the input, then the output.
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ITEMS = 256 };

int main(int count, char **args) {
    void *library = dlopen(args[1], RTLD_NOW);
    if (!library) return fprintf(stderr, "%s\n", dlerror());
    void (*kernel)(uint64_t, const uint64_t *, uint64_t *) = dlsym(library, "kernel");
    int file = open(args[2], O_RDWR);
    uint64_t *memory = mmap(0, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setvbuf(stdout, 0, _IONBF, 0);
    for (uint64_t *item = memory; *item < ITEMS; ++*item) kernel(*item, memory + 1, memory + 1 + ITEMS);
}

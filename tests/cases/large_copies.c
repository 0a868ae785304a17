// Copies, moves and fills that become loops, between the stack and buffers, of any length.
// words: 41
#include <stdint.h>

__attribute__((noinline)) static void move(uint64_t *to, const uint64_t *from) {
    __builtin_memmove(to, from, 41 * sizeof *to);
}

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t local[41];
    __builtin_memset(local, 7, sizeof local);
    __builtin_memcpy(local, in + i / 2, 131);
    __builtin_memcpy(local + 17, in + i / 3, in[i] % 90);
    __builtin_memset((uint32_t *)local + 59, 9, (in[i] >> 8) % 90);
    move(out + 41 * i, local);
}

// What means something only to the host: empty assembly, prefetch, pause, sections, calling conventions, musttail.
#include <stdint.h>

__attribute__((section(".tables"))) static const uint64_t weights[4] = {3, 5, 7, 11};

__attribute__((noinline, ms_abi, section(".text.hot"))) static uint64_t weigh(uint64_t x) { return x * weights[x & 3]; }
__attribute__((noinline, target("popcnt"))) static uint64_t ones(uint64_t x) { return __builtin_popcountll(x); }
__attribute__((noinline)) static uint64_t forward(uint64_t x) { __attribute__((musttail)) return ones(x + 1); }

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i], y = i;
    __builtin_prefetch(in + i + 8);
    __builtin_ia32_pause();
    __asm__ volatile("" : "+r"(x));
    __asm__ volatile("" : "+r"(y), "+r"(x) : "r"(i) : "memory");
    out[i] = weigh(x) + forward(x) * y;
}

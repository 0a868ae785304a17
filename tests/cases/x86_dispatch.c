// Tests of the processor in C: the built-in, `cpuid.h`, and an answer that is kept as a function pointer.
// prebuilt: -O2
#include <cpuid.h>
#include <immintrin.h>
#include <stdint.h>
__attribute__((target("sse4.2"))) static uint32_t crc_hardware(uint32_t c, uint64_t x) { return _mm_crc32_u64(c, x); }
static uint32_t crc_portable(uint32_t c, uint64_t x) {
    for (int k = 0; k < 64; k++) c = c >> 1 ^ ((c ^ x >> k) & 1 ? 0x82f63b78 : 0);
    return c;
}
static uint32_t (*chosen)(uint32_t, uint64_t);
static uint32_t crc(uint32_t c, uint64_t x) {
    uint32_t (*function)(uint32_t, uint64_t) = __atomic_load_n(&chosen, __ATOMIC_RELAXED);
    if (!function) {
        unsigned a, b, features = 0, d;
        __get_cpuid(1, &a, &b, &features, &d);
        function = features & bit_SSE4_2 ? crc_hardware : crc_portable;
        __atomic_store_n(&chosen, function, __ATOMIC_RELAXED);
    }
    return function(c, x);
}
static uint64_t ones(uint64_t x) {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("popcnt")) return __builtin_popcountll(x);
    __asm__("popcnt %1, %0" : "=r"(x) : "r"(x));
    return x;
}
void kernel(uint64_t i, const uint64_t *in, uint64_t *out) { out[i] = ones(in[i]) << 32 | crc(i, in[i]); }

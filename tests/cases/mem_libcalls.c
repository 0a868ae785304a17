// memcmp, equality-only memcmp (bcmp), overlapping memmove in both directions, memchr and strlen with run-time lengths.
// prebuilt: -O2 -fstack-protector-all -D_FORTIFY_SOURCE=2
#include <stdint.h>
#include <string.h>
void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i];
    unsigned char a[48], b[48];
    const uint64_t *src = in + i % 250;
    memcpy(a, src, 48);
    memcpy(b, src, 48);
    b[x % 48] ^= 0x80; /* ordering must treat bytes as unsigned */
    size_t n = (x >> 8) % 49, len = (x >> 16) % 33, from = (x >> 24) % 16, to = (x >> 32) % 16;
    int order = memcmp(a, b, n);
    uint64_t h = (uint64_t)((order > 0) - (order < 0) + 1);
    h = h * 2 + (memcmp(src, b, len) == 0);
    memmove(a + to, a + from, len);
    const unsigned char *hit = memchr(a, b[(x >> 40) % 48], n);
    h = h * 64 + (hit ? (uint64_t)(hit - a) : 63);
    b[(x >> 48) % 48] = 0;
    h = h * 64 + strlen((const char *)b);
    for (int k = 0; k < 48; k++) h = h * 1099511628211u + a[k];
    out[i] = h;
}

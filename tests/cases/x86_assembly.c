// Assembly on registers, in AT&T's syntax: wide sums and products, rotations, and each condition.
// words: 6
#include <stdint.h>

#define HOLDS(condition)                                                                              \
    __asm__("cmpl %2, %1; set" #condition " %0" : "=q"(flag) : "r"(small), "r"(other) : "cc"); flags = flags * 2 + flag;

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t a = in[i], b = in[255 - i], low, high, flags = 0, cleared;
    uint32_t word = a, small = a & 0x80000001, other = b & 0x80000001;
    uint8_t flag;
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "0"(a), "r"(b) : "cc");
    __asm__("addq %2, %0\n\tadcq $0, %1" : "+&r"(low), "+&r"(high) : "r"(a) : "cc");
    __asm__("subq %2, %0\n\tsbbq %2, %1" : "+&r"(low), "+&r"(high) : "r"(b) : "cc");
    __asm__("bswap %0; roll %%cl, %0; rorw $3, %w0; notl %0" : "+&r"(word) : "c"((uint8_t)b) : "cc");
    __asm__("xorl %k0, %k0; orq %1, %0; andq $-16, %0" : "=&r"(cleared) : "r"(b) : "cc");
    __asm__("rolq %1, %0" : "+r"(a) : "J"(13) : "cc");
    HOLDS(e) HOLDS(ne) HOLDS(b) HOLDS(be) HOLDS(a) HOLDS(ae) HOLDS(l) HOLDS(le) HOLDS(g) HOLDS(ge)
    uint64_t *mine = out + 6 * i;
    mine[0] = low, mine[1] = high, mine[2] = word, mine[3] = cleared, mine[4] = a, mine[5] = flags;
}

// Thousands of look-ups in one table, in a straight line, as in csmith's checksum. LLVM's back end for PTX compares each
// with all before it, unless it is kept from that.
#include <stdint.h>
#define TIMES_8(step) step step step step step step step step

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t sum = i;
    TIMES_8(TIMES_8(TIMES_8(TIMES_8(sum = sum >> 8 ^ in[(sum ^ i) & 255];))))
    out[i] = sum;
}

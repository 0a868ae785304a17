// A packed member's address in a global's initial value, read through another global. csmith writes such code.
// prebuilt: -O0
#include <stdint.h>
#pragma pack(1)
struct record { int8_t tag; int32_t count; int64_t total; };
#pragma pack()
static volatile struct record records[2] = {{1, 2, 3}, {4, 5, 6}};
static volatile int32_t *counts[2] = {&records[0].count, &records[1].count};
static volatile int32_t **volatile chosen = counts;

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) { out[i] = *chosen[in[i] & 1]; }

// Indirect calls through a constant table and a returned pointer, with null tests, pointer equality and a libm function as a target.
// prebuilt: -O2
#include <math.h>
#include <stdint.h>
typedef uint64_t (*Op)(uint64_t, uint64_t);
static uint64_t op_add(uint64_t a, uint64_t b) { return a + b; }
static uint64_t op_mul(uint64_t a, uint64_t b) { return a * (b | 1); }
static uint64_t op_rot(uint64_t a, uint64_t b) { return (a << 13 | a >> 51) ^ b; }
static const struct { Op run; uint32_t arg; } program[4] = {{op_add, 17}, {op_mul, 40503}, {0, 0}, {op_rot, 99}};
static double third(double v) { return v / 3; }
static double (*const rounders[3])(double) = {floor, third, ceil};
static __attribute__((noinline)) Op after(Op last) { return last == op_add ? op_rot : last ? op_add : op_mul; }
void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t h = i;
    for (uint64_t x = in[i]; x; x >>= 4) {
        Op op = program[x & 3].run;
        if (op) h = op(h, program[x & 3].arg);
        h = after(op)(h, x);
    }
    out[i] = h + (uint64_t)rounders[in[i] % 3]((double)(in[i] >> 40) / 16);
}

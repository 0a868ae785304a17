// Function pointers in tables, aliases, structs by value, alloca, recursion and a jump table.
#include <stdint.h>
#define NOINLINE __attribute__((noinline))

typedef struct { uint8_t tag; uint16_t parts[7]; double weight; } Record;
typedef uint64_t (*Step)(uint64_t);

NOINLINE uint64_t twist(uint64_t x) { return (x << 13 | x >> 51) ^ 0x55; }
uint64_t twist_again(uint64_t x) __attribute__((alias("twist")));
static uint64_t square(uint64_t x) { return x * x + 1; }
static uint64_t ladder(uint64_t x) { return x % 9 < 2 ? x : ladder(x - 1) * 3 + ladder(x - 2); }

static uint64_t salts[] = {11, 22, 33};
struct __attribute__((packed)) { char kind; Step step; uint64_t *salt; } steps[] = {
    {1, twist, salts}, {2, square, salts + 1}, {3, ladder, salts + 2}};

static NOINLINE Record edit(Record record, unsigned index, int8_t change) {
    record.parts[index % 7] += change;
    record.weight *= record.parts[(index + 3) % 7];
    return record;
}

static NOINLINE uint64_t last_running_sum(uint64_t *cells, unsigned count) {
    for (unsigned k = 1; k < count; k++) cells[k] += cells[k - 1];
    return cells[count - 1];
}

static NOINLINE uint64_t on_the_stack(const uint64_t *in, unsigned count) {
    uint64_t *cells = __builtin_alloca(count * sizeof *cells);
    for (unsigned k = 0; k < count; k++) cells[k] = in[k] >> count;
    return last_running_sum(cells, count);
}

static NOINLINE uint64_t pick(uint64_t x, uint64_t y) {
    switch (y % 9) {
    case 0: return x + y;
    case 1: return twist(x);
    case 2: return x / (y | 1);
    case 3: return x * 77;
    case 4: return twist_again(y);
    case 5: return ~x;
    case 6: return x % 1000;
    case 7: return y - x;
    default: return 0;
    }
}

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i], h = steps[x % 3].step(x >> 2) + *steps[i % 3].salt;
    Record record = {(uint8_t)i, {(uint16_t)x, 2, 3, (uint16_t)(x >> 16), 5, 6, 7}, 0.5};
    record = edit(edit(record, x >> 40, (int8_t)x), i, -3);
    for (unsigned k = 0; k < 7; k++) h = h * 31 + record.parts[k];
    for (unsigned pass = 0; pass < 200; pass += 1 + i % 4) h += on_the_stack(in, 1 + (x >> pass % 60) % 24);
    out[i] = pick(h, x >> 7) + (uint64_t)record.weight + record.tag;
}

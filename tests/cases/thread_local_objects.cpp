// Thread-locals with alignment, constructors, destructors and recursion. Natively each item gets a thread of its own.
// words: 3
// prebuilt: -O2 -D__KERNLIFT__
#include <cstdint>
#ifndef __KERNLIFT__
#include <thread>
#endif
namespace {
struct Flush {
    uint64_t *to = nullptr, sum;
    explicit Flush(uint64_t start) : sum(start) {}
    ~Flush() { *to = *to * 31 + sum; }
};
thread_local char letter = 'k';
alignas(64) thread_local uint32_t history[9] = {3, 1, 4, 1, 5};
thread_local Flush first(history[2]++), second(first.sum * 7);

__attribute__((noinline)) uint64_t walk(uint64_t x) {
    if (x < 64) return letter++;
    history[x % 9] += static_cast<uint32_t>(x);
    return walk(x >> 7) * 3 + history[4];
}
uint64_t count() {
    thread_local uint64_t calls = walk(1000);
    return calls++;
}
uint64_t (*const steps[])() = {count, [] { return walk(77777); }};

void item(uint64_t x, uint64_t *out) {
    first.to = second.to = out + 2;
    out[0] = walk(x) + reinterpret_cast<uintptr_t>(history) % 64;
    for (int k = 0; k < 4; k++) second.sum += out[1] = out[1] * 5 + steps[x >> k & 1]();
}
}
extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
#ifdef __KERNLIFT__
    item(in[i], out + 3 * i);
#else
    std::thread(item, in[i], out + 3 * i).join();
#endif
}

// Constructors without loops, which run at build time: in order, with virtual functions and a ring of pointers.
#include <cstdint>
namespace {
uint64_t serial = 40;
struct Step {
    static Step *last;
    Step *next = this;
    uint64_t number = ++serial;
    Step() {
        if (last) next = last->next, last->next = this;
        last = this;
    }
    virtual uint64_t apply(uint64_t x) const { return x * number; }
};
Step *Step::last;
struct Shift : Step {
    uint64_t apply(uint64_t x) const override { return x ^ x >> number; }
};
Step first;
Shift second;
Step third;
}
extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i];
    const Step *step = Step::last;
    for (unsigned k = 0; k < i % 7; k++, step = step->next) x = step->apply(x);
    out[i] = x + serial;
}

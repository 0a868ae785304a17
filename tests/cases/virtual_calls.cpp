// Virtual calls with an abstract base, multiple inheritance, and a pointer to a virtual member.
#include <cstdint>

namespace {
struct Step {
    virtual uint64_t apply(uint64_t) const = 0;
    virtual uint64_t cost() const { return 1; }
    // fault 1, item 9: pure virtual method called
    uint64_t twice(uint64_t v) const { return apply(apply(v)); }
    explicit Step(bool is_hasty = false) { if (is_hasty) twice(0); }
};
struct Named {
    virtual uint64_t name() const { return 5; }
};
struct Add : Step {
    uint64_t amount;
    Add(uint64_t amount, bool is_hasty) : Step(is_hasty), amount(amount) {}
    uint64_t apply(uint64_t v) const override { return v + amount; }
};
struct Mix : Named, Step {
    uint64_t apply(uint64_t v) const override { return v * 31 + name(); }
    uint64_t cost() const override { return 9; }
};
}

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    Add add(in[i], in[0] == 1 && i >= 9);
    Mix mix;
    const Step *steps[2] = {&add, &mix};
    auto member = &Step::apply;
    uint64_t h = i;
    for (uint64_t x = in[i] >> 56; x; x >>= 1) h = (steps[x & 1]->*member)(h) + steps[x >> 1 & 1]->cost();
    out[i] = h;
}

// Constructors with priorities, through pointers and beside ones that only the host can run; a mutable list that points to itself.
// words: 2
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
namespace {
struct Plugin {
    Plugin *next;
    uint64_t (*apply)(uint64_t);
};
Plugin head = {&head, nullptr};
struct Registered : Plugin {
    explicit Registered(uint64_t (*function)(uint64_t)) : Plugin{head.next, function} { head.next = this; }
    ~Registered() { std::cerr << ""; }
};
Registered triple([](uint64_t x) { return x * 3; });
std::string home = std::getenv("HOME") ? "set" : "unset";
Registered mix([](uint64_t x) { return x ^ x >> 9; });

uint64_t order, *alias;
__attribute__((constructor(300))) void second() { *alias = *alias * 10 + 2; }
__attribute__((constructor(200))) void first() { order = 1, alias = &order; }
int third = (*alias = *alias * 10 + 3, 0);

uint64_t inner() {
    static uint64_t runs, value = ++runs + order;
    return value;
}
uint64_t outer(uint64_t selector) {
    static uint64_t value = [&] {
        // fault 1, item 0: «aborted»
        if (selector == 1) std::abort();
        return inner() * 7;
    }();
    return value;
}
}
extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i] + outer(in[0]);
    for (Plugin *plugin = head.next; plugin != &head; plugin = plugin->next) x = plugin->apply(x);
    out[2 * i] = x;
    out[2 * i + 1] = order * 1000 + inner();
}

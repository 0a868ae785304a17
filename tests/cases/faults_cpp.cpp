// Exceptions that nothing catches, from the program and from the standard library, past destructors and a rethrow.
// prebuilt: -O2 -g
#include <array>
#include <cstdint>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>

namespace app {
struct Overflow {
    uint64_t at;
};
}

namespace {
struct Tally {
    uint64_t &total;
    ~Tally() { total += 1; }
};

__attribute__((noinline)) uint64_t checked(uint64_t i) {
    // fault 7, item 70: terminate called after throwing an instance of 'std::domain_error'\n  what():  seventy
    if (i >= 70) throw std::domain_error("seventy");
    return i;
}
}

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    std::array<uint64_t, 4> four{in[1], in[2], in[3], in[4]};
    uint64_t h = in[i];
    switch (in[0]) {
    case 1:
        // fault 1, item 10: terminate called after throwing an instance of 'std::runtime_error'\n  what():  ten is too many
        if (i >= 10) throw std::runtime_error("ten is too many");
        break;
    case 2:
        // fault 2, item 20: terminate called after throwing an instance of 'app::Overflow'
        if (i >= 20) throw app::Overflow{i};
        break;
    case 3:
        // fault 3, item 30: terminate called after throwing an instance of 'std::invalid_argument'
        if (i >= 30) throw std::invalid_argument("item " + std::to_string(i));
        break;
    case 4:
        // fault 4, item 40: terminate called after throwing an instance of 'std::out_of_range'\n  what():  array::at: __n (which is 4) >= _Nm (which is 4)
        h = four.at(i / 10);
        break;
    case 5:
        // fault 5, item 50: terminate called after throwing an instance of 'std::bad_optional_access'
        h = (i < 50 ? std::optional(h) : std::nullopt).value();
        break;
    case 6:
        // fault 6, item 60: terminate called without an active exception
        if (i >= 60) std::terminate();
        break;
    case 7:
        try {
            Tally tally{h};
            h += checked(i);
        } catch (...) {
            throw;
        }
        break;
    case 8:
        // fault 8, item 80: terminate called after throwing an instance of 'int'
        if (i >= 80) throw 8;
    }
    out[i] = h + four[i % 4];
}

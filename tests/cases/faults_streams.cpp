// What goes to std::cerr before an abort.
#include <cstdint>
#include <cstdlib>
#include <iostream>

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    if (in[0] == 1 && i >= 7) {
        std::cerr << "item " << i << ':' << ' ' << -int(i) << " or " << i / 2.0 << std::endl;
        // fault 1, item 7: item 7: -7 or 3.5« (aborted)»
        std::abort();
    }
    out[i] = in[i] + 1;
}

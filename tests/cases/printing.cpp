// std::cout and std::cerr, with manipulators and a type's own <<.
// prebuilt: -O2
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <string_view>

struct Point {
    int x;
    float y;
};

static std::ostream &operator<<(std::ostream &stream, const Point &point) {
    return stream << '(' << point.x << ", " << point.y << ')';
}

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    using std::ios;
    std::ostream &stream = i % 8 ? std::cout : std::cerr;
    stream << "item " << i << ' ' << Point{int(in[i]), i / 7.0f} << std::endl;

    uint64_t bits = in[i];
    auto pick = [&](std::initializer_list<ios::fmtflags> flags) {
        auto chosen = flags.begin()[bits % flags.size()];
        bits /= flags.size();
        return chosen;
    };
    ios::fmtflags none{}, flags = pick({ios::dec, ios::hex, ios::oct, none});
    flags |= pick({ios::left, ios::right, ios::internal, none});
    flags |= pick({ios::fixed, ios::scientific, ios::floatfield, none});
    for (auto flag : {ios::showbase, ios::showpos, ios::showpoint, ios::uppercase, ios::boolalpha}) flags |= pick({flag, none});
    ios::fmtflags old = stream.flags(flags);
    stream << std::setfill('*') << std::setprecision(i % 12);
    auto show = [&](auto value) { stream << std::setw(i % 20) << value << '|'; };
    double x = int64_t(in[i]) / 1e13;
    show(short(in[i])), show(int(in[i])), show(int64_t(in[i])), show(unsigned(in[i] % 3)), show(i % 2 == 0);
    show(x), show(x / 3.0L), show('c'), show(std::string_view("view")), show(reinterpret_cast<void *>(i * 4096));
    stream.put('.').write("\n", 1) << std::setfill(' ') << std::setprecision(6) << std::flush;
    stream.flags(old);
    out[i] = stream.good();
}

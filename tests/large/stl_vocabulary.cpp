// Smart pointers, `std::function`, `optional`, `variant`, `any`, `tuple`, `valarray`, `bitset` and member pointers.
// words: 4
#include <any>
#include <array>
#include <bitset>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>
#include <valarray>
#include <variant>

#include "../cases/digest.h"

struct Shape {
    uint64_t size, colour;
    Shape(uint64_t size) : size(size), colour(size % 7) {}
    virtual ~Shape() = default;
    virtual uint64_t area() const { return size; }
    uint64_t edge() const { return 4 * size; }
};
struct Square : Shape, std::enable_shared_from_this<Square> {
    using Shape::Shape;
    uint64_t area() const override { return size * size; }
};

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i];
    out += 4 * i;
    auto square = std::make_shared<Square>(x);
    std::weak_ptr<Shape> weak = square->shared_from_this();
    std::shared_ptr<Shape> shape = x & 1 ? weak.lock() : std::shared_ptr<Shape>(std::make_unique<Shape>(i));
    square.reset();
    auto method = x & 2 ? &Shape::area : &Shape::edge;
    mix(out, (*shape.*method)() + *shape.*(x & 4 ? &Shape::size : &Shape::colour) + weak.use_count());

    std::array<uint64_t, 4> captured{x, i, 3, 4};
    std::function<uint64_t(uint64_t)> functions[] = {[=](uint64_t n) { return n * captured[n % 4]; },
                                                     std::bind(std::minus<>(), 9, std::placeholders::_1),
                                                     [shape](uint64_t n) { return n + shape->area(); }};
    std::function<uint64_t(uint64_t)> chosen = functions[x % 3];
    mix(out + 1, chosen(i));

    std::optional<int> maybe = x & 8 ? std::optional<int>(i) : std::nullopt;
    std::variant<int, double, std::tuple<char, long>> either = 0.5 * i;
    if (maybe) either = maybe.value();
    if (x & 16) either = std::tuple('a', long(x));
    mix(out + 2, std::visit([](auto held) { return sizeof held; }, either) + (either.index() == 0 ? std::get<int>(either) : 0));
    std::any any = x & 32 ? std::any(int(i)) : std::any(captured);
    mix(out + 2, any.type() == typeid(int) ? std::any_cast<int>(any) : std::any_cast<decltype(captured) &>(any)[0]);

    std::valarray<double> values(0.25 * i, 8);
    values[std::slice(1, 3, 2)] = double(x % 100);
    std::valarray<double> roots = std::sqrt(values * values.cshift(1) + 1.0);
    std::bitset<100> bits(x);
    bits = (bits << i % 50).flip(i % 100);
    mix_float(out + 3, roots.sum()), mix(out + 3, bits.count()), mix_text(out + 3, bits.to_string().c_str());
}

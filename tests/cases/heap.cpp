// new and delete in every form.
// words: 3
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

struct Shape {
    virtual ~Shape() = default;
    virtual uint64_t area() const = 0;
};

struct Square : Shape {
    uint64_t side;
    explicit Square(uint64_t side) : side(side) {}
    uint64_t area() const override { return side * side; }
};

struct alignas(128) Strip : Shape {
    std::vector<uint64_t> widths;
    explicit Strip(uint64_t seed) {
        for (uint64_t n = 0; n <= seed % 20; n++) widths.push_back(seed >> n);
    }
    uint64_t area() const override { return widths.back() + reinterpret_cast<uintptr_t>(this) % 128; }
};

struct Counted {
    uint64_t *count;
    ~Counted() { ++*count; }
};

static const std::vector<uint64_t> primes{2, 3, 5, 7, 11};

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    std::unique_ptr<Shape> shape(in[i] % 2 ? static_cast<Shape *>(new Square(in[i])) : new Strip(in[i]));
    out[i * 3] = shape->area();

    uint64_t count = in[i] % 9;
    Counted *counted = new Counted[count];
    for (uint64_t n = 0; n < count; n++) counted[n].count = &out[i * 3 + 1];
    delete[] counted;

    uint64_t *zeros = new (std::nothrow) uint64_t[count + 1]();
    out[i * 3 + 2] = zeros[count] + primes[in[i] % 5];
    delete[] zeros;
}

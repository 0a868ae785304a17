// `typeid`, and `dynamic_cast` down and across, with virtual, repeated and private bases.
// words: 2
#include <exception>
#include <typeinfo>

#include "digest.h"

struct Root { virtual ~Root() = default; long root = 1; };
struct Left : virtual Root { int left = 2; };
struct Right : virtual Root { int right = 3; };
struct Diamond : Left, Right {};
struct Below : Diamond {};
struct Plain : Root {};
struct First : Plain {};
struct Second : Plain {};
struct Side { virtual void side() {} };
struct Twice : First, Second, Side {};
struct Hiding : Side, private Plain { Root *root() { return this; } };
struct Error : std::exception {};

template <class... To, class From> static void cast(uint64_t *digest, From *from) {
    auto distance = [&](void *to) { return to ? static_cast<char *>(to) - reinterpret_cast<char *>(from) : 1; };
    (mix(digest, distance(dynamic_cast<To *>(from))), ...);
}

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    Root root; Left left; Below below; First first; Twice twice; Hiding hiding;
    Root *roots[] = {&root, &left, &below, &first, static_cast<First *>(&twice), static_cast<Second *>(&twice), hiding.root()};
    Side *sides[] = {&twice, &hiding, nullptr};
    Root *chosen = roots[i % 7];
    out += 2 * i;
    cast<void, Left, Right, Diamond, Below, Plain, First, Second, Side, Twice, Hiding>(out, chosen);
    cast<Root, Plain, Second, Twice, Hiding>(out, sides[i % 3]);

    const std::type_info *types[] = {&typeid(*chosen), &typeid(int), &typeid(const char *), &typeid(Below *), &typeid(double)};
    const std::type_info &type = *types[in[i] % 5];
    mix_text(out + 1, type.name()), mix(out + 1, type.hash_code() + (type == typeid(Below)));

    Error error;
    std::exception *volatile kept = &error;
    mix_text(out + 1, kept->what()), mix(out + 1, (dynamic_cast<Error *>(kept) == &error) + 2 * std::uncaught_exceptions());
}

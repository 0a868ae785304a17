// `long double` in tables, structs, variadic calls and `<random>`, with each operation and conversion.
// words: 12
#include <cmath>
#include <cstdarg>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
namespace {
using Limits = std::numeric_limits<long double>;
const long double table[] = {0.1L, -0.0L, 1e4000L, Limits::denorm_min(), -2.5L, Limits::infinity(), 0x1p-16380L, 7};
long double scale = 1.0L / 3;
struct Weighted { char tag; long double value; };

uint64_t bits(long double x) {
    uint64_t words[2] = {};
    std::memcpy(words, &x, 10);
    return x != x ? 1 : words[0] * 31 + words[1];
}
__attribute__((noinline)) Weighted total(int count, ...) {
    va_list list;
    va_start(list, count);
    long double sum = 0;
    while (count--) sum += va_arg(list, int), sum *= va_arg(list, long double);
    va_end(list);
    return {"half x86_fp80 0xK1"[sum > 0 ? 6 : 15], sum};
}
}
extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i], y = in[(i + 1) & 255];
    long double a = static_cast<int64_t>(x) * scale / (1ull << y % 64), b = table[y >> 8 & 7];
    out += 12 * i;
    out[0] = bits(a + b) ^ bits(a - y) * 3;
    out[1] = bits(a * b) ^ bits(b / a) * 3 ^ bits(b / b);
    out[2] = (a < b) | (a >= b) << 1 | (b == 7) << 2 | (b != 0) << 3 | std::isunordered(b / b, a) << 4;
    out[3] = bits(std::sqrt(std::fabs(a))) ^ bits(std::copysign(a, -b));
    out[4] = bits(std::floor(a)) ^ bits(std::ceil(a)) * 3 ^ bits(std::round(a)) * 5 ^ bits(std::rint(b)) ^ bits(std::trunc(a));
    out[5] = bits(static_cast<double>(a)) ^ bits(static_cast<float>(a)) * 3;
    out[6] = static_cast<int64_t>(a) ^ static_cast<uint64_t>(static_cast<__int128>(a * 1e15L) >> 40);
    out[7] = bits(static_cast<unsigned __int128>(x) * y) ^ bits(static_cast<short>(x));
    out[8] = std::fpclassify(b) | std::isnormal(b) << 4 | std::isfinite(b) << 5 | std::signbit(b) << 6 | std::isnan(b / b) << 7;
    out[9] = bits(std::fmin(a, b / b)) ^ bits(std::fmax(a, b)) * 3;
    Weighted weighted = total(2, 1, a, 2, scale);
    out[10] = bits(weighted.value) + weighted.tag;
    std::minstd_rand narrow(x % 1000 + 1);
    std::linear_congruential_engine<uint64_t, 6364136223846793005, 1, 0> wide(x);
    out[11] = bits(std::uniform_real_distribution<double>(-1, 4)(narrow)) ^ bits(std::generate_canonical<float, 24>(wide));
}

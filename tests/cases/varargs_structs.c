// Variadic calls with structs, 128-bit integers and vectors, in registers and beyond them, through a pointer and recursively.
// prebuilt: -O2
#include <stdarg.h>
#include <stdint.h>
typedef struct { double real; int64_t whole; } Mixed;
typedef struct { float x, y, z; } Floats;
typedef struct __attribute__((aligned(16))) { uint64_t low, high; } Aligned;
typedef struct __attribute__((aligned(32))) { uint64_t words[5]; } Large;
typedef uint32_t Lanes __attribute__((vector_size(16)));

static Large digest(double scale, const char *kinds, ...) {
    va_list list;
    va_start(list, kinds);
    uint64_t h = (uint64_t)scale;
    for (; *kinds; kinds++) {
        h *= 1000003;
        if (*kinds == 'i') h += va_arg(list, int);
        if (*kinds == 'm') { Mixed m = va_arg(list, Mixed); h += (uint64_t)m.real ^ m.whole; }
        if (*kinds == 'f') { Floats f = va_arg(list, Floats); h += (uint64_t)(f.x + 2 * f.y + 4 * f.z); }
        if (*kinds == 'a') { Aligned a = va_arg(list, Aligned); h += a.low ^ a.high * 3; }
        if (*kinds == 'l') { Large l = va_arg(list, Large); h += l.words[0] ^ l.words[4]; }
        if (*kinds == 'w') { unsigned __int128 w = va_arg(list, unsigned __int128); h += (uint64_t)(w >> 37); }
        if (*kinds == 'v') { Lanes v = va_arg(list, Lanes); h += v[0] ^ v[3]; }
        if (*kinds == 'r') h += digest(2, "ia", 5, (Aligned){h, 7}).words[0];
    }
    va_end(list);
    return (Large){{h}};
}
static Large ignore(double scale, const char *kinds, ...) { return (Large){{(uint64_t)scale + *kinds}}; }

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i];
    Mixed m = {x >> 20, ~x};
    Floats f = {x & 255, i, 3};
    Aligned a = {x, x >> 5};
    Large l = {{x * 3, 1, 2, 3, i}};
    unsigned __int128 w = (unsigned __int128)x * x;
    Lanes v = {x, 1, 2, x >> 32};
    Large (*chosen)(double, const char *, ...) = x & 1 ? digest : ignore;
    out[i] = digest(1, "iamfvlrwiamffffv", 1, a, m, f, v, l, w, 2, a, m, f, f, f, f, v).words[0] ^
             chosen(i, "wiwil", w, 3, w, 4, l).words[0] ^ digest(9, "").words[0];
}

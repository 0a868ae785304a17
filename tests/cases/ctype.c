// `ctype.h`, as glibc's macros and as functions, for every `char` and `EOF`.
// words: 2
#include <ctype.h>
#include <stdint.h>
#define EACH(f) f(isalnum) f(isalpha) f(isblank) f(iscntrl) f(isdigit) f(isgraph) f(islower) f(isprint) f(ispunct) \
    f(isspace) f(isupper) f(isxdigit) f(isascii) f(toascii) f(tolower) f(toupper)
#define AS_MACRO(name) h = h * 1000003 + name(c);
#define AS_VALUE(name) name,
static int (*const functions[])(int) = {EACH(AS_VALUE)};

static uint64_t digest(int c) {
    uint64_t h = 0;
    EACH(AS_MACRO)
    for (unsigned k = 0; k < sizeof functions / sizeof *functions; k++) h = h * 1000003 + functions[k](c);
    return h;
}
void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    out[2 * i] = digest(i);
    out[2 * i + 1] = digest((signed char)i);
}

// `strtol`, `strtod` and their kin, with `errno`, at the limits and on seeded text. Also `div`, `ffs` and byte swaps.
// words: 4
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "digest.h"

static const char *const texts[] = {
    "", " +", "-0", "0x", "0xg", " \t-0X1f.8p-1z", "0777", "089", "1e", "1e+", ".e1", "5.", "-.5E-2", "infinit", "-INFINITY",
    "nan(x_1)", "nan(", "9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
    "18446744073709551615", "-18446744073709551616", "9007199254740993", "9007199254740993.00000000000000000000000000001",
    "1.7976931348623158e308", "1.7976931348623159e308", "2.4703282292062327e-324", "2.4703282292062328e-324", "0x1p-1074",
    "2.2250738585072012e-308", "2.2250738585072013e-308", "3.4028236e38", "7.1e-46", "1e99999999999999999999", "0e999999",
    "1e-5000", "0x1.00000000000008p0", "0x.000000000000000000000000000000000000001p150", "zz",
};

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    char made[40] = {0}, *end;
    uint64_t x = in[i], y = in[255 - i];
    int length = 1 + y % 25;
    for (int k = 0; k < length; k++) made[k] = '0' + (x >> 2 * k) % 10;
    made[y / 32 % length] = ".-.7"[y >> 62];
    memcpy(made + length, (char[]){'e', "+-"[x >> 63], '0' + (i % 16 == 0), '0' + i % 5, '0' + i % 10}, 5);
    const char *text = i < sizeof texts / sizeof *texts ? texts[i] : made;
    out += 4 * i;

#define READ(word, mix_result, call) (errno = 0, end = 0, mix_result(&out[word], call), mix(&out[word], errno), mix_text(&out[word], end))
    static const int bases[] = {0, 2, 10, 16, 36, 37};
    for (int k = 0; k < 6; k++) READ(0, mix, strtol(text, &end, bases[k])), READ(0, mix, strtoull(text, &end, bases[k]));
    READ(0, mix, strtoimax(text, &end, 8) + atoi(text) + atol(text));
    READ(1, mix_float, strtod(text, &end));
    READ(1, mix_float, strtof(text, &end));
    READ(1, mix_float, atof(text));
    READ(2, mix_long_double, strtold(text, &end));

    div_t small = div(x, (int16_t)y | 1);
    ldiv_t large = ldiv(x, (int32_t)y | 1);
    uint64_t words[] = {small.quot, small.rem, large.quot, large.rem, lldiv(x, 7).rem, imaxabs(x), abs((int)y),
                        ffs(x << i % 40), htonl(x), ntohs(y), bswap_64(x), be32toh(y)};
    for (unsigned k = 0; k < sizeof words / sizeof *words; k++) mix(&out[3], words[k]);
}

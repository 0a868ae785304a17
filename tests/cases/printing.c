// printf and its kin, to both streams and to strings, also from an item that then fails.
// words: 3
// prebuilt: -O2 -D_FORTIFY_SOURCE=2
#define _GNU_SOURCE
#include <assert.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void say(FILE *stream, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vfprintf(stream, format, values);
    va_end(values);
}

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    double x = (int64_t)in[i] / 1e15;
    out[i * 3] = printf("item %3lu: %-12d|%+08.3f|%#lx|%c|%5.2s|", i, (int)in[i], x, in[i], 'a' + (int)(i % 26), "text");
    for (uint64_t step = 0; step < i % 4; step++) printf(" %g", x * step);
    if (i % 16 == 0) printf(" %.40e %200s %Lg %a", x, "wide", x / 3.0L, x);
    if (i % 16 == 1) printf(" %d %d %d %d %d %d %d %.0f %.1f %.2f %.0f %.1f %.2f %.0f %.1f %.2f", 1, 2, 3, 4, 5, 6, 7, x, x, x, x, x, x, x, x, x);
    putchar('\n');
    if (i % 5 == 0) say(i % 2 ? stderr : stdout, "%2$s %1$lu\n", i, "fifth");
    if (i % 7 == 0) puts("seventh"), fputs("a", stdout), fputc('b', stdout), fwrite("c\n", 1, 2, stdout), fflush(stdout);

    char text[16] = {0}, *grown;
    int (*volatile format)(char *, size_t, const char *, ...) = snprintf;
    out[i * 3 + 1] = format(text, i % 9, "%.*f", (int)(i % 5), x) + asprintf(&grown, "%s/%lo", text, i);
    sprintf(text + 8, "%hhu", (unsigned char)i);
    out[i * 3 + 2] = strlen(grown) + (text[0] << 8) + (text[8] << 16);
    printf("%s\n", grown);
    free(grown);
    // fault 1, item 9: void kernel(uint64_t, const uint64_t *, uint64_t *): Assertion `in[0] != 1 || i < 9' failed.
    assert(in[0] != 1 || i < 9);
}

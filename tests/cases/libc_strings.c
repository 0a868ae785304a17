// The less common functions of `string.h`, and the forms that `_FORTIFY_SOURCE` gives them.
// words: 3
// prebuilt: -O2 -D_FORTIFY_SOURCE=2
#define _GNU_SOURCE
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

#include "digest.h"

static int sign(int n) { return (n > 0) - (n < 0); }

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    char text[20] = {0}, other[4] = {0}, buffer[48] = {0}, *rest;
    for (unsigned k = 0; k < i % 20; k++) text[k] = "abAB, ;c"[in[i] >> 3 * k & 7];
    for (unsigned k = 0; k < i % 4; k++) other[k] = "abAB, ;c"[in[255 - i] >> 3 * k & 7];
    out += 3 * i;

    mix(out, strspn(text, other) + 32 * strcspn(text, other));
    mix(out, sign(strcasecmp(text, other)) + 3 * sign(strncasecmp(text, other, i % 3)) + 9 * sign(strcoll(text, other)));
    const char *found[] = {strpbrk(text, other), strcasestr(text, other), memmem(text, i % 20, other, i % 4),
                           strchrnul(text, 'c'), rawmemchr(text, 0), index(text, 'a'), rindex(text, 'a')};
    for (int k = 0; k < 7; k++) mix_text(out, found[k]);

    mix(out + 1, stpncpy(stpcpy(buffer, text), other, i % 6) - buffer);
    mix_text(out + 1, strncat(buffer, text, i % 7));
    mix_text(out + 1, memccpy(buffer, text, ',', i % 11));
    swab(text, buffer, i % 5);
    explicit_bzero(buffer + 9, i % 3);
    mix_text(out + 1, buffer);

    wchar_t wide[8] = L"ab\u20accd";
    wmemmove(wmemset(wide + 1, i, i % 2), wide + 2, i % 3);
    mix(out + 1, wcslen(wide) + 8 * sign(wmemcmp(wide, L"abc", 3)) + 32 * !wmemchr(wide, L'b', 4));

    char *copies[] = {strdup(text), strdup(text), strndup(text, i % 13)};
    for (char *token = strtok(copies[0], other); token; token = strtok(0, ", ")) mix_text(out + 2, token);
    for (char *token = strtok_r(copies[1], ";", &rest); token; token = strtok_r(0, other, &rest)) mix_text(out + 2, token);
    for (rest = copies[2]; rest;) mix_text(out + 2, strsep(&rest, other));
    for (int k = 0; k < 3; k++) free(copies[k]);
}

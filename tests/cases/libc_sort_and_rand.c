// `qsort`, which keeps the order of equal elements, `bsearch`, and the C library's generators.
// words: 4
// prebuilt: -O0
#define _GNU_SOURCE
#include <stdlib.h>

#include "digest.h"

struct keyed { int key, place; };
static int by_key(const void *a, const void *b) { return ((const struct keyed *)a)->key - ((const struct keyed *)b)->key; }
static int by_letter(const void *a, const void *b, void *at) { return ((const char *)a)[*(int *)at] - ((const char *)b)[*(int *)at]; }

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    out += 4 * i;
#ifndef __KERNLIFT__
    // Each item starts as a program does. The prebuilt bitcode has these too.
    srand(1), seed48((unsigned short[3]){0});
#endif
    mix(out, rand()), mix_float(out, drand48());
    srand(i ? in[i] : 0), srand48(in[i]);
    unsigned seed = in[i];
    unsigned short state[3] = {i, in[i], in[i] >> 16};
    for (int k = 0; k < 20; k++) {
        mix(out + 1, rand()), mix(out + 1, random()), mix(out + 1, rand_r(&seed));
        mix(out + 1, lrand48()), mix(out + 1, mrand48()), mix_float(out + 1, erand48(state));
    }

    struct keyed elements[70];
    int count = i % 71, at = i % 3;
    for (int k = 0; k < count; k++) elements[k] = (struct keyed){rand() % (1 + i / 4), k};
    qsort(elements, count, sizeof *elements, by_key);
    for (int k = 0; k < count; k++) mix(out + 2, elements[k].place);
    struct keyed *found = bsearch(&(struct keyed){i % 9}, elements, count, sizeof *elements, by_key);
    mix(out + 2, found ? found->place : -1);

    char triples[9][3];
    memcpy(triples, in + i / 2, sizeof triples);
    qsort_r(triples, 9, 3, by_letter, &at);
    for (int k = 0; k < 9; k++) mix(out + 3, triples[k][0]);
}

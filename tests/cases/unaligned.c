// Reads and writes through misaligned pointers, as x86 allows, wherever the pointer has been on the way.
// words: 6
// prebuilt: -O2
#include "digest.h"
#define APART static __attribute__((noinline))

struct pair { uint32_t low; uint64_t high; };
struct reader { const uint8_t *next; };
struct __attribute__((packed)) record { char tag; uint32_t count; double weight; };
#pragma GCC diagnostic ignored "-Waddress-of-packed-member"

static const struct record records[3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
static const uint32_t *const counts[3] = {&records[0].count, &records[1].count, &records[2].count};
static const char letters[] = "abcdefghijklmnop";

APART uint64_t read64(const void *at) { return *(const uint64_t *)at; }
APART uint32_t *word_after(uint8_t *at) { return (uint32_t *)(at + 1); }
APART void skip(struct reader *reader, int bytes) { reader->next += bytes; }
APART uint32_t peek(struct reader *reader) { return *(const uint32_t *)reader->next; }
APART void add_through(uint32_t **place, uint32_t n) { **place += n; }
APART void copy_pair(struct pair *to, const struct pair *from) { *to = *from; }

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    const uint8_t *bytes = (const uint8_t *)in;
    out += 6 * i;
    out[0] = *(const uint32_t *)(bytes + 1) + *(const uint16_t *)(bytes + i) + read64(bytes + 3 * i);
    out[1] = *(const uint64_t *)((const uint32_t *)in + i) + *(const uint32_t *)((uintptr_t)in + i);

    uint8_t buffer[40] = {0};
    *(double *)(buffer + i % 8) = in[i] % 1000;
    *word_after(buffer + 16) = in[i];
    copy_pair((struct pair *)(buffer + 21 + i % 3), (const struct pair *)(bytes + i));
    for (int at = 0; at < 25; at++) mix(&out[2], buffer[at]);

    struct reader reader = {bytes};
    skip(&reader, i);
    out[3] = peek(&reader) + *(const uint32_t *)(letters + i % 12) + *(const uint16_t *)strchr(letters, 'a' + i % 12);

    struct record own[2] = {{0, in[i], i}, {0, i, 0.5}};
    uint32_t *count = &own[i % 2].count;
    add_through(&count, 7);
    out[4] = own[0].count + 3 * own[1].count + read64(&own[i % 2].weight);
    out[5] = *counts[i % 3];
}

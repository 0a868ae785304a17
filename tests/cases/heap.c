// malloc and its kin: lists, growing arrays, alignment, and free through a pointer.
// words: 5
// prebuilt: -O2
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct node {
    struct node *next;
    uint64_t value;
    unsigned char filler[];
};

static uint64_t list(uint64_t seed, void (*release)(void *)) {
    struct node *head = NULL;
    for (uint64_t n = seed % 23; n > 0; n--) {
        size_t extra = (seed >> n) % 300;
        struct node *node = malloc(sizeof *node + extra);
        memset(node->filler, (int)n, extra);
        *node = (struct node){head, seed * n + (extra ? node->filler[extra - 1] : 0)};
        head = node;
    }
    uint64_t sum = 0;
    for (struct node *next; head; head = next) {
        next = head->next;
        sum = sum * 31 + head->value;
        release(head);
    }
    return sum;
}

static uint64_t growing(uint64_t seed) {
    uint32_t *values = NULL;
    size_t count = seed % 150 + 1;
    for (size_t n = 0; n < count; n++) {
        values = realloc(values, (n + 1) * sizeof *values);
        values[n] = (uint32_t)(seed >> (n % 32));
    }
    count = count / 5 + 1;
    values = reallocarray(values, count, sizeof *values);
    uint64_t sum = 0;
    while (count--) sum = sum * 31 + values[count];
    return sum + (realloc(values, 0) == NULL);
}

// The second block is likely to be the first one again.
static uint64_t zeroed(uint64_t seed) {
    size_t count = seed % 40 + 1;
    volatile uint64_t *dirty = malloc(count * 8);
    for (size_t n = 0; n < count; n++) dirty[n] = seed;
    free((void *)dirty);
    volatile uint64_t *clean = calloc(count, 8);
    uint64_t any = count;
    for (size_t n = 0; n < count; n++) any += clean[n];
    free((void *)clean);
    return any;
}

static uint64_t aligned(uint64_t seed) {
    size_t align = (size_t)8 << seed % 10;
    void *volatile first = aligned_alloc(align, 2 * align), *second, *unset = NULL;
    uint64_t wrong = posix_memalign(&second, align, 100) + (uintptr_t)first % align + (uintptr_t)second % align;
    memset(first, 1, 2 * align);
    memset(second, 2, 100);
    first = realloc(first, 4 * align);
    wrong += ((char *)first)[2 * align - 1] + ((char *)second)[0] + posix_memalign(&unset, 24, 8);
    free(first), free(second), free(unset);
    return wrong;
}

static void leak(void *memory) { (void)memory; }

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    void *volatile empty[2] = {malloc(0), malloc(0)};
    out[i * 5] = list(in[i], i % 7 ? free : leak);
    out[i * 5 + 1] = growing(in[i]);
    out[i * 5 + 2] = zeroed(in[i]);
    out[i * 5 + 3] = aligned(in[i]);
    out[i * 5 + 4] = empty[0] && empty[0] != empty[1];
    free(empty[0]), free(empty[1]);
}

// Threads that fail while others wait for them at a barrier, or for the words that they were to write.
// launch: grid 3 block 10,7
#include <assert.h>

#include "block.h"

static void before_writing(const uint64_t *in, uint64_t i) {
    // fault 1, item 75: void before_writing(const uint64_t *, uint64_t): Assertion `in[0] != 1 || i < 75 || i % 3' failed.
    assert(in[0] != 1 || i < 75 || i % 3);
    // fault 2, item 0: void before_writing(const uint64_t *, uint64_t): Assertion `in[0] != 2' failed.
    assert(in[0] != 2);
    // A higher thread fails first. A lower one reads the word that it left unwritten, and fails only then.
    assert(in[0] != 4 || i != 138);
}

NOINLINE void between_barriers(const uint64_t *in, uint64_t i) {
    // fault 3, item 209: void between_barriers(const uint64_t *, uint64_t): Assertion `in[0] != 3 || i != 209' failed.
    assert(in[0] != 3 || i != 209);
    // fault 4, item 71: void between_barriers(const uint64_t *, uint64_t): Assertion `in[0] != 4 || i != 71' failed.
    assert(in[0] != 4 || i != 71);
}

void kernel(const uint64_t *in, uint64_t *out) {
    KERNLIFT_SHARED uint64_t words[70];
    before_writing(in, item());
    words[thread()] = value(in, item());
    kernlift_barrier();
    uint64_t other = words[69 - thread()];
    between_barriers(in, item());
    kernlift_barrier();
    words[thread()] = other * 3;
    kernlift_barrier();
    out[item()] = words[(thread() + 1) % 70];
}

void expected(uint64_t i, const uint64_t *in, uint64_t *out) {
    before_writing(in, i);
    between_barriers(in, i);
    out[i] = value(in, first_of(i) + 69 - (i + 1) % 70) * 3;
}

// `std::mutex`, `recursive_mutex` and `call_once` guard what all items share. An item that faults gives up its locks.
#include <cassert>
#include <cstdint>
#include <mutex>

static std::mutex first, second;
static std::recursive_mutex recursive;
static std::once_flag once;
static volatile uint64_t owner, other_owner, calls;

static bool stays(volatile uint64_t &shared, uint64_t i) {
    shared = i;
    return shared == i && shared + shared == 2 * i;
}

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    std::call_once(once, [] { calls = calls + 1; });
    std::unique_lock outer(first);
    std::lock_guard inner(second);
    // fault 1, item 3: void kernel(uint64_t, const uint64_t *, uint64_t *): Assertion `in[0] != 1 || i != 3' failed.
    assert(in[0] != 1 || i != 3);
    bool is_alone = stays(owner, i) && !first.try_lock();
    outer.unlock();
    std::lock_guard once_more(recursive), twice(recursive);
    out[i] = is_alone + 2 * stays(other_owner, i) + 4 * calls;
}

#pragma once

«HD»inline int shared(int x) { return x; }
inline int unshared(int x) { return x; }

struct Functor {
    «HD»int operator()() const { return 1; }
};

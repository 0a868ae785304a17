// The kernel NAME of the file SOURCE, in a loop for OpenMP SIMD.
#include "words.hpp"

#define UNDER_OMP_SIMD
#include SOURCE

template <class... Args> void each_item(int begin, int end, Args... args) {
#pragma omp simd
    for (int i = begin; i < end; i++) NAME(i, args...);
}

template <class... Args> constexpr auto range_of(void (*)(int, Args...)) { return each_item<Args...>; }

EXPORT(range_of(NAME))

#include "hashes/mix.h"

«inline→INLINE» uint twice(uint x) { return mix(mix(x)); }
__kernel void hash(__global uint *x) { *x = twice(*x); }

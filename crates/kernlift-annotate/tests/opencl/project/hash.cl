#include "misc.h"
#include "hashes/mix.h"
#include "imported/cipher.h"

«inline→INLINE» word twice(word x) { return mix(mix(x)); }
__kernel void hash(__global word *x) { *x = twice(cipher(*x)); }

#include "../common.h"
inline real twice(real x) { return 2 * x; }
__kernel void theirs(__global real *x) { *x = twice(*x); }

#include "common.h"
#include "imported/half.h"
__kernel void own(__global real *x) { *x = halved(*x); }

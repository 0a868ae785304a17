#include "common.h"
#include "imported/bits.h"

inline int mixed(int x) { return GAIN * rotated(x); }
__kernel void hash(__global int *x) { x[get_global_id(0)] = mixed(x[get_global_id(0)]); }

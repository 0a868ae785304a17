#include "shapes.h"

«HD»static float offset() { return OFFSET; }

__global__ void areas(float *sides) { *sides = area(*sides) + offset(); }

#include "portable.h"

MAP(mandelbrot, int side, int limit, GLOBAL float *restrict out) {
    FIND_ITEM;
    float cx = -2 + 3 * (float)(i % side) / (float)side, cy = -1.5f + 3 * (float)(i / side) / (float)side;
    float x = 0, y = 0;
    int steps = 0;
    for (; steps < limit && x * x + y * y <= 4; steps++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    out[i] = (float)steps;
}

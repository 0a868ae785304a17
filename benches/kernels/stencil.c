/* A step of heat flow in a box, from seven points. */
#include "portable.h"

MAP(stencil, int width, int height, int depth, GLOBAL const float *restrict heat, GLOBAL float *restrict out) {
    FIND_ITEM;
    int x = i % width, y = i / width % height, z = i / width / height, plane = width * height;
    float centre = heat[i];
    float sum = (x > 0 ? heat[i - 1] : centre) + (x < width - 1 ? heat[i + 1] : centre);
    sum += (y > 0 ? heat[i - width] : centre) + (y < height - 1 ? heat[i + width] : centre);
    sum += (z > 0 ? heat[i - plane] : centre) + (z < depth - 1 ? heat[i + plane] : centre);
    out[i] = centre + 0.1f * (sum - 6 * centre);
}

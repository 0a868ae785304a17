#include "portable.h"

HELPER float gaussian(float squared, float sigma) { return expf(-squared / (2 * sigma * sigma)); }

MAP(bilateral, int width, int height, int radius, float sigma_space, float sigma_colour,
    GLOBAL const uint8_t *restrict rgb, GLOBAL float *restrict out) {
    FIND_ITEM;
    int x = i % width, y = i / width;
    float sums[3] = {0, 0, 0}, total = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            GLOBAL const uint8_t *other = rgb + 3 * (clamped(y + dy, height) * width + clamped(x + dx, width));
            float distance = 0;
            for (int c = 0; c < 3; c++) {
                float difference = (float)other[c] - (float)rgb[3 * i + c];
                distance += difference * difference;
            }
            float weight = gaussian((float)(dx * dx + dy * dy), sigma_space) * gaussian(distance, sigma_colour);
            for (int c = 0; c < 3; c++) sums[c] += weight * (float)other[c];
            total += weight;
        }
    for (int c = 0; c < 3; c++) out[3 * i + c] = sums[c] / total;
}

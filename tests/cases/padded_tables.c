// Tables whose elements are smaller than the distance between them: three-element vectors and odd integers.
#include <stdint.h>
typedef int32_t Int3 __attribute__((ext_vector_type(3)));
typedef int16_t Short5 __attribute__((ext_vector_type(5)));
static const Int3 corners[4] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}};
static const struct { char tag; Short5 taps; const Int3 *corner; _BitInt(80) wide; } rows[2] = {
    {'a', {1, 2, 3, 4, 5}, &corners[1], -3},
    {'b', {6, 7, 8, 9, 10}, &corners[3], (_BitInt(80))5 << 70},
};
void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    Int3 corner = corners[in[i] & 3];
    uint64_t row = in[i] >> 2 & 1, h = corner.x + corner.y * 16 + corner.z * 256;
    h = h * 131 + rows[row].tag + rows[row].taps[i % 5] * 256;
    out[i] = (h * 131 + (*rows[row].corner).z) * 131 + (uint64_t)(rows[row].wide >> 30);
}

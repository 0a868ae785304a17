// nexttoward, whose direction may differ from its argument by less than a double can hold.
// words: 2
#include <math.h>
#include <stdint.h>
#include <string.h>
void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    static const double starts[8] = {0.0, -0.0, 1.0, -2.5, 0x1p-1074, 0x1p-149, INFINITY, -INFINITY};
    double x = starts[i & 7];
    long double directions[6] = {x, -x, x * (1 + 0x1p-62L), x * (1 - 0x1p-62L), 0x1p-2000L, NAN};
    double wide = nexttoward(x, directions[i / 8 % 6]);
    float narrow = nexttowardf(x, directions[i / 8 % 6]);
    out[2 * i] = out[2 * i + 1] = 7;
    if (wide == wide) memcpy(&out[2 * i], &wide, sizeof wide);
    if (narrow == narrow) memcpy(&out[2 * i + 1], &narrow, sizeof narrow);
}

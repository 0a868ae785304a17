/* Each body's acceleration by all others. */
#include "portable.h"

typedef struct __attribute__((aligned(16))) {
    float x, y, z, mass;
} Body;

MAP(n_body, int count, GLOBAL const Body *restrict bodies, GLOBAL float *restrict out) {
    FIND_ITEM;
    Body own = bodies[i];
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < count; j++) {
        Body other = bodies[j];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
        float pull = other.mass * inverse * inverse * inverse;
        ax += dx * pull;
        ay += dy * pull;
        az += dz * pull;
    }
    out[3 * i] = ax;
    out[3 * i + 1] = ay;
    out[3 * i + 2] = az;
}

/* Matt and mirrored spheres under a sky. */
#include "portable.h"

typedef struct {
    float x, y, z;
} Vector;

typedef struct {
    Vector centre;
    float radius;
    Vector colour;
    /* The chance that a ray is mirrored. */
    float shine;
} Sphere;

HELPER Vector vector(float x, float y, float z) {
    Vector made = {x, y, z};
    return made;
}

HELPER Vector moved(Vector from, Vector way, float by) { return vector(from.x + way.x * by, from.y + way.y * by, from.z + way.z * by); }
HELPER Vector tinted(Vector a, Vector b) { return vector(a.x * b.x, a.y * b.y, a.z * b.z); }
HELPER float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HELPER Vector unit(Vector way) { return moved(vector(0, 0, 0), way, 1 / sqrtf(dot(way, way))); }

HELPER Vector any_way(uint64_t bits) {
    float z = 2 * unit_float((uint32_t)bits) - 1, angle = 6.2831853f * unit_float((uint32_t)(bits >> 32));
    float radius = sqrtf(1 - z * z);
    return vector(radius * cosf(angle), radius * sinf(angle), z);
}

HELPER Vector light_along(Vector from, Vector way, int count, GLOBAL const Sphere *spheres, uint64_t *state) {
    Vector filter = vector(1, 1, 1);
    for (int bounce = 0; bounce < 6; bounce++) {
        int nearest = -1;
        float distance = 1e30f;
        for (int k = 0; k < count; k++) {
            Vector to_centre = moved(spheres[k].centre, from, -1);
            float along = dot(to_centre, way);
            float inside = along * along - dot(to_centre, to_centre) + spheres[k].radius * spheres[k].radius;
            if (inside < 0) continue;
            float hit = along - sqrtf(inside);
            if (hit > 1e-3f && hit < distance) distance = hit, nearest = k;
        }
        if (nearest < 0) return tinted(filter, moved(vector(0.75f, 0.85f, 1), vector(-0.25f, -0.15f, 0), way.y));
        Sphere sphere = spheres[nearest];
        from = moved(from, way, distance);
        Vector normal = unit(moved(from, sphere.centre, -1));
        if (unit_float((uint32_t)next_bits(state)) < sphere.shine)
            way = moved(way, normal, -2 * dot(way, normal));
        else
            way = unit(moved(normal, any_way(next_bits(state)), 0.999f));
        filter = tinted(filter, sphere.colour);
    }
    return vector(0, 0, 0);
}

MAP(path_tracer, int side, int samples, int count, GLOBAL const Sphere *restrict spheres, GLOBAL float *restrict out) {
    FIND_ITEM;
    Vector sum = vector(0, 0, 0);
    for (int sample = 0; sample < samples; sample++) {
        uint64_t state = (uint64_t)i << 32 | (uint64_t)sample << 8, bits = next_bits(&state);
        float x = ((float)(i % side) + unit_float((uint32_t)bits)) / (float)side - 0.5f;
        float y = 0.5f - ((float)(i / side) + unit_float((uint32_t)(bits >> 32))) / (float)side;
        sum = moved(sum, light_along(vector(0, 0, 0), unit(vector(x, y, 1)), count, spheres, &state), 1 / (float)samples);
    }
    out[3 * i] = sum.x;
    out[3 * i + 1] = sum.y;
    out[3 * i + 2] = sum.z;
}

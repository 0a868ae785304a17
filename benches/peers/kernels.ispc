// The kernels as ISPC's users would write them: what lanes share is `uniform`, and pictures go by rows.

#define KERNEL(name, ...) export void name(uniform int begin, uniform int end, __VA_ARGS__)
#define INPUT(type) const uniform type *uniform
#define OUTPUT(type) uniform type *uniform
#define FOR_PIXELS(width)                                        \
    for (uniform int y = begin / width; y * width < end; y++) \
        foreach (x = max(begin - y * width, 0)... min(end - y * width, width))

static inline uint64 next_bits(uint64 &state) {
    state += 0x9e3779b97f4a7c15ull;
    uint64 bits = (state ^ state >> 30) * 0xbf58476d1ce4e5b9ull;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebull;
    return bits ^ bits >> 31;
}

static inline float unit_float(uint32 bits) { return (float)(int)(bits >> 8) * 0x1p-24f; }

KERNEL(stream, uniform float gain, INPUT(float) x, INPUT(float) y, OUTPUT(float) out) {
    foreach (i = begin... end) out[i] = x[i] + gain * y[i];
}

KERNEL(stencil, uniform int width, uniform int height, uniform int depth, INPUT(float) heat, OUTPUT(float) out) {
    uniform int plane = width * height;
    FOR_PIXELS(width) {
        uniform int row = y % height, z = y / height;
        int i = y * width + x;
        float centre = heat[i];
        float sum = (x > 0 ? heat[i - 1] : centre) + (x < width - 1 ? heat[i + 1] : centre);
        sum += (row > 0 ? heat[i - width] : centre) + (row < height - 1 ? heat[i + width] : centre);
        sum += (z > 0 ? heat[i - plane] : centre) + (z < depth - 1 ? heat[i + plane] : centre);
        out[i] = centre + 0.1f * (sum - 6 * centre);
    }
}

static inline float gaussian(float squared, uniform float sigma) { return exp(-squared / (2 * sigma * sigma)); }

KERNEL(bilateral, uniform int width, uniform int height, uniform int radius, uniform float sigma_space,
       uniform float sigma_colour, INPUT(uint8) rgb, OUTPUT(float) out) {
    FOR_PIXELS(width) {
        int i = y * width + x;
        float centre[3], sums[3] = {0, 0, 0}, total = 0;
        for (uniform int c = 0; c < 3; c++) centre[c] = (int)rgb[3 * i + c];
        for (uniform int dy = -radius; dy <= radius; dy++)
            for (uniform int dx = -radius; dx <= radius; dx++) {
                int at = 3 * (clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1));
                float other[3], distance = 0;
                for (uniform int c = 0; c < 3; c++) {
                    other[c] = (int)rgb[at + c];
                    distance += (other[c] - centre[c]) * (other[c] - centre[c]);
                }
                float weight = gaussian(dx * dx + dy * dy, sigma_space) * gaussian(distance, sigma_colour);
                for (uniform int c = 0; c < 3; c++) sums[c] += weight * other[c];
                total += weight;
            }
        for (uniform int c = 0; c < 3; c++) out[3 * i + c] = sums[c] / total;
    }
}

// ISPC has no erf. This is formula 26.2.17 of Abramowitz and Stegun.
static inline float normal_below(float x) {
    float t = 1 / (1 + 0.2316419f * abs(x));
    float series = t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * x * x) * series;
    return x < 0 ? tail : 1 - tail;
}

KERNEL(black_scholes, uniform float rate, uniform float volatility, INPUT(float) prices, INPUT(float) strikes,
       INPUT(float) years, OUTPUT(float) out) {
    foreach (i = begin... end) {
        float spread = volatility * sqrt(years[i]);
        float d1 = (log(prices[i] / strikes[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
        float discounted = strikes[i] * exp(-rate * years[i]);
        float call = prices[i] * normal_below(d1) - discounted * normal_below(d1 - spread);
        out[2 * i] = call;
        out[2 * i + 1] = call - prices[i] + discounted;
    }
}

KERNEL(n_body, uniform int count, INPUT(float) bodies, OUTPUT(float) out) {
    foreach (i = begin... end) {
        float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2], ax = 0, ay = 0, az = 0;
        for (uniform int j = 0; j < count; j++) {
            float dx = bodies[4 * j] - x, dy = bodies[4 * j + 1] - y, dz = bodies[4 * j + 2] - z;
            float inverse = 1 / sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = bodies[4 * j + 3] * inverse * inverse * inverse;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        out[3 * i] = ax;
        out[3 * i + 1] = ay;
        out[3 * i + 2] = az;
    }
}

KERNEL(mandelbrot, uniform int side, uniform int limit, OUTPUT(float) out) {
    FOR_PIXELS(side) {
        float cx = -2 + 3 * (float)x / side, cy = -1.5f + 3 * (float)y / side, re = 0, im = 0;
        int steps = 0;
        for (; steps < limit; steps++) {
            if (re * re + im * im > 4) break;
            float next_re = re * re - im * im + cx, next_im = 2 * re * im + cy;
            unmasked { re = next_re, im = next_im; }
        }
        out[y * side + x] = steps;
    }
}

KERNEL(monte_carlo, uniform int samples, OUTPUT(float) out) {
    foreach (i = begin... end) {
        uint64 state = (uint64)i << 32;
        int inside = 0;
        for (uniform int sample = 0; sample < samples; sample++) {
            uint64 bits = next_bits(state);
            float x = unit_float((uint32)bits), y = unit_float((uint32)(bits >> 32));
            inside += x * x + y * y < 1 ? 1 : 0;
        }
        out[i] = 4 * (float)inside / samples;
    }
}

static const uniform uint32 START[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

static const uniform uint32 ROUND[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

static inline uint32 rotated(uint32 word, uniform int bits) { return word >> bits | word << (32 - bits); }

KERNEL(sha256, uniform int times, INPUT(uint32) messages, OUTPUT(uint32) out) {
    foreach (i = begin... end) {
        uint32 digest[8];
        for (uniform int k = 0; k < 8; k++) digest[k] = messages[8 * i + k];
        for (uniform int time = 0; time < times; time++) {
            uint32 w[16], s[8];
            for (uniform int k = 0; k < 8; k++) w[k] = digest[k], w[8 + k] = 0, s[k] = START[k];
            w[8] = 0x80000000;
            w[15] = 256;
#pragma unroll
            for (uniform int step = 0; step < 64; step++) {
                if (step >= 16) {
                    uint32 far = w[(step - 15) & 15], near = w[(step - 2) & 15];
                    w[step & 15] += (rotated(far, 7) ^ rotated(far, 18) ^ far >> 3) + w[(step - 7) & 15] +
                                    (rotated(near, 17) ^ rotated(near, 19) ^ near >> 10);
                }
                uint32 a = s[0], e = s[4];
                uint32 first = s[7] + (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) + ((e & s[5]) ^ (~e & s[6])) +
                               ROUND[step] + w[step & 15];
                uint32 second =
                    (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) + ((a & s[1]) ^ (a & s[2]) ^ (s[1] & s[2]));
                s[7] = s[6], s[6] = s[5], s[5] = e, s[4] = s[3] + first;
                s[3] = s[2], s[2] = s[1], s[1] = a, s[0] = first + second;
            }
            for (uniform int k = 0; k < 8; k++) digest[k] = START[k] + s[k];
        }
        for (uniform int k = 0; k < 8; k++) out[8 * i + k] = digest[k];
    }
}

static inline double without_pole(double x, uniform double y) {
    return abs(x / y) < 1d-6 ? y * (1 - x / y / 2) : x / (exp(x / y) - 1);
}

static inline double advanced(double gate, double opening, double closing, uniform double step) {
    double rate = opening + closing;
    return gate + (1 - exp(-step * rate)) * (opening / rate - gate);
}

KERNEL(hodgkin_huxley, uniform int count, uniform double step, INPUT(double) voltages, INPUT(double) gates,
       OUTPUT(double) out) {
    foreach (i = begin... end) {
        double v = voltages[i];
        int m = i, h = count + i, n = 2 * count + i;
        out[m] = advanced(gates[m], 0.1d0 * without_pole(-(v + 40), 10), 4 * exp(-(v + 65) / 18), step);
        out[h] = advanced(gates[h], 0.07d0 * exp(-(v + 65) / 20), 1 / (exp(-(v + 35) / 10) + 1), step);
        out[n] = advanced(gates[n], 0.01d0 * without_pole(-(v + 55), 10), 0.125d0 * exp(-(v + 65) / 80), step);
    }
}

KERNEL(sparse_product, INPUT(int) starts, INPUT(int) columns, INPUT(float) values, INPUT(float) vector,
       OUTPUT(float) out) {
    foreach (i = begin... end) {
        float sum = 0;
        for (int k = starts[i]; k < starts[i + 1]; k++) sum += values[k] * vector[columns[k]];
        out[i] = sum;
    }
}

#define TILE 16

// An item is a block, and each of its phases is a loop over the threads.
KERNEL(matrix_product, uniform int side, INPUT(float) a, INPUT(float) b, OUTPUT(float) out) {
    for (uniform int block = begin; block < end; block++) {
        uniform int left = block % (side / TILE) * TILE, top = block / (side / TILE) * TILE;
        uniform float a_tile[TILE][TILE], b_tile[TILE][TILE], sums[TILE][TILE];
        foreach (y = 0 ... TILE, x = 0 ... TILE) sums[y][x] = 0;
        for (uniform int start = 0; start < side; start += TILE) {
            for (uniform int y = 0; y < TILE; y++)
                foreach (x = 0 ... TILE) {
                    a_tile[y][x] = a[(top + y) * side + start + x];
                    b_tile[y][x] = b[(start + y) * side + left + x];
                }
            for (uniform int y = 0; y < TILE; y++)
                foreach (x = 0 ... TILE) {
                    float sum = sums[y][x];
                    for (uniform int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
                    sums[y][x] = sum;
                }
        }
        for (uniform int y = 0; y < TILE; y++)
            foreach (x = 0 ... TILE) out[(top + y) * side + left + x] = sums[y][x];
    }
}

typedef float<3> Vector;

static inline Vector vector_of(float x, float y, float z) {
    Vector made = {x, y, z};
    return made;
}

static inline float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Vector unit(Vector way) { return way * (1 / sqrt(dot(way, way))); }

static inline Vector any_way(uint64 bits) {
    float z = 2 * unit_float((uint32)bits) - 1, angle = 6.2831853f * unit_float((uint32)(bits >> 32));
    float radius = sqrt(1 - z * z);
    return vector_of(radius * cos(angle), radius * sin(angle), z);
}

// A sphere is its centre, its radius, its colour and its shine.
#define VECTOR_AT(at) vector_of(spheres[at], spheres[at + 1], spheres[at + 2])

static inline Vector light_along(Vector from, Vector way, uniform int count, INPUT(float) spheres, uint64 &state) {
    Vector filter = {1, 1, 1};
    for (uniform int bounce = 0; bounce < 6; bounce++) {
        int nearest = -1;
        float distance = 1e30f;
        for (uniform int at = 0; at < 8 * count; at += 8) {
            Vector to_centre = VECTOR_AT(at) - from;
            float along = dot(to_centre, way);
            float inside = along * along - dot(to_centre, to_centre) + spheres[at + 3] * spheres[at + 3];
            if (inside >= 0) {
                float hit = along - sqrt(inside);
                if (hit > 1e-3f && hit < distance) distance = hit, nearest = at;
            }
        }
        if (nearest < 0) return filter * (vector_of(0.75f, 0.85f, 1) + vector_of(-0.25f, -0.15f, 0) * way.y);
        from = from + way * distance;
        Vector normal = unit(from - VECTOR_AT(nearest));
        if (unit_float((uint32)next_bits(state)) < spheres[nearest + 7])
            way = way + normal * (-2 * dot(way, normal));
        else
            way = unit(normal + any_way(next_bits(state)) * 0.999f);
        filter = filter * VECTOR_AT(nearest + 4);
    }
    return vector_of(0, 0, 0);
}

KERNEL(path_tracer, uniform int side, uniform int samples, uniform int count, INPUT(float) spheres, OUTPUT(float) out) {
    FOR_PIXELS(side) {
        int i = y * side + x;
        Vector sum = {0, 0, 0};
        for (uniform int sample = 0; sample < samples; sample++) {
            uint64 state = (uint64)i << 32 | (uint64)sample << 8;
            uint64 bits = next_bits(state);
            float across = (x + unit_float((uint32)bits)) / side - 0.5f;
            float up = 0.5f - (y + unit_float((uint32)(bits >> 32))) / side;
            Vector light = light_along(vector_of(0, 0, 0), unit(vector_of(across, up, 1)), count, spheres, state);
            sum = sum + light * (1.0f / samples);
        }
        out[3 * i] = sum.x;
        out[3 * i + 1] = sum.y;
        out[3 * i + 2] = sum.z;
    }
}

// All that cannot run is reported at once.
#include <cstdio>
#include <vector>
#include "vendor/noise.h"

float declared_only(float x);
float gain = 2;
const float WEIGHTS[2] = {1, 2};

float load() { return fopen("gain", "r") != nullptr; }
float shade(float x) { return x * load(); }
float checked(float x) { if (x < 0) throw x; return x; }
float weighted(int i) { return gain * WEIGHTS[i] * WEIGHTS[0]; }
struct Samples { std::vector<float> all; };

#define READER(name, source) struct name { int read() { return source; } };
READER(Constant, 1)
READER(Keyboard, getchar())

__global__ void sample(float *out) {
    *out = shade(*out) + checked(*out) + weighted(*out) + declared_only(*out) + noise() + Constant().read();
    Samples samples;
}

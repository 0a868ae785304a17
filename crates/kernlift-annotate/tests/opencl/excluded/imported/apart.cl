inline float same(float x) { return x; }

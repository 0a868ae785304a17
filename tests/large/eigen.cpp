// A little of Eigen, through its SSE2 code and its assembly. `tests/large` has its decompositions.
// needs: libeigen3-dev
#include <eigen3/Eigen/Core>

#include "../cases/digest.h"

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    Eigen::Matrix4f single;
    Eigen::VectorXd doubles(2 + i % 7);
    for (int k = 0; k < 16; k++) single(k) = doubles(k % doubles.size()) = int16_t(in[(i + k) % 256]) / 1000.0;
    mix_float(out + i, (single * single.col(0)).minCoeff());
    mix_float(out + i, doubles.normalized().maxCoeff());
}

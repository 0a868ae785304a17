// The parts of Eigen's geometry that call the math library. Adding 4 keeps the results away from zero.
// words: 6
// ulps: 4
// needs: libeigen3-dev
#include <eigen3/Eigen/Geometry>

#include "../cases/digest.h"

using namespace Eigen;

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    Vector3d axis = Vector3d(1 + in[i] % 7, 1 + i % 5, -2).normalized();
    Quaterniond turn(AngleAxisd(0.2 + i / 300.0, axis)), halfway = Quaterniond::Identity().slerp(0.4, turn);
    Matrix<double, 6, 1> results;
    results << halfway * Vector3d::UnitX(), AngleAxisd(halfway).angle(), turn.angularDistance(halfway), Rotation2Dd(i).matrix()(1, 0);
    results.array() += 4;
    memcpy(out + 6 * i, results.data(), sizeof results);
}

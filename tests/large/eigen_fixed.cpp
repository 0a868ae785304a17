// Eigen's matrices of fixed size and its geometry, through its SSE2 code.
// words: 4
// needs: libeigen3-dev
#include <eigen3/Eigen/Dense>

#include "../cases/digest.h"

using namespace Eigen;

template <class Matrix> static void mix_all(uint64_t *digest, const Matrix &matrix) {
    auto value = matrix.eval();
    for (auto element : value.reshaped()) mix_float(digest, element);
}

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    out += 4 * i;
    Matrix4d m = Matrix4d::NullaryExpr([&](Index k) { return int16_t(in[(i + k) % 256]) / 1024.0; });
    Matrix4f single = m.cast<float>();
    mix_all(out, m.inverse() * m.transpose()), mix_all(out, single.inverse()), mix_float(out, single.determinant());

    Matrix3d corner = m.topLeftCorner<3, 3>();
    Vector3d v = m.col(3).head<3>();
    mix_all(out + 1, corner.partialPivLu().solve(v)), mix_all(out + 1, (corner * corner.transpose()).llt().solve(v));
    mix_all(out + 2, corner.jacobiSvd(ComputeFullU).matrixU());

    Quaterniond rotation = Quaterniond(m.col(0)).normalized() * Quaterniond(m.col(1)).inverse();
    Affine3d transform = Translation3d(v) * rotation.normalized() * Scaling(2.0);
    mix_all(out + 3, transform.inverse() * v.cross(corner.col(0)));
}

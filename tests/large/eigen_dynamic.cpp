// Eigen's matrices whose size is chosen at run time, and its decompositions.
// words: 5
// needs: libeigen3-dev
#include <eigen3/Eigen/Dense>

#include "../cases/digest.h"

using namespace Eigen;

static void mix_all(uint64_t *digest, const MatrixXd &matrix) {
    for (double element : matrix.reshaped()) mix_float(digest, element);
}

extern "C" void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    out += 5 * i;
    Index size = i % 64 == 0 ? 9 : 2 + i % 3;
    MatrixXd m = MatrixXd::NullaryExpr(size, size, [&](Index k) { return int16_t(in[(i + k) % 256]) / 1024.0; });
    VectorXd v = VectorXd::LinSpaced(size, 1, 2);
    MatrixXd square = m * m.transpose();
    mix_all(out, square * v);
    mix_all(out + 1, m.partialPivLu().solve(v));
    mix_all(out + 2, m.householderQr().solve(v));
    mix_all(out + 3, JacobiSVD<MatrixXd, NoQRPreconditioner>(m, ComputeThinU).matrixU());
    mix_all(out + 4, SelfAdjointEigenSolver<MatrixXd>(square, EigenvaluesOnly).eigenvalues());
}

// Decompositions of dynamic matrices, products through matrixmultiply, and fixed-size geometry.
// words: 7
use main_crates::nalgebra::*;
use main_crates::{Input, floats};

main_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 7] {
    let size = 3 + input.below(5);
    let matrix = DMatrix::from_fn(size, size, |_, _| input.between(-1.0, 1.0));
    let vector = DVector::from_fn(size, |_, _| input.between(-1.0, 1.0));
    // Such small whole numbers have one product, whether or not the host's kernel fuses its operations.
    let whole = matrix.map(|x| (8.0 * x).round() + 9.0);
    let positive = &whole * whole.transpose() + DMatrix::identity(size, size);
    let fixed = Matrix4::from_fn(|_, _| input.between(-1.0, 1.0) as f32);
    let pose = Isometry3::from_parts(
        Translation3::from(fixed.column(0).xyz()),
        UnitQuaternion::from_quaternion(Quaternion::from(fixed.column(1).into_owned())),
    );
    [
        floats(&matrix.clone().lu().solve(&vector).unwrap()),
        floats(&matrix.clone().qr().q()),
        floats(&positive.clone().cholesky().unwrap().solve(&vector)),
        floats(&positive.symmetric_eigen().eigenvalues),
        floats(&[matrix.determinant(), matrix.norm(), vector.variance()]),
        floats(&(fixed.try_inverse().unwrap() * pose.to_homogeneous())),
        floats(&(pose.inverse() * Point3::new(1.0, 2.0, 3.0)).coords),
    ]
}

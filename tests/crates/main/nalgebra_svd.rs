// The singular values of a dynamic matrix, whose rotations call the host's `hypot`.
// words: 3
// ulps: 64
use main_crates::Input;
use main_crates::nalgebra::DMatrix;

main_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 3] {
    let rows = 3 + input.below(4);
    let matrix =
        DMatrix::from_fn(rows, 3, |row, column| input.between(-1.0, 1.0) + if row == column { 4.0 } else { 0.0 });
    let values = matrix.svd(true, true).singular_values;
    [0, 1, 2].map(|at| values[at].to_bits())
}

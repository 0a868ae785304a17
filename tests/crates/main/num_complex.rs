// The roots of a polynomial by Durand and Kerner's method, powers, and text both ways.
// words: 4
use main_crates::num_complex::{Complex, Complex32, Complex64};
use main_crates::{Input, digest, floats};

main_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 4] {
    let coefficients = [(); 4].map(|()| Complex64::new(input.between(-2.0, 2.0), input.between(-2.0, 2.0)));
    let mut roots = [0, 1, 2, 3].map(|power| Complex::new(0.4, 0.9).powi(power));
    for at in (0..4).cycle().take(80) {
        let root = roots[at];
        let value = coefficients.iter().fold(Complex64::ONE, |sum, term| sum * root + term);
        roots[at] -=
            value / (0..4).filter(|&other| other != at).map(|other| root - roots[other]).product::<Complex64>();
    }
    let single = Complex32::new(roots[0].re as f32, roots[1].im as f32).inv().conj().powi(-3);
    let whole = Complex::new(input.below(999) as i64, -7) % Complex::new(5, input.below(9) as i64);
    let parsed: Complex<i64> = whole.to_string().parse().unwrap();
    [
        floats(roots.iter().flat_map(|root| [&root.re, &root.im])),
        floats(&[single.re, single.im, single.norm_sqr()]),
        digest(whole),
        digest(parsed),
    ]
}

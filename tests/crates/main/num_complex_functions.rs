// Functions of complex numbers, which call the host's libm, at arguments where no part cancels.
// words: 16
// ulps: 16
use main_crates::Input;
use main_crates::num_complex::Complex64;

main_crates::kernel!(run);

fn run(input: &mut Input) -> Vec<u64> {
    let z = Complex64::new(input.between(1.1, 1.4), input.between(0.7, 1.0));
    let results = [z.exp(), z.ln(), z.sqrt(), z.cbrt(), z.sin(), z.cosh(), z.powf(1.3), z.asinh()];
    results.iter().flat_map(|z| [z.re.to_bits(), z.im.to_bits()]).collect()
}

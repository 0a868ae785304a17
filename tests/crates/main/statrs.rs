// Densities, distribution functions, quantiles, special functions and statistics. They call the host's libm.
// words: 16
// ulps: 256
use main_crates::Input;
use main_crates::statrs::distribution::*;
use main_crates::statrs::function::{beta, erf, gamma};
use main_crates::statrs::statistics::{Data, OrderStatistics, Statistics};

main_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 16] {
    let [x, shape, p] = [input.between(0.5, 3.0), input.between(2.5, 6.0), input.between(0.2, 0.8)];
    let sample: Vec<_> = (0..21).map(|_| input.between(1.0, 9.0)).collect();
    let normal = Normal::new(5.0, shape).unwrap();
    [
        normal.pdf(x),
        normal.cdf(x),
        normal.inverse_cdf(p / 2.0 + 0.5),
        Gamma::new(shape, 1.5).unwrap().cdf(x),
        Beta::new(shape, x).unwrap().pdf(p),
        StudentsT::new(0.0, 1.0, shape).unwrap().cdf(x),
        ChiSquared::new(shape).unwrap().sf(x),
        Binomial::new(p, 12).unwrap().pmf(input.below(13) as u64),
        Poisson::new(shape).unwrap().cdf(3),
        Categorical::new(&sample).unwrap().cdf(7),
        gamma::gamma(shape),
        gamma::digamma(shape),
        beta::beta_reg(shape, x, p),
        erf::erf_inv(p),
        sample.iter().std_dev(),
        Data::new(sample).quantile(p),
    ]
    .map(f64::to_bits)
}

// A sample of each of many distributions. They call the host's libm.
// words: 20
// ulps: 64
use main_crates::Input;
use main_crates::rand::prelude::*;
use main_crates::rand_chacha::ChaCha8Rng;
use main_crates::rand_distr::*;

main_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 20] {
    let (random, shape) = (&mut ChaCha8Rng::seed_from_u64(input.word()), input.between(0.5, 4.0));
    let samples: [f64; 20] = [
        random.sample(Normal::new(20.0, shape).unwrap()),
        random.sample(LogNormal::new(0.0, 0.5).unwrap()),
        random.sample(Exp::new(shape).unwrap()),
        random.sample(Gamma::new(shape, 2.0).unwrap()),
        random.sample(Beta::new(shape, 2.0).unwrap()),
        random.sample(ChiSquared::new(shape).unwrap()),
        random.sample(StudentT::new(shape).unwrap()),
        random.sample(Cauchy::new(0.0, shape).unwrap()),
        random.sample(Weibull::new(1.0, shape).unwrap()),
        random.sample(Pareto::new(1.0, shape).unwrap()),
        random.sample(Gumbel::new(20.0, shape).unwrap()),
        random.sample(InverseGaussian::new(1.0, shape).unwrap()),
        random.sample(Triangular::new(0.0, 5.0, shape).unwrap()),
        random.sample(Poisson::new(shape * 9.0).unwrap()),
        random.sample(Zipf::new(100.0, shape).unwrap()),
        random.sample::<[f64; 3], _>(UnitSphere)[0],
        random.sample(Binomial::new(400, shape / 5.0).unwrap()) as f64,
        random.sample(Geometric::new(shape / 50.0).unwrap()) as f64,
        random.sample(Hypergeometric::new(500, 200, 60).unwrap()) as f64,
        random.sample(weighted::WeightedAliasIndex::new(vec![1.0, shape, 2.0]).unwrap()) as f64,
    ];
    samples.map(f64::to_bits)
}

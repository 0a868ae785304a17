// Perlin, simplex, cellular and fractal noise, with seeded tables.
// words: 1
use more_crates::noise::{Fbm, MultiFractal, NoiseFn, OpenSimplex, Perlin, Turbulence, Worley};
use more_crates::{Input, floats};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 1] {
    let (seed, point) = (input.below(999) as u32, [(); 3].map(|()| input.between(-9.0, 9.0)));
    let fractal = Fbm::<Perlin>::new(seed).set_octaves(3);
    let sources: [&dyn NoiseFn<f64, 3>; 3] =
        [&OpenSimplex::new(seed), &Worley::new(seed), &Turbulence::<_, Perlin>::new(&fractal)];
    [floats(&sources.map(|source| source.get(point)))]
}

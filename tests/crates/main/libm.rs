// The crate's own routines, some of which are x86 assembly, or choose one when they first run.
// words: 3
use main_crates::libm::*;
use main_crates::{Input, floats};

main_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 3] {
    let [x, unit, huge] = [input.between(0.1, 30.0), input.between(-1.0, 1.0), input.between(-1e22, 1e22)];
    let (y, v) = (x as f32, unit as f32);
    [
        floats(&[
            sin(huge),
            cos(x),
            tan(x),
            exp(x),
            log(x),
            pow(x, unit),
            atan2(unit, x),
            asin(unit),
            sinh(x),
            cbrt(x),
        ]),
        floats(&[
            sqrt(x),
            fma(x, unit, -x),
            erf(unit),
            lgamma(-x),
            tgamma(x),
            jn(3, x),
            y0(x),
            fmod(huge, x),
            hypot(x, unit),
            rint(x),
        ]),
        floats(&[
            sinf(huge as f32),
            expf(y),
            log2f(y),
            powf(y, v),
            acosf(v),
            tanhf(v),
            sqrtf(y),
            fmaf(y, v, -y),
            roundf(y),
            erfcf(v),
        ]),
    ]
}

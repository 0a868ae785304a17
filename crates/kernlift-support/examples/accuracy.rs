//! Prints the table of errors in `docs/math.md`. Arguments name the functions to measure; the default is all.

#[path = "../tests/accuracy/functions.rs"]
mod functions;
#[path = "../tests/accuracy/measure.rs"]
mod measure;
#[path = "../tests/accuracy/samples.rs"]
mod samples;

use std::process::ExitCode;

use measure::{Meter, Worst};
use rayon::prelude::*;
use samples::Precision;

const SAMPLES: u64 = 4_000_000;

/// The unary functions that compute in `f32`, and so have the least accuracy to spare.
const SWEPT: [&str; 14] =
    ["exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "tanh", "erf"];

/// Tries every `f32` with a magnitude from 2⁻¹⁴ to 2²⁰.
fn sweep(meter: &Meter) -> Worst {
    let magnitudes = (2f32.powi(-14).to_bits()..2f32.powi(20).to_bits()).into_par_iter();
    let errors =
        magnitudes.map(|bits| f64::from(f32::from_bits(bits))).map(|x| meter.at(x, 0.0).max(meter.at(-x, 0.0)));
    errors.reduce(Worst::default, Worst::max)
}

fn main() -> ExitCode {
    let names: Vec<_> = std::env::args().skip(1).collect();
    let functions = functions::all();
    if let Some(name) = names.iter().find(|&name| functions.iter().all(|function| function.name != name)) {
        eprintln!("no function is named `{name}`");
        return ExitCode::from(2);
    }

    let mut status = ExitCode::SUCCESS;
    println!("| Function | `f32` | `f64` | Bound |\n|---|--:|--:|--:|");
    for function in
        functions.iter().filter(|function| names.is_empty() || names.iter().any(|name| name == function.name))
    {
        let meters = [Precision::Single, Precision::Double].map(|precision| Meter::new(function, precision));
        let mut worst = meters.each_ref().map(|meter| meter.sample(SAMPLES));
        if SWEPT.contains(&function.name) {
            worst[0] = worst[0].max(sweep(&meters[0]));
        }
        let [single, double] = function.bounds;
        let bound = if single == double { single.to_string() } else { format!("{single}, {double}") };
        println!("| `{}` | {:.2} | {:.2} | {bound} |", function.name, worst[0].ulps, worst[1].ulps);
        for (worst, bound) in worst.iter().zip(function.bounds).filter(|(worst, bound)| worst.ulps > *bound) {
            eprintln!("{}{:?} is off by more than {bound} ulps", function.name, worst.arguments);
            status = ExitCode::FAILURE;
        }
    }
    status
}

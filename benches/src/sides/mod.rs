//! The ways to run a workload, and a contest between them.

pub mod library;
pub mod lifted;
pub mod opencl;
pub mod rayon;

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::workloads::Workload;

/// After a turn, an OpenCL runtime's threads spin for a while.
const PAUSE: Duration = Duration::from_millis(20);
/// A side that takes this many times as long as the quickest sits out the later rounds.
const HOPELESS: f64 = 3.0;
const ROUNDS: usize = 15;

/// Runs a workload once, and returns the time that took.
pub type Side<'a> = Box<dyn Fn(&Workload) -> Result<Duration> + 'a>;

pub fn by_the_clock<'a>(run: impl Fn(&Workload) -> Result<()> + 'a) -> Side<'a> {
    Box::new(move |workload| {
        let start = Instant::now();
        run(workload).map(|()| start.elapsed())
    })
}

/// Each side's best time, in milliseconds. They take turns, so that all meet the same noise.
pub fn best_times(sides: &[Side], workload: &Workload) -> Result<Vec<f64>> {
    let mut times = vec![f64::INFINITY; sides.len()];
    for round in 0..ROUNDS {
        let quickest = times.iter().copied().fold(f64::INFINITY, f64::min);
        for (side, best) in sides.iter().zip(&mut times) {
            if round == 0 || *best < HOPELESS * quickest {
                thread::sleep(PAUSE);
                // The first run wakes the threads and raises the clock.
                *best = best.min(side(workload)?.min(side(workload)?).as_secs_f64() * 1e3);
            }
        }
    }
    Ok(times)
}

pub fn output_of(side: &Side, workload: &mut Workload) -> Result<Vec<f64>> {
    side(workload)?;
    Ok(workload.take_output()?)
}

/// How far each side's output is from `expected`, relative to the norm. One that is too far is an error.
pub fn errors(sides: &[Side], workload: &mut Workload, expected: &[f64]) -> Result<Vec<f64>> {
    let norm = expected.iter().map(|value| value * value).sum::<f64>().sqrt();
    ensure!(norm.is_finite(), "the reference has a result that is not finite");
    let error = |side| {
        let squares =
            output_of(side, workload)?.into_iter().zip(expected).map(|(given, right)| (given - right).powi(2));
        let error = squares.sum::<f64>().sqrt() / norm;
        ensure!(error <= workload.tolerance, "its results are off by {error:e}");
        Ok(error)
    };
    (1..).zip(sides.iter().map(error)).map(|(at, error)| error.with_context(|| format!("side {at}"))).collect()
}

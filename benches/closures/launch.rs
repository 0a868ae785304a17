//! Times launches that do next to nothing.

use std::time::Instant;

/// A round is short, so that most run without being interrupted.
const LAUNCHES: u32 = 100;
const ROUNDS: usize = 1001;

fn time(name: &str, launch: impl Fn() -> kernlift::Result<()>) -> kernlift::Result<()> {
    let round = |_| {
        let start = Instant::now();
        (0..LAUNCHES).try_for_each(|_| launch()).map(|()| start.elapsed() / LAUNCHES)
    };
    let mut times = (0..ROUNDS).map(round).collect::<kernlift::Result<Vec<_>>>()?;
    times.sort();
    println!("| {name} | {:.2} |", times[ROUNDS / 2].as_secs_f64() * 1e6);
    Ok(())
}

fn main() -> kernlift::Result<()> {
    let device = kernlift::Device::open("cpu")?;
    let input = device.upload(&[1.0f32; 64])?;
    println!("| Launch on cpu, waited for | µs |\n|---|--:|");
    time("`for_each` of one item, with an empty closure", || device.for_each(0..1, |_| ()).and_then(|()| device.wait()))?;
    time("`map` of 64 floats, then `to_vec`", || device.map(&input, |x| x + 1.0)?.to_vec().map(drop))
}

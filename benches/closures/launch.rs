//! Times launches that do next to nothing, and ones that only move memory, on `cpu` and on an NVIDIA GPU.

use std::time::Instant;

use kernlift::{Device, Result};

/// A round is short, so that most run without being interrupted.
const LAUNCHES: u32 = 100;
const LARGE: usize = 1 << 26;

/// The median, in microseconds.
fn time(rounds: usize, mut round: impl FnMut() -> Result<()>) -> Result<f64> {
    let timed = |_| {
        let start = Instant::now();
        round().map(|()| start.elapsed())
    };
    let mut times = (0..rounds).map(timed).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[rounds / 2].as_secs_f64() * 1e6)
}

fn small(name: &str, device: &Device, launch: impl Fn() -> Result<()>) -> Result<()> {
    let all = time(101, || (0..LAUNCHES).try_for_each(|_| launch()).and_then(|()| device.wait()))?;
    println!("| {name} | {:.2} |", all / f64::from(LAUNCHES));
    Ok(())
}

fn large(name: &str, device: &Device, mut launch: impl FnMut() -> Result<()>) -> Result<()> {
    println!("| {name} | {:.0} |", time(21, || launch().and_then(|()| device.wait()))?);
    Ok(())
}

fn run(device: &Device) -> Result<()> {
    println!("\n| Launch on {} | µs |\n|---|--:|", device.info().description);
    let empty = || device.for_each(0..1, |_| ());
    small("`for_each` of one item, with an empty closure", device, || empty().and_then(|()| device.wait()))?;
    let input = device.upload(&[1.0f32; 64])?;
    let map = || device.map(&input, |x| x + 1.0);
    small("`map` of 64 floats, then `to_vec`", device, || map()?.to_vec().map(drop))?;
    small("`map` of 64 floats, queued", device, || map().map(drop))?;

    let input = device.map(0..LARGE, |i| (i % 1000) as f32)?;
    let mut output = device.zeroed::<f32>(LARGE)?;
    large("256 MiB: the driver's own copy", device, || output.copy_from(&input))?;
    large("256 MiB: `for_each` from one buffer to another", device, || {
        device.for_each((&mut output, &input), |(to, from)| *to = from + 1.0)
    })?;
    assert_eq!(output[LARGE - 1], input[LARGE - 1] + 1.0);
    large("256 MiB: `map` to a new buffer", device, || device.map(&input, |x| x + 1.0).map(drop))?;
    large("256 MiB: `reduce`", device, || device.reduce(&input, 0.0, f32::max).map(|most| assert_eq!(most, 999.0)))?;
    large("256 MiB: `scan`", device, || device.scan(&input, 0.0, f32::max).map(drop))
}

fn main() -> Result<()> {
    let is_timed = |name: &String| name == "cpu" || name.starts_with("cuda");
    Device::list().into_iter().map(|info| info.name).filter(is_timed).try_for_each(|name| run(&Device::open(&name)?))
}

//! Times the bilateral filter on each real device against the same Rust under rayon.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use bilateral_filter::{Pixel, smooth};
use kernlift::{Arg, Bundle, Device};
use rayon::prelude::*;

const RADIUS: i16 = 5;
const SIGMA_SPACE: f32 = 3.0;
const SIGMA_COLOUR: f32 = 40.0;
const ROUNDS: usize = 15;

pub fn run(bundle: &Path, photograph: &Path) -> anyhow::Result<()> {
    let bundle = Bundle::from_bytes(&std::fs::read(bundle).context("cannot read the bundle")?)?;
    let photograph = image::open(photograph).context("cannot read the photograph")?.to_rgb8();
    let (picture, width) = (photograph.as_chunks().0, photograph.width() as usize);
    println!(
        "Bilateral filter, {width}x{} RGB, radius {RADIUS}, {} threads, best of {ROUNDS} rounds\n",
        photograph.height(),
        rayon::current_num_threads()
    );
    println!("| Device | Type | rayon, ms | kernlift, ms | Speed-up | Largest difference, of 255 |");
    println!("|---|---|--:|--:|--:|--:|");
    for info in Device::list().into_iter().filter(|info| info.name != "ptx-sim" && !info.name.starts_with("opencl")) {
        let case = Case { device: Device::open(&info.name)?, bundle: &bundle, picture, width };
        case.compare("f32", [SIGMA_SPACE.into(), SIGMA_COLOUR.into()], |i| {
            smooth(i, picture, width, RADIUS, SIGMA_SPACE, SIGMA_COLOUR)
        })?;
        let [space, colour] = [SIGMA_SPACE, SIGMA_COLOUR].map(f64::from);
        case.compare("f64", [space.into(), colour.into()], |i| smooth(i, picture, width, RADIUS, space, colour))?;
    }
    Ok(())
}

struct Case<'a> {
    device: Device,
    bundle: &'a Bundle,
    picture: &'a [Pixel],
    width: usize,
}

impl Case<'_> {
    /// The two sides take turns, so that both meet the same noise.
    fn compare(
        &self,
        float: &str,
        [space, colour]: [Arg; 2],
        native: impl Fn(usize) -> Pixel + Sync,
    ) -> anyhow::Result<()> {
        let Self { device, bundle, picture, width } = self;
        // SAFETY: the bundle holds the safe Rust of `bilateral-filter`.
        let kernel = unsafe { device.load(bundle) }?.kernel(&format!("smooth_{float}"))?;
        let (pixels, out) = (device.upload(picture)?, device.zeroed::<Pixel>(picture.len())?);
        let args = [(&pixels).into(), (*width).into(), RADIUS.into(), space, colour, (&out).into()];
        let mut expected = vec![Pixel::default(); picture.len()];
        let (mut theirs, mut ours) = (Duration::MAX, Duration::MAX);
        for _ in 0..ROUNDS {
            let start = Instant::now();
            expected.par_iter_mut().enumerate().for_each(|(i, pixel)| *pixel = native(i));
            theirs = theirs.min(start.elapsed());
            let start = Instant::now();
            // SAFETY: each item writes only its own pixel.
            unsafe { kernel.launch_map(picture.len() as u64, &args) }?;
            ours = ours.min(start.elapsed());
        }
        let levels = out.to_vec()?.into_flattened().into_iter().zip(expected.into_flattened());
        let difference = levels.map(|(ours, theirs)| ours.abs_diff(theirs)).max().unwrap_or(0);
        let [theirs, ours] = [theirs, ours].map(|time| time.as_secs_f64() * 1e3);
        let info = device.info();
        println!(
            "| {} ({}) | {float} | {theirs:.1} | {ours:.2} | {:.2} | {difference} |",
            info.name,
            info.target,
            theirs / ours
        );
        ensure!(difference <= 1, "the results differ by {difference} levels");
        Ok(())
    }
}

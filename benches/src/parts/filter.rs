//! The example's bilateral filter, on each real device, against the same Rust under rayon.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bilateral_filter::{Pixel, smooth};
use kernlift::{Arg, Device, Module};
use rayon::prelude::*;

use crate::builds::{Builds, source};
use crate::report::{Kind, Table};
use crate::sides::lifted;

const RADIUS: i16 = 5;
const SIGMA_SPACE: f32 = 3.0;
const SIGMA_COLOUR: f32 = 40.0;
const ROUNDS: usize = 15;

/// The bundle and the photograph.
pub fn files(builds: &Builds) -> Result<[PathBuf; 2]> {
    let flags = ["--map", "smooth_f32", "--map", "smooth_f64", "--target", "cpu,sm_75,sm_90"];
    let bundle = builds.make("filter.klb", || builds.kernlift(&source("../examples/bilateral/filter"), &flags));
    if !builds.is_packed() {
        fs::copy(kernlift_test_tools::photograph(), builds.path("photograph.png"))?;
    }
    Ok([bundle, builds.path("photograph.png")])
}

pub fn run(builds: &Builds) -> Result<Vec<Table>> {
    let [bundle, photograph] = files(builds)?;
    let photograph = image::open(photograph).context("cannot read the photograph")?.to_rgb8();
    let (picture, width) = (photograph.as_chunks().0, photograph.width() as usize);
    let columns = [("rayon, ms", Kind::Measure), ("kernlift, ms", Kind::Measure), ("Speed-up", Kind::Ratio)];
    let mut table = Table::new("Bilateral filter in Rust", columns);
    for device in [Some(Device::open("cpu")?), Device::open("cuda").ok()].into_iter().flatten() {
        let (name, case) =
            (device.info().target, Case { module: lifted::load(&device, &bundle)?, device, picture, width });
        let (space, colour) = (SIGMA_SPACE, SIGMA_COLOUR);
        let native = |i| smooth(i, picture, width, RADIUS, space, colour);
        table.add(&format!("f32 on {name}"), case.compare("smooth_f32", [space.into(), colour.into()], native)?);
        let [space, colour] = [space, colour].map(f64::from);
        let native = |i| smooth(i, picture, width, RADIUS, space, colour);
        table.add(&format!("f64 on {name}"), case.compare("smooth_f64", [space.into(), colour.into()], native)?);
    }
    Ok(vec![table])
}

struct Case<'a> {
    device: Device,
    module: Module,
    picture: &'a [Pixel],
    width: usize,
}

impl Case<'_> {
    /// The two sides take turns, so that both meet the same noise.
    fn compare(
        &self,
        entry: &str,
        [space, colour]: [Arg; 2],
        native: impl Fn(usize) -> Pixel + Sync,
    ) -> Result<[f64; 3]> {
        let Self { device, module, picture, width } = self;
        let (kernel, pixels, out) =
            (module.kernel(entry)?, device.upload(picture)?, device.zeroed::<Pixel>(picture.len())?);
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
        ensure!(difference <= 1, "the results differ by {difference} levels");
        let [theirs, ours] = [theirs, ours].map(|time| time.as_secs_f64() * 1e3);
        Ok([theirs, ours, theirs / ours])
    }
}

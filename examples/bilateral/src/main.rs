//! Lifts the crate in `filter/`, runs it on a device, and checks the result against the same code run natively.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use bilateral_filter::{Pixel, smooth};
use clap::Parser;
use image::RgbImage;
use kernlift::Device;
use kernlift_compiler::{EntryRequest, Options, Program, Sources};

const SIGMA_SPACE: f32 = 3.0;
const SIGMA_COLOUR: f32 = 40.0;

/// Smooths a PNG and keeps its edges.
#[derive(Parser)]
struct Arguments {
    input: PathBuf,
    output: PathBuf,
    /// cpu, ptx-sim or cuda
    #[arg(long, default_value = "cpu")]
    device: String,
    /// How many pixels to look each way
    #[arg(long, default_value_t = 5, value_parser = 0..=100)]
    radius: i64,
    /// Compute in f64 rather than f32
    #[arg(long)]
    f64: bool,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let input =
        image::open(&arguments.input).with_context(|| format!("cannot read {}", arguments.input.display()))?.to_rgb8();
    let (picture, width, radius): (&[Pixel], _, _) =
        (input.as_chunks().0, input.width() as usize, arguments.radius as i16);
    let entry = if arguments.f64 { "smooth_f64" } else { "smooth_f32" };

    let mut sources = Sources::default();
    sources.paths.push(concat!(env!("CARGO_MANIFEST_DIR"), "/filter").into());
    let program = Program::lift(&sources, &[EntryRequest::Map(entry.into())], &Options::default())?;
    let device = Device::open(&arguments.device)?;
    let bundle = program.bundle(&[device.info().target])?;

    let (pixels, out) = (device.upload(picture)?, device.zeroed::<Pixel>(picture.len())?);
    let [space, colour] =
        [SIGMA_SPACE, SIGMA_COLOUR].map(|sigma| if arguments.f64 { f64::from(sigma).into() } else { sigma.into() });
    let args = [(&pixels).into(), width.into(), radius.into(), space, colour, (&out).into()];
    // SAFETY: the code is safe Rust, and each item writes only its own pixel.
    let time = unsafe { device.load(&bundle)?.kernel(entry)?.launch_map(picture.len() as u64, &args)? };
    let result = out.to_vec()?.into_flattened();

    let native = (0..picture.len()).flat_map(|i| match arguments.f64 {
        true => smooth::<f64>(i, picture, width, radius, SIGMA_SPACE.into(), SIGMA_COLOUR.into()),
        false => smooth(i, picture, width, radius, SIGMA_SPACE, SIGMA_COLOUR),
    });
    let difference = native.zip(&result).map(|(native, &lifted)| native.abs_diff(lifted)).max().unwrap_or(0);
    ensure!(difference <= 1, "the result differs from the native one by {difference} levels");

    let output = RgbImage::from_raw(input.width(), input.height(), result).expect("a pixel for each pixel");
    output.save(&arguments.output).with_context(|| format!("cannot write {}", arguments.output.display()))?;
    println!(
        "{}: {width}x{} pixels in {time:.1?} on {}; largest difference from native Rust: {difference} of 255",
        arguments.output.display(),
        input.height(),
        device.info().name,
    );
    Ok(())
}

//! Smooths a picture and keeps its edges. The filter is in one other crate and its weight function in a second, and
//! neither knows of kernlift.
//!
//!     cargo kernlift run --release --example bilateral [INPUT.png [OUTPUT.png [RADIUS]]]

use std::error::Error;
use std::fs::{self, File};
use std::io::Cursor;
use std::process::ExitCode;
use std::time::Instant;

use bilateral_filter::{Pixel, smooth};
use kernlift::Device;

const BUILT_IN: &[u8] = include_bytes!("noisy.png");
const SIGMA_SPACE: f32 = 3.0;
const SIGMA_COLOUR: f32 = 40.0;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let mut args = std::env::args_os().skip(1);
    let (picture, width) = match args.next() {
        Some(path) => {
            let read = || decode(&fs::read(&path)?);
            read().map_err(|error| format!("cannot read {}: {error}", path.display()))?
        }
        None => decode(BUILT_IN)?,
    };
    let output = args.next().unwrap_or("bilateral.png".into());
    let radius = args.next().map_or(Ok(5), |text| text.to_string_lossy().parse::<u8>());
    let radius = i16::from(radius.map_err(|_| "the radius must be 0 to 255")?);

    let device = Device::default()?;
    let pixels = device.upload(&picture)?;
    let start = Instant::now();
    let smoothed = device.map(0..pixels.len(), |i| smooth(i, &pixels, width, radius, SIGMA_SPACE, SIGMA_COLOUR))?;
    let (levels, time) = (smoothed.to_vec()?.into_flattened(), start.elapsed());

    // The host's `exp` may differ from kernlift's in the last place.
    let native = (0..picture.len()).flat_map(|i| smooth(i, &picture, width, radius, SIGMA_SPACE, SIGMA_COLOUR));
    let difference = native.zip(&levels).map(|(native, &lifted)| native.abs_diff(lifted)).max().unwrap_or(0);
    if difference > 1 {
        return Err(format!("the result differs from the native one by {difference} levels").into());
    }
    let (name, height) = (output.display(), picture.len() / width);
    let write = || encode(File::create(&output)?, &levels, width, height);
    write().map_err(|error| format!("cannot write {name}: {error}"))?;
    println!(
        "{name}: {width}x{height} pixels in {time:.1?} on {}; largest difference from native Rust: {difference} of 255",
        device.info().name
    );
    Ok(())
}

/// The pixels and the width.
fn decode(bytes: &[u8]) -> Result<(Vec<Pixel>, usize)> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let mut samples = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut samples)?;
    let pixel = |samples: &[u8]| if let [r, g, b, ..] = *samples { [r, g, b] } else { [samples[0]; 3] };
    Ok((samples[..frame.buffer_size()].chunks(frame.color_type.samples()).map(pixel).collect(), frame.width as usize))
}

fn encode(file: File, levels: &[u8], width: usize, height: usize) -> Result<()> {
    let mut encoder = png::Encoder::new(file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(levels)?;
    Ok(writer.finish()?)
}

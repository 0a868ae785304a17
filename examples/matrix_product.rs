//! Multiplies two matrices a tile at a time, through each block's shared memory.
//!
//!     cargo kernlift run --release --example matrix_product [SIZE]

use std::process::ExitCode;
use std::time::Instant;

use kernlift::{Buffer, Device, shared};

const TILE: usize = 16;

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Of two square matrices, whose rows are `size` long.
fn product(device: &Device, a: &Buffer<f32>, b: &Buffer<f32>, size: usize) -> kernlift::Result<Buffer<f32>> {
    let at = |matrix: &[f32], row, column| if row < size && column < size { matrix[row * size + column] } else { 0.0 };
    let tiles = (shared(TILE * TILE, 0.0), shared(TILE * TILE, 0.0));
    device.map_blocks([size, size], [TILE, TILE], tiles, |block, (mut tile_a, mut tile_b)| {
        let mut sums = block.phase(|_| 0.0);
        for start in (0..size).step_by(TILE) {
            block.fill(&mut tile_a, |thread, _| at(a, thread.position()[1], start + thread.local()[0]));
            block.fill(&mut tile_b, |thread, _| at(b, start + thread.local()[1], thread.position()[0]));
            sums = block.phase(|thread| {
                let [x, y] = thread.local();
                (0..TILE).fold(sums[thread], |sum, k| sum + tile_a[y * TILE + k] * tile_b[k * TILE + x])
            });
        }
        sums
    })
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let size = std::env::args_os().nth(1).map_or(Ok(100), |text| text.to_string_lossy().parse::<u16>());
    let size = usize::from(size.map_err(|_| "the size must be 0 to 65535")?);
    let device = Device::default()?;
    let [a, b] = [7, 11].map(|seed| device.map(0..size * size, move |i| (i * seed % 101) as f32 / 37.0 - 1.3));
    let (a, b) = (a?, b?);

    let start = Instant::now();
    let (result, time) = (product(&device, &a, &b, size)?.to_vec()?, start.elapsed());

    // The same additions in the same order, so the bits must agree.
    let (a, b) = (a.to_vec()?, b.to_vec()?);
    for (i, &value) in result.iter().enumerate() {
        let (row, column) = (i / size, i % size);
        let expected = (0..size).fold(0.0, |sum, k| sum + a[row * size + k] * b[k * size + column]);
        if value != expected {
            return Err(format!("row {row}, column {column} is {value}, not {expected}").into());
        }
    }
    println!("{size}x{size} product in {time:.1?} on {}; every element equals the host's", device.info().name);
    Ok(())
}

//! Times each kernel on an NVIDIA GPU against nvcc's PTX of the same source. The driver compiles both sides.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use kernlift::{Arg, Device, EntryKind, Grid, Kernel};

use crate::workloads::{NAMES, Shape, Value, Workload};

const PEER: &str = "nvcc";
const ROUNDS: usize = 21;
/// The usual choice in CUDA.
const PEER_BLOCK_THREADS: u32 = 256;

/// `folder` has a folder for each side, with a `NAME.ptx` for each kernel.
pub fn run(device: &Device, folder: &Path, shrink: usize) -> Result<()> {
    let sides = fs::read_dir(folder).context("cannot read the folder of kernels")?;
    let mut ours = sides.map(|side| Ok(side?.file_name().display().to_string())).collect::<Result<BTreeSet<_>>>()?;
    ours.remove(PEER);
    println!("\nSpeed over nvcc's on {}, median of {ROUNDS} rounds\n", device.info().description);
    let heads: String = ours.iter().map(|side| format!(" {side} |")).collect();
    println!("| Kernel | nvcc, ms |{heads} Largest difference |\n|---|--:|--:|{}", "--:|".repeat(ours.len()));

    let mut products = vec![1.0; ours.len()];
    for name in NAMES {
        let load = |side: &str| -> Result<Kernel> {
            let ptx = fs::read(folder.join(side).join(format!("{name}.ptx")))?;
            Ok(device.load_ptx(ptx)?.kernel(name)?)
        };
        let kernels = [PEER].into_iter().chain(ours.iter().map(String::as_str)).map(load);
        let kernels = kernels.collect::<Result<Vec<_>>>().context(name)?;
        let mut workload = Workload::new(name, device, shrink)?;
        let difference = largest_difference(&kernels, &mut workload).context(name)?;
        let times = median_times(&kernels, &workload)?;
        print!("| {name} | {:.3} |", times[0] * 1e3);
        for (time, product) in times[1..].iter().zip(&mut products) {
            *product *= times[0] / time;
            print!(" {:.2} |", times[0] / time);
        }
        println!(" {difference:.0e} |");
    }
    let mean = |product: &f64| format!(" {:.3} |", product.powf(1.0 / NAMES.len() as f64));
    println!("| Geometric mean | |{} |", products.iter().map(mean).collect::<String>());
    Ok(())
}

/// Of the others' outputs from the first's, relative to its norm.
fn largest_difference(kernels: &[Kernel], workload: &mut Workload) -> Result<f64> {
    let expected = output_of(&kernels[0], workload)?;
    let norm = expected.iter().map(|value| value * value).sum::<f64>().sqrt();
    kernels[1..].iter().try_fold(0.0, |largest: f64, kernel| {
        let squares =
            output_of(kernel, workload)?.into_iter().zip(&expected).map(|(ours, theirs)| (ours - theirs).powi(2));
        let difference = squares.sum::<f64>().sqrt() / norm;
        ensure!(difference <= workload.tolerance, "the results differ by {difference:e}");
        Ok(largest.max(difference))
    })
}

/// Also takes the output, so that the next kernel cannot pass by leaving it alone.
fn output_of(kernel: &Kernel, workload: &mut Workload) -> Result<Vec<f64>> {
    fn take<T: kernlift::Plain + bytemuck::Pod + Into<f64>>(buffer: &mut kernlift::Buffer<T>) -> Result<Vec<f64>> {
        let values = buffer.to_vec()?;
        buffer.fill_zero()?;
        Ok(values.into_iter().map(T::into).collect())
    }
    launch(kernel, workload)?;
    match workload.values.last_mut() {
        Some(Value::Words(output)) => take(output),
        Some(Value::Floats(output)) => take(output),
        Some(Value::Doubles(output)) => take(output),
        _ => bail!("the last argument is no output"),
    }
}

/// The sides take turns, so that all meet the same noise.
fn median_times(kernels: &[Kernel], workload: &Workload) -> Result<Vec<f64>> {
    let mut times = vec![Vec::new(); kernels.len()];
    for _ in 0..ROUNDS {
        for (kernel, times) in kernels.iter().zip(&mut times) {
            times.push(launch(kernel, workload)?);
        }
    }
    Ok(times.iter_mut().map(|times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1).collect())
}

/// Returns the seconds between CUDA's events.
fn launch(kernel: &Kernel, workload: &Workload) -> Result<f64> {
    let mut args: Vec<Arg> = workload.values.iter().map(Value::arg).collect();
    // SAFETY: each workload's buffers have the sizes that its kernel counts on, and each item writes only its own part.
    let time = unsafe {
        match (workload.shape, kernel.entry().kind) {
            (Shape::Grid(grid), _) => kernel.launch_grid(grid, &args),
            (Shape::Items(items), EntryKind::Kernel) => {
                args.insert(0, items.into());
                let blocks = (items as u32).div_ceil(PEER_BLOCK_THREADS);
                kernel.launch_grid(Grid::new([blocks, 1, 1], [PEER_BLOCK_THREADS, 1, 1]), &args)
            }
            (Shape::Items(items), _) => kernel.launch_map(items as u64, &args),
        }
    }?;
    Ok(time.as_secs_f64())
}

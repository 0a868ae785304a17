//! Code that kernlift's runtime launches: our own, or nvcc's PTX.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use kernlift::{Arg, Bundle, Device, EntryKind, Grid, Kernel, Module};

use super::{Side, by_the_clock};
use crate::workloads::{Shape, Value, Workload};

/// The usual choice in CUDA.
const PEER_BLOCK_THREADS: u32 = 256;

/// From a `.klb` or a `.ptx` file.
pub fn load(device: &Device, file: &Path) -> Result<Module> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(match file.extension().is_some_and(|extension| extension == "ptx") {
        true => device.load_ptx(bytes)?,
        // SAFETY: it was built from the benchmark's sources.
        false => unsafe { device.load(&Bundle::from_bytes(&bytes)?) }?,
    })
}

/// On a GPU, the time is that between CUDA's events.
pub fn side(device: &Device, file: &Path, name: &str) -> Result<Side<'static>> {
    let kernel = load(device, file)?.kernel(name)?;
    Ok(match device.info().name.as_str() {
        "cpu" => by_the_clock(move |workload| launch(&kernel, workload).map(drop)),
        _ => Box::new(move |workload| launch(&kernel, workload)),
    })
}

fn launch(kernel: &Kernel, workload: &Workload) -> Result<Duration> {
    let mut args: Vec<Arg> = workload.values.iter().map(Value::arg).collect();
    // SAFETY: each workload's buffers have the sizes that its kernel counts on, and each item writes only its own part.
    Ok(unsafe {
        match (workload.shape, kernel.entry().kind) {
            (Shape::Grid(grid), _) => kernel.launch_grid(grid, &args),
            (Shape::Items(items), EntryKind::Kernel) => {
                args.insert(0, items.into());
                let blocks = (items as u32).div_ceil(PEER_BLOCK_THREADS);
                kernel.launch_grid(Grid::new([blocks, 1, 1], [PEER_BLOCK_THREADS, 1, 1]), &args)
            }
            (Shape::Items(items), _) => kernel.launch_map(items as u64, &args),
        }
    }?)
}

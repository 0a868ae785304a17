//! Times kernlift's code against its peers. `cargo xtask bench` builds this, and the folder of code that it times.

mod against_nvcc;
mod bilateral;
mod workloads;

use std::path::PathBuf;

use clap::Parser;
use kernlift::Device;

#[derive(Parser)]
struct Benchmarks {
    folder: PathBuf,
    /// Makes the kernels' problems smaller by the square of this, to try them without a real GPU
    #[arg(long, default_value_t = 1)]
    shrink: usize,
    /// Leave out the filter in Rust
    #[arg(long)]
    only_nvcc: bool,
}

fn main() -> anyhow::Result<()> {
    let Benchmarks { folder, shrink, only_nvcc } = Benchmarks::parse();
    if !only_nvcc {
        bilateral::run(&folder.join("bilateral.klb"), &folder.join("photograph.png"))?;
    }
    for info in Device::list().iter().filter(|info| info.name.starts_with("cuda")) {
        against_nvcc::run(&Device::open(&info.name)?, &folder.join("kernels"), shrink)?;
    }
    Ok(())
}

//! What is measured. Each part gives tables.

mod bounds_checks;
mod compile_time;
mod cpu_speed;
mod filter;
mod gpu_code;
mod gpu_speed;
mod nmodl;
mod scaling;

use anyhow::Result;

use crate::builds::Builds;
use crate::report::Table;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Part {
    Filter,
    Nmodl,
    CpuSpeed,
    BoundsChecks,
    GpuSpeed,
    GpuCode,
    CompileTime,
    Scaling,
}

impl Part {
    pub const PACKED: [Self; 2] = [Self::Filter, Self::GpuSpeed];

    pub fn run(self, builds: &Builds) -> Result<Vec<Table>> {
        match self {
            Self::Filter => filter::run(builds),
            Self::CpuSpeed => cpu_speed::run(builds),
            Self::BoundsChecks => bounds_checks::run(builds),
            Self::Nmodl => nmodl::run(builds),
            Self::GpuSpeed => gpu_speed::run(builds),
            Self::GpuCode => gpu_code::run(builds),
            Self::CompileTime => compile_time::run(builds),
            Self::Scaling => scaling::run(builds),
        }
    }
}

/// Builds the files of [`Part::PACKED`].
pub fn pack(builds: &Builds) -> Result<()> {
    builds.kernels.iter().for_each(|name| drop(builds.ptx(name)));
    filter::files(builds).map(drop)
}

//! The steps that differ by target.

use kernlift_bundle::{Code, CpuLevel, Target};

use crate::{Error, Program, Result};

pub fn all() -> impl Iterator<Item = Target> {
    [75, 90].map(Target::Nvidia).into_iter().chain(CpuLevel::ALL.map(Target::Cpu))
}

pub fn code(_: &Program, _: Target) -> Result<Code> {
    Err(Error::Internal("targets are not written yet".into()))
}

pub fn ir(_: &Program, _: Target) -> Result<String> {
    Err(Error::Internal("targets are not written yet".into()))
}

//! What the targets for NVIDIA's and AMD's GPUs share.

mod bit_selects;
pub mod entries;
pub mod item_loop;
pub mod math;
pub mod padding;
pub mod variables;

use kernlift_llvm::{Module, TargetMachine};

use crate::Result;
use crate::call_graph::instructions;

/// LLVM multiplies its threshold for inlining by 11 for these targets. In a program of more instructions than this,
/// that multiplies the code and the time to assemble it too, so the threshold comes down from 250.
const LARGE_PROGRAM: usize = 8000;
const MODEST_INLINING: i32 = 50;

pub fn optimise(module: &Module, machine: &TargetMachine) -> Result<()> {
    let threshold = (instructions(module).len() > LARGE_PROGRAM).then_some(MODEST_INLINING);
    module.run_passes_inlining("default<O3>,function(infer-address-spaces)", Some(machine), threshold)?;
    bit_selects::run(module);
    Ok(())
}

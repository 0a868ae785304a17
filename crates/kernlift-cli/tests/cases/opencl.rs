//! An OpenCL runtime takes seconds to compile a case, so only some run there, unless `cargo xtask opencl` asks.

use std::collections::BTreeSet;
use std::env;

use kernlift::{Device, Target};
use kernlift_test_tools::opencl::{Runtime, SWEEP_VARIABLE};

use crate::case::Case;

pub fn is_sweep() -> bool {
    env::var_os(SWEEP_VARIABLE).is_some()
}

/// PoCL, unless a sweep has chosen another runtime. No other thread may be running.
pub fn have_a_device() {
    if !is_sweep() {
        // SAFETY: the process has one thread.
        Runtime::Pocl.variables().into_iter().for_each(|(name, value)| unsafe { env::set_var(name, value) });
    }
    Device::open("opencl").unwrap();
}

pub fn choose_targets(case: &Case, targets: &mut BTreeSet<Target>) {
    targets.retain(|target| match target {
        Target::Cpu(_) => true,
        Target::OpenCl => is_sweep() || case.is_for_opencl,
        _ => !is_sweep(),
    });
}

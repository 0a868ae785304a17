//! An OpenCL runtime takes seconds to compile a case, so only some run there. `cargo xtask opencl` runs all.

use std::env;

use kernlift::Device;
use kernlift_test_tools::opencl::Runtime;

/// No other thread may be running.
pub fn have_a_device() {
    // SAFETY: the process has one thread.
    Runtime::Pocl.variables().into_iter().for_each(|(name, value)| unsafe { env::set_var(name, value) });
    Device::open("opencl").unwrap();
}

//! `kernlift._native`, on which the Python package is built. `python/kernlift/_native.pyi` has its types.

mod device;
mod dlpack;
mod errors;
mod kernel;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        device::{Device, Memory, devices},
        kernel::{Kernel, Module},
    };

    /// Runs `build`, `check` or `explain`, and returns what it would print.
    #[pyfunction]
    fn command(py: Python, words: Vec<OsString>) -> PyResult<String> {
        py.detach(|| kernlift_cli::embedded::command(words)).map_err(crate::errors::of_command)
    }

    /// The long flags of a command.
    #[pyfunction]
    fn flags(command: &str) -> Vec<String> {
        kernlift_cli::embedded::flags(command)
    }
}

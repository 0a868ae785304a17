//! What can go wrong.

use std::fmt;

use kernlift_bundle::{Fault, ReadError};

/// The result of this crate's calls.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. The device stays usable, unless an [`Error::Crash`] says otherwise.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The name is not that of any device.
    #[error("`{0}` is not a device; the devices are cpu, ptx-sim, cuda[:N], hip[:N] and opencl[:N]")]
    UnknownDevice(String),
    /// This machine lacks the device, or its driver is missing or too old.
    #[error("{0}")]
    Unavailable(String),
    /// The device or the host has too little memory left.
    #[error("{device} is out of memory: no room for {needed}")]
    #[non_exhaustive]
    OutOfMemory {
        /// The device's name.
        device: String,
        /// What was asked for, in words.
        needed: String,
    },
    /// A bundle or PTX cannot be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// There is no code for the device, or the device refused it.
    #[error("{0}")]
    Load(String),
    /// No entry has the name, or several do.
    #[error("{0}")]
    NoSuchEntry(String),
    /// An argument does not fit its parameter.
    #[error("{message}")]
    #[non_exhaustive]
    Argument {
        /// Its place among the arguments, from 0.
        index: usize,
        /// Names the parameter, what it takes and what it was given.
        message: String,
    },
    /// There are more or fewer arguments than parameters.
    #[error("{0}")]
    ArgumentCount(String),
    /// The call itself is wrong: the shape of a launch, the length of a copy.
    #[error("{0}")]
    Usage(String),
    /// The kernel panicked, failed an assertion, aborted or threw.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// What the kernel printed did not fit the device's buffer, or could not be written. It ran to its end.
    #[error("{0}")]
    Printing(String),
    /// The device stopped the kernel, as for an access out of bounds.
    #[error("{0}")]
    Crash(String),
    /// Any other failure of a driver.
    #[error("{0}")]
    Driver(String),
}

/// The message, since this is what an error from `main` or `unwrap` prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[test]
fn an_error_from_main_keeps_its_lines() {
    assert_eq!(format!("{:?}", Error::Load("no code\n  = help: add \"cpu\"".into())), "no code\n  = help: add \"cpu\"");
}

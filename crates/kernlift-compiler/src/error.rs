//! How compiling fails.

/// Why nothing was compiled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, a tool or an option is wrong, or an entry is not found. The text has no `error:` in front.
    #[error("{0}")]
    Input(String),
    /// As `Input`, where no entry is named and the input marks none.
    #[error("the input marks no kernel\n  = help: name an entry with `--map NAME` or `--kernel NAME`")]
    NoKernel,
    /// The code is valid but cannot run on a device. The text is whole diagnostics, ready to print.
    #[error("{0}")]
    Refused(String),
    /// kernlift broke one of its own rules, whatever the input.
    #[error("{0}\n  = note: this is a bug in kernlift")]
    Internal(String),
}

/// With the compiler's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Input is verified as it is read, so whatever LLVM rejects later is of kernlift's making.
impl From<kernlift_llvm::Error> for Error {
    fn from(error: kernlift_llvm::Error) -> Self {
        Self::Internal(error.0)
    }
}

//! What can be wrong with a file.

use crate::FORMAT_VERSION;

/// Why a .klb or PTX file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The system could not open or read it, for this reason.
    #[error("{0}")]
    Io(String),
    /// It is some other kind of file.
    #[error("not a kernlift bundle: it does not begin as a .klb file does")]
    NotABundle,
    /// Its target or its kernels' signatures cannot be found, for this reason.
    #[error("not PTX: {0}")]
    NotPtx(String),
    /// Its end is missing.
    #[error("the bundle is cut short after {length} bytes; copy or build it again")]
    Truncated {
        /// Of what there is, in bytes.
        length: usize,
    },
    /// It was changed after it was written, in this way.
    #[error("the file is corrupt: {0}; copy or build it again")]
    Corrupt(String),
    /// A later kernlift wrote it.
    #[error("the file has format version {version}, but this kernlift reads only up to {FORMAT_VERSION}; upgrade it")]
    Newer {
        /// Of its format.
        version: u32,
    },
    /// It passes this limit on size or nesting. The limits lie far above real use.
    #[error("it is over the limit of {0}")]
    TooLarge(String),
}

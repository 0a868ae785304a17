//! Edits CUDA, HIP and OpenCL sources, so that their own compilers accept them.
//!
//! [`annotate`] works out the changes and writes nothing. [`wrapper`] compiles an annotated copy.

// A place is hashed by its path and offset, and not by the tokens that its source caches.
#![allow(clippy::mutable_key_type)]

mod clang;
mod cuda;
mod edits;
mod flags;
mod inputs;
mod lexer;
mod message;
mod nesting;
mod opencl;
mod source;
pub mod wrapper;

use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};

pub use edits::Change;

use edits::Edits;
use inputs::Inputs;
use source::Sources;

#[derive(Default)]
#[non_exhaustive]
pub struct Request {
    /// Sources, folders of them, or a `compile_commands.json`.
    pub files: Vec<PathBuf>,
    /// As nvcc, hipcc or an OpenCL runtime takes them.
    pub compiler_flags: Vec<OsString>,
    /// A `compile_commands.json` or its folder. By default, one is looked for above each source.
    pub compile_commands: Option<PathBuf>,
    /// Files and folders that are never edited. They may be named from a folder among `files`.
    pub excluded: Vec<PathBuf>,
    /// OpenCL: the one file that defines `INLINE` and `NOINLINE`.
    pub macro_header: Option<PathBuf>,
    /// OpenCL: takes the hints out, instead of moving them to macros.
    pub drop_inline: bool,
    /// OpenCL: does not edit what `files` include.
    pub leave_includes: bool,
}

#[non_exhaustive]
pub struct Outcome {
    /// In the order of their paths.
    pub changes: Vec<Change>,
    /// Each is ready to print.
    pub warnings: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request contradicts itself.
    #[error("{0}")]
    Usage(String),
    /// A file or a tool cannot be used.
    #[error("{0}")]
    Input(String),
    /// The sources are wrong, or cannot run on a device. The text is ready to print.
    #[error("{0}")]
    Refused(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("cannot read {}: {cause}", source::shown(path).display()))
    }
}

pub fn annotate(request: &Request) -> Result<Outcome> {
    nesting::on_large_stack(|| find_changes(request))
}

fn find_changes(request: &Request) -> Result<Outcome> {
    let sources = Sources::excluding(&request.excluded, &request.files)?;
    let inputs = Inputs::of(request, &sources)?;
    let mut edits = Edits::default();
    let mut warnings = opencl::migrate(&inputs.opencl, request, &sources, &mut edits)?;
    if !inputs.units.is_empty() {
        let marking = cuda::mark(&inputs.units, &sources, &mut edits)?;
        if !marking.errors.is_empty() {
            return Err(Error::Refused(message::errors(&marking.errors)));
        }
        warnings.extend(marking.warnings);
        warnings.extend(marking.missing_flags.into_values());
        warnings.extend(cuda::seen_by_host_compilers(&inputs.host_units, &edits, &sources));
    }
    Ok(Outcome { changes: edits.changes(), warnings: warnings.iter().map(message::Message::as_warning).collect() })
}

/// The libclang that would read CUDA and HIP.
pub fn find_libclang() -> Result<PathBuf> {
    clang::Library::load().map(|library| library.path)
}

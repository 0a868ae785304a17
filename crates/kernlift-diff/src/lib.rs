//! Compares what two builds of GPU kernels cost. `docs/diff.md` says how each figure is found.

mod amd;
mod figures;
mod inputs;
mod nvidia;
mod pairing;

use std::path::{Path, PathBuf};

use kernlift_bundle::{Bundle, Target};
use kernlift_compiler::{EntryRequest, Options, Sources};
use rayon::prelude::*;
use serde::Serialize;

pub use figures::{Figure, Figures, Threshold};
pub use inputs::is_measurable;
pub use nvidia::find_ptxas;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// With none, built code is taken for its own targets, and sources are compiled for sm_75.
    pub targets: Vec<Target>,
    /// How sources are compiled. Its paths are not used.
    pub sources: Sources,
    pub entries: Vec<EntryRequest>,
    pub options: Options,
}

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// By file, then by symbol and target.
    pub kernels: Vec<Kernel>,
    /// Why some files of two folders are left out, on both sides.
    pub errors: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Kernel {
    /// Within the folders. Empty where two files are compared.
    pub file: String,
    pub name: String,
    pub symbol: String,
    pub status: Status,
    pub old: Option<Build>,
    pub new: Option<Build>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// In its machine code, and in every figure.
    Identical,
    Changed,
    Added,
    Removed,
}

/// One side of a [`Kernel`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Build {
    pub target: String,
    #[serde(flatten)]
    pub figures: Figures,
    /// Of the kernel and its callees, without what depends on where they lie.
    #[serde(skip)]
    machine_code: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    Usage(String),
    #[error("cannot compare {}: {problem}", .path.display())]
    File { path: PathBuf, problem: String },
}

/// A kernel of one file.
#[non_exhaustive]
pub struct Measured {
    pub symbol: String,
    pub build: Build,
}

/// What the kernels cost in each of the bundle's codes for a GPU.
pub fn measure(bundle: &Bundle) -> Result<Vec<Measured>, Error> {
    inputs::measure_bundle(bundle, &[]).map_err(Error::Usage)
}

/// Takes two files, or two folders.
pub fn compare(old: &Path, new: &Path, settings: &Settings) -> Result<Comparison, Error> {
    if let Some(target) = settings.targets.iter().find(|&&target| !inputs::is_measurable(target)) {
        return Err(Error::Usage(format!("only code for sm_N and gfxN targets can be compared, and not for {target}")));
    }
    let files = match (inputs::is_folder(old)?, inputs::is_folder(new)?) {
        (true, true) => inputs::files_of([old, new])?,
        (false, false) => {
            let (old, new) = rayon::join(|| inputs::measure(old, settings), || inputs::measure(new, settings));
            return found_any(Comparison { kernels: pairing::pair("", old?, new?), errors: Vec::new() });
        }
        _ => return Err(Error::Usage("OLD and NEW must be two files or two folders".into())),
    };
    let compare_file = |file: &PathBuf| {
        let measure = |folder: &Path| match folder.join(file) {
            path if path.exists() => inputs::measure(&path, settings),
            _ => Ok(Vec::new()),
        };
        Ok(pairing::pair(&file.to_string_lossy(), measure(old)?, measure(new)?))
    };
    let mut comparison = Comparison::default();
    for compared in files.par_iter().map(compare_file).collect::<Vec<Result<_, Error>>>() {
        match compared {
            Ok(kernels) => comparison.kernels.extend(kernels),
            Err(error) => comparison.errors.push(error.to_string()),
        }
    }
    found_any(comparison)
}

/// A check that compared nothing must not pass.
fn found_any(comparison: Comparison) -> Result<Comparison, Error> {
    if comparison.kernels.is_empty() && comparison.errors.is_empty() {
        let help =
            "name a source's entries with --map or --kernel; in folders, .ptx, .hsaco, .klb and .cl files are read";
        return Err(Error::Usage(format!(
            "neither side has a kernel for the GPU targets in question\n  = help: {help}"
        )));
    }
    Ok(comparison)
}

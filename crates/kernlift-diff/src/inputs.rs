//! From files to the kernels in them.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use kernlift_bundle::{Bundle, Code, Target};
use kernlift_compiler::Program;
use walkdir::WalkDir;

use crate::{Error, Measured, Settings, amd, nvidia};

/// Of other sources, most files are no program by themselves.
const READ_IN_FOLDERS: [&str; 4] = ["cl", "hsaco", "klb", "ptx"];

pub fn is_measurable(target: Target) -> bool {
    matches!(target, Target::Nvidia(_) | Target::Amd { .. })
}

pub fn is_folder(path: &Path) -> Result<bool, Error> {
    fs::metadata(path).map(|file| file.is_dir()).map_err(|error| failed(path, error))
}

/// Those of either folder, at any depth, as paths within it.
pub fn files_of(folders: [&Path; 2]) -> Result<Vec<PathBuf>, Error> {
    let mut files = BTreeSet::new();
    for folder in folders {
        for file in WalkDir::new(folder) {
            let path = file.map_err(|error| failed(folder, error))?.into_path();
            if path.is_file() && READ_IN_FOLDERS.contains(&extension(&path).as_str()) {
                files.extend(path.strip_prefix(folder).map(Path::to_owned));
            }
        }
    }
    Ok(files.into_iter().collect())
}

pub fn measure(path: &Path, settings: &Settings) -> Result<Vec<Measured>, Error> {
    let read = || fs::read(path).map_err(|error| failed(path, error));
    let bundle = match extension(path).as_str() {
        "hsaco" => {
            let mut kernels = amd::measure(&read()?).map_err(|problem| failed(path, problem))?;
            let wanted: Vec<_> = settings.targets.iter().map(Target::to_string).collect();
            kernels.retain(|kernel| wanted.is_empty() || wanted.contains(&kernel.build.target));
            return Ok(kernels);
        }
        "klb" | "ptx" => Bundle::from_file(path).map_err(|error| failed(path, error))?,
        _ => compile(path, settings).map_err(|error| failed(path, error.to_string().trim_end()))?,
    };
    measure_bundle(&bundle, &settings.targets).map_err(|problem| failed(path, problem))
}

pub fn measure_bundle(bundle: &Bundle, targets: &[Target]) -> Result<Vec<Measured>, String> {
    let mut kernels = Vec::new();
    for (code, target) in chosen(&bundle.code, targets) {
        let measured = match target {
            Target::Nvidia(capability) => nvidia::measure(code, capability),
            _ => amd::measure(&code.bytes),
        };
        kernels.extend(measured?);
    }
    Ok(kernels)
}

fn compile(path: &Path, settings: &Settings) -> kernlift_compiler::Result<Bundle> {
    let mut sources = settings.sources.clone();
    sources.paths = vec![path.into()];
    let targets = if settings.targets.is_empty() { &[Target::Nvidia(nvidia::OLDEST)] } else { &settings.targets[..] };
    match Program::lift(&sources, &settings.entries, &settings.options) {
        // Such as a file of helpers, which others include.
        Err(kernlift_compiler::Error::NoKernel) => Ok(Bundle::default()),
        program => program?.bundle(targets),
    }
}

/// Each with the GPU to measure it for. PTX serves later ones too.
fn chosen<'a>(all: &'a [Code], wanted: &[Target]) -> Vec<(&'a Code, Target)> {
    if wanted.is_empty() {
        return all.iter().filter(|code| is_measurable(code.target)).map(|code| (code, code.target)).collect();
    }
    let serves = |code: &Code, gpu| match (code.target, gpu) {
        (Target::Nvidia(own), Target::Nvidia(wanted)) => own <= wanted,
        (own, wanted) => own == wanted,
    };
    let best = |&gpu: &Target| Some((all.iter().filter(|code| serves(code, gpu)).max_by_key(|code| code.target)?, gpu));
    wanted.iter().filter_map(best).collect()
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn failed(path: &Path, problem: impl Display) -> Error {
    Error::File { path: path.into(), problem: problem.to_string() }
}

//! A source, and how its project compiles it.

use std::env;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::flags::{Dialect, Flags, GPU_EXTENSIONS};
use crate::source::{Source, Sources, has_extension};

#[derive(Clone)]
pub struct Unit {
    /// Its folder is canonical. The file may be a link, since its includes are then found beside the link.
    pub path: PathBuf,
    /// nvcc or hipcc, if the project names one.
    pub compiler: Option<PathBuf>,
    pub flags: Flags,
}

impl Unit {
    pub fn new(path: &Path, compiler: Option<PathBuf>, flags: Flags) -> Self {
        let real = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        Self { path: real().unwrap_or_else(|| path.to_owned()), compiler, flags }
    }

    pub fn is_gpu_compiler(program: &Path) -> bool {
        is_named(program, "nvcc") || is_named(program, "hipcc")
    }

    /// Whether its compiler makes device code of it. nvcc hands a plain `.cpp` to the host's compiler.
    pub fn is_for_gpu(&self) -> bool {
        match self.flags.language.as_deref() {
            Some(language) => ["cu", "cuda", "hip"].contains(&language),
            None => {
                has_extension(&self.path, GPU_EXTENSIONS) || self.is_for_hipcc() && !has_extension(&self.path, &["c"])
            }
        }
    }

    pub fn is_for_hipcc(&self) -> bool {
        self.compiler.as_deref().is_some_and(|compiler| is_named(compiler, "hipcc"))
    }

    /// The source and its headers, as far as they can be found without preprocessing.
    pub fn sources(&self, sources: &Sources) -> Vec<Rc<Source>> {
        let folders = self.flags.include_folders();
        sources.get(&self.path).map(|source| sources.with_includes(&source, &folders)).unwrap_or_default()
    }

    pub fn dialect(&self, sources: &Sources) -> Dialect {
        // hipcc then runs nvcc.
        if self.is_for_hipcc()
            && env::var("HIP_PLATFORM").is_ok_and(|platform| platform == "nvidia" || platform == "nvcc")
        {
            return Dialect::Cuda;
        }
        let includes_hip = |source: &Rc<Source>| source.includes().any(|include| include.is_of_hip());
        let is_hip = || match &self.compiler {
            Some(_) => self.is_for_hipcc(),
            None => has_extension(&self.path, &["hip"]) || self.sources(sources).iter().any(includes_hip),
        };
        self.flags.dialect().unwrap_or_else(|| if is_hip() { Dialect::Hip } else { Dialect::Cuda })
    }
}

fn is_named(program: &Path, name: &str) -> bool {
    program.file_name().is_some_and(|actual| actual == name || *actual == *format!("kernlift-{name}"))
}

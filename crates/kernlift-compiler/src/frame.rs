//! A place in the source, within one function.

use std::path::{Path, PathBuf};

use kernlift_llvm::{DebugLoc, Global, Inst};

use crate::input::{HEADER_FOLDER, NIM_LIBRARY};
use crate::names::SourcePath;

/// Code in these folders is not the user's to change.
const LIBRARY_FOLDERS: [&str; 12] = [
    HEADER_FOLDER,
    NIM_LIBRARY,
    "/.nimble/pkgs",
    "/rustc/",
    "/rust/deps/",
    "/lib/rustlib/",
    "/registry/src/",
    "/git/checkouts/",
    "/usr/include/",
    "/include/c++/",
    "/lib/clang/",
    "/lib/gcc/",
];

#[derive(Clone)]
pub struct Frame {
    pub symbol: String,
    /// Whether it is of the `kernlift` crate, whose code lies around a closure.
    is_runtime: bool,
    /// Where the function starts.
    start: (Option<PathBuf>, u32),
    /// `None` without debug info.
    pub file: Option<PathBuf>,
    /// 0 when unknown, like the column.
    pub line: u32,
    pub column: u32,
}

impl Frame {
    pub fn of_symbol(global: Global) -> Self {
        match global.as_function().and_then(|function| function.subprogram()) {
            Some(subprogram) => Self::at(subprogram.start()),
            None => Self { symbol: global.name(), is_runtime: false, start: (None, 0), file: None, line: 0, column: 0 },
        }
    }

    fn at(location: DebugLoc) -> Self {
        let scope = location.scope();
        let start = scope.start();
        let file_of =
            |at: DebugLoc| at.file().map(|(folder, name)| Path::new(&folder).join(name).components().collect());
        let line = if location.line() == 0 { start.line() } else { location.line() };
        Self {
            symbol: scope.linkage_name().unwrap_or_else(|| scope.source_name()),
            is_runtime: scope.subprogram().namespaces().first().is_some_and(|root| root == "kernlift"),
            start: (file_of(start), start.line()),
            file: file_of(location),
            line,
            column: location.column(),
        }
    }

    /// The start of this frame's function.
    pub fn start(&self) -> Self {
        Self { file: self.start.0.clone(), line: self.start.1, column: 0, ..self.clone() }
    }

    /// The function of `inst` comes last, after those that were inlined into it.
    pub fn stack(inst: Inst) -> Vec<Self> {
        match inst.location() {
            Some(location) => std::iter::successors(Some(location), |inner| inner.inlined_at()).map(Self::at).collect(),
            None => vec![Self::of_symbol(*inst.function())],
        }
    }

    /// The innermost frame at `inst` that is the user's.
    pub fn of_site(inst: Inst) -> Self {
        let stack = Self::stack(inst);
        stack.iter().find(|frame| frame.is_own()).unwrap_or(&stack[0]).clone()
    }

    pub fn is_own(&self) -> bool {
        match &self.file {
            Some(file) => !self.is_runtime && !Self::is_library_file(file),
            None if self.symbol.starts_with("kernlift.") => self.symbol.starts_with("kernlift.entry."),
            // rustc makes up `__rust_try`.
            None => !SourcePath::of(&self.symbol).is_standard() && !self.symbol.starts_with("__rust_"),
        }
    }

    pub fn is_library_file(file: &Path) -> bool {
        LIBRARY_FOLDERS.iter().any(|folder| file.to_string_lossy().contains(folder))
    }

    /// Whether it is the runtime's or the standard library's, as all frames between an entry and its closure are.
    pub fn is_plumbing(&self) -> bool {
        let is_standard =
            |file: &PathBuf| file.starts_with("/rustc") || file.to_string_lossy().contains("/lib/rustlib/");
        self.is_runtime || self.file.as_ref().is_some_and(is_standard)
    }

    pub fn is_runtime(&self) -> bool {
        self.is_runtime
    }

    /// The line, or the whole function where there is no debug info.
    pub fn place(&self) -> (String, u32) {
        (self.file.as_ref().map_or_else(|| self.symbol.clone(), |file| file.display().to_string()), self.line)
    }

    /// The file from the current folder, if it is within it.
    pub fn shown_file(&self) -> Option<String> {
        let (file, folder) = (self.file.as_ref()?, std::env::current_dir().unwrap_or_default());
        Some(file.strip_prefix(folder).unwrap_or(file).display().to_string())
    }

    pub fn name(&self, home: Option<&str>) -> String {
        SourcePath::of(&self.symbol).seen_from(home)
    }

    pub fn describe(&self, home: Option<&str>) -> String {
        format!("`{}`{}", self.name(home), self.position())
    }

    pub fn position(&self) -> String {
        self.shown_file().filter(|_| self.is_own()).map(|file| format!(" ({file}:{})", self.line)).unwrap_or_default()
    }
}

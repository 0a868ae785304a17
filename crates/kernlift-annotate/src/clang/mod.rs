//! A small safe layer over libclang, which is loaded at run time.

/// Calls a function of libclang.
macro_rules! clang {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        #[allow(clippy::macro_metavars_in_unsafe)]
        // SAFETY: a `Library` was loaded on this thread, which its handles cannot leave. Cursors, types and locations
        // borrow their translation unit, and libclang answers for one of the wrong kind with a null or an invalid one.
        unsafe { clang_sys::$name($($argument),*) }
    }};
}

mod cursor;
mod types;

use std::ffi::{CStr, CString, OsString};
use std::marker::PhantomData;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::ptr;

use clang_sys::*;

pub use cursor::{Cursor, Location};
pub use types::Type;

use crate::{Error, Result};

const OLDEST: u32 = 14;

pub struct Library {
    pub path: PathBuf,
    /// Where clang's own headers are, such as `stddef.h`.
    pub headers: PathBuf,
    on_this_thread: PhantomData<*const ()>,
}

pub struct TranslationUnit {
    index: CXIndex,
    raw: CXTranslationUnit,
}

pub struct Diagnostic<'u> {
    pub text: String,
    pub is_fatal: bool,
    pub location: Location<'u>,
}

impl Library {
    /// The newest one, or that of `LIBCLANG_PATH`.
    pub fn load() -> Result<Self> {
        let unusable = |why: String| {
            let help = format!("install clang {OLDEST} or later with its libclang, or set LIBCLANG_PATH");
            Error::Input(format!("CUDA and HIP are read by libclang, {why}\n  = help: {help}"))
        };
        if !is_loaded() {
            load().map_err(|error| unusable(format!("which cannot be loaded: {error}")))?;
        }
        let path = get_library().expect("it was just loaded").path().to_owned();
        let version = string(clang!(clang_getClangVersion()));
        let number = version.split_once("version ").and_then(|(_, rest)| rest.split('.').next()?.parse().ok());
        let major: u32 =
            number.filter(|&major| major >= OLDEST).ok_or_else(|| unusable(format!("and found {version}")))?;
        let headers = own_headers(&path, major)
            .ok_or_else(|| unusable(format!("and {} lacks clang's own headers", path.display())))?;
        Ok(Self { path, headers, on_this_thread: PhantomData })
    }

    /// `overlays` stand for the files at their paths. None if clang refuses the arguments or crashes.
    pub fn parse(&self, arguments: &[OsString], overlays: &[(PathBuf, Vec<u8>)]) -> Option<TranslationUnit> {
        let c_string = |text: &OsString| CString::new(text.clone().into_vec()).ok();
        let arguments: Vec<_> = arguments.iter().map(c_string).collect::<Option<_>>()?;
        let arguments: Vec<_> = arguments.iter().map(|argument| argument.as_ptr()).collect();
        let names: Vec<_> = overlays.iter().map(|(path, _)| c_string(&path.into())).collect::<Option<_>>()?;
        let unsaved = |(name, (_, text)): (&CString, &(_, Vec<u8>))| CXUnsavedFile {
            Filename: name.as_ptr(),
            Contents: text.as_ptr().cast(),
            Length: text.len() as _,
        };
        let mut files: Vec<_> = names.iter().zip(overlays).map(unsaved).collect();
        // An index of only local declarations lists all that the parser handed on, instances of templates included.
        let mut unit = TranslationUnit { index: clang!(clang_createIndex(1, 0)), raw: ptr::null_mut() };
        let status = clang!(clang_parseTranslationUnit2(
            unit.index,
            ptr::null(),
            arguments.as_ptr(),
            arguments.len() as _,
            files.as_mut_ptr(),
            files.len() as _,
            CXTranslationUnit_None,
            &mut unit.raw,
        ));
        (status == CXError_Success).then_some(unit)
    }
}

fn own_headers(library: &Path, major: u32) -> Option<PathBuf> {
    let beside = [library.to_owned(), library.canonicalize().ok()?].map(|path| path.with_file_name("clang"));
    let folders =
        beside.into_iter().chain([format!("/usr/lib/llvm-{major}/lib/clang").into(), "/usr/lib/clang".into()]);
    let versions = folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    versions
        .filter(|version| version.file_name().to_string_lossy().split('.').next() == Some(&major.to_string()))
        .map(|version| version.path().join("include"))
        .find(|headers| headers.join("stddef.h").is_file())
}

impl TranslationUnit {
    /// The declarations at the top level, with each function that was made from a template among them.
    pub fn declarations(&self) -> Vec<Cursor<'_>> {
        Cursor::new(clang!(clang_getTranslationUnitCursor(self.raw))).map(Cursor::children).unwrap_or_default()
    }

    pub fn errors(&self) -> Vec<Diagnostic<'_>> {
        let error = |index| {
            let raw = clang!(clang_getDiagnostic(self.raw, index));
            let severity = clang!(clang_getDiagnosticSeverity(raw));
            let diagnostic = Diagnostic {
                text: string(clang!(clang_getDiagnosticSpelling(raw))),
                is_fatal: severity == CXDiagnostic_Fatal,
                location: Location::new(clang!(clang_getDiagnosticLocation(raw))),
            };
            clang!(clang_disposeDiagnostic(raw));
            (severity >= CXDiagnostic_Error).then_some(diagnostic)
        };
        (0..clang!(clang_getNumDiagnostics(self.raw))).filter_map(error).collect()
    }

    /// The start of the source, and of each file that it includes.
    pub fn files(&self) -> Vec<Location<'_>> {
        extern "C" fn collect(file: CXFile, _: *mut CXSourceLocation, _: u32, files: CXClientData) {
            // SAFETY: this is the vector below, which nothing else uses during the call.
            unsafe { &mut *files.cast::<Vec<CXFile>>() }.push(file);
        }
        let mut files: Vec<CXFile> = Vec::new();
        clang!(clang_getInclusions(self.raw, collect, (&raw mut files).cast()));
        files.into_iter().map(|file| Location::new(clang!(clang_getLocationForOffset(self.raw, file, 0)))).collect()
    }

    /// Where the token at `location` is written: in a macro's definition or argument, if it comes from one.
    pub fn spelled<'u>(&'u self, location: Location<'u>) -> Option<Location<'u>> {
        // Before 19, `clang_getSpellingLocation` does not look into definitions. The tokeniser always has.
        let (mut tokens, mut count) = (ptr::null_mut(), 0);
        clang!(clang_tokenize(self.raw, clang_getRange(location.raw, location.raw), &mut tokens, &mut count));
        let first = (count > 0).then(|| Location::new(clang!(clang_getTokenLocation(self.raw, *tokens))));
        clang!(clang_disposeTokens(self.raw, tokens, count));
        first
    }
}

impl Drop for TranslationUnit {
    fn drop(&mut self) {
        clang!(clang_disposeTranslationUnit(self.raw));
        clang!(clang_disposeIndex(self.index));
    }
}

fn bytes(raw: CXString) -> Vec<u8> {
    let pointer = clang!(clang_getCString(raw));
    // SAFETY: it ends in a zero, and lives until it is disposed of.
    let bytes = if pointer.is_null() { Vec::new() } else { unsafe { CStr::from_ptr(pointer) }.to_bytes().to_vec() };
    clang!(clang_disposeString(raw));
    bytes
}

fn string(raw: CXString) -> String {
    String::from_utf8_lossy(&bytes(raw)).into_owned()
}

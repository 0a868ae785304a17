//! Finds libLLVM, and resolves each function by name on its first use.

use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use libloading::Library;

use crate::{Error, Result};

/// Opcodes and intrinsics change between major versions, so no other is accepted.
const MAJOR: u32 = 22;

static LIBRARY: OnceLock<Result<(Library, PathBuf)>> = OnceLock::new();

/// Every declaration that this crate takes its signatures from. None of them is linked.
pub(crate) mod sys {
    pub use llvm_sys::transforms::pass_builder::*;
    pub use llvm_sys::{
        analysis::*, bit_reader::*, bit_writer::*, comdat::*, core::*, debuginfo::*, error::*, error_handling::*,
        ir_reader::*, linker::*, prelude::*, support::*, target::*, target_machine::*,
    };
}

macro_rules! inferred {
    ($arg:expr) => {
        _
    };
}

/// Calls a function of the loaded library, with the signature that `llvm-sys` declares for it.
macro_rules! llvm {
    ($name:ident($($arg:expr),* $(,)?)) => {{
        static ADDRESS: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
        let function = $crate::library::resolve(&ADDRESS, stringify!($name), || {
            let declared: unsafe extern "C" fn($(inferred!($arg)),*) -> _ = $crate::library::sys::$name;
            declared
        });
        #[allow(clippy::macro_metavars_in_unsafe)]
        // SAFETY: the signature is that of LLVM 22's header, and `load` checked the version. Callers are this
        // crate's wrappers, which pass live handles of the checked kind and slices together with their lengths.
        unsafe { function($($arg),*) }
    }};
}

/// `_signature` is never called: it only names the type, so the symbol is not linked.
pub(crate) fn resolve<F: Copy>(address: &OnceLock<usize>, name: &str, _signature: impl FnOnce() -> F) -> F {
    const { assert!(size_of::<F>() == size_of::<usize>()) };
    let address = address.get_or_init(|| {
        let (library, _) = LIBRARY.get().and_then(|library| library.as_ref().ok()).expect("`load` succeeded before");
        // SAFETY: the symbol is read as a plain address.
        let symbol = unsafe { library.get::<usize>(name.as_bytes()) };
        *symbol.unwrap_or_else(|error| panic!("LLVM {MAJOR} has no {name}: {error}"))
    });
    // SAFETY: `F` is the function pointer type of `name`, and the library is never unloaded.
    unsafe { std::mem::transmute_copy(address) }
}

/// Loads libLLVM, once: from `KERNLIFT_LLVM`, else from the Rust toolchain at `sysroot`, else from the system.
/// Returns its file.
pub fn load(sysroot: Option<&Path>) -> Result<&'static Path> {
    static READY: OnceLock<()> = OnceLock::new();
    let (_, path) = LIBRARY.get_or_init(|| open_first(candidates(sysroot))).as_ref().map_err(Error::clone)?;
    READY.get_or_init(initialise);
    Ok(path)
}

fn candidates(sysroot: Option<&Path>) -> Vec<PathBuf> {
    if let Some(path) = std::env::var_os("KERNLIFT_LLVM") {
        return vec![path.into()];
    }
    let files = sysroot.and_then(|sysroot| sysroot.join("lib").read_dir().ok()).into_iter().flatten().flatten();
    files
        // `libLLVM-*.so` beside it is a linker script.
        .filter(|file| file.file_name().to_string_lossy().starts_with("libLLVM.so."))
        .map(|file| file.path())
        .chain([format!("libLLVM.so.{MAJOR}.1").into(), format!("libLLVM-{MAJOR}.so").into()])
        .collect()
}

fn open_first(candidates: Vec<PathBuf>) -> Result<(Library, PathBuf)> {
    let mut failures = String::new();
    for path in candidates {
        match open(&path) {
            Ok(library) => return Ok((library, path)),
            Err(failure) => failures += &format!("\n  {failure}"),
        }
    }
    Err(Error(format!(
        "cannot load LLVM {MAJOR}; install Rust 1.95 with rustup, or set KERNLIFT_LLVM to a libLLVM {MAJOR}{failures}"
    )))
}

fn open(path: &Path) -> std::result::Result<Library, Box<dyn std::error::Error>> {
    let [mut major, mut minor, mut patch] = [0; 3];
    // SAFETY: libLLVM's initialisers only register options, and `LLVMGetVersion` has had this signature since 16.
    let library = unsafe {
        let library = Library::new(path)?;
        let version = library.get::<unsafe extern "C" fn(*mut u32, *mut u32, *mut u32)>(b"LLVMGetVersion")?;
        version(&mut major, &mut minor, &mut patch);
        library
    };
    if major == MAJOR { Ok(library) } else { Err(format!("{} is LLVM {major}", path.display()).into()) }
}

fn initialise() {
    llvm!(LLVMInstallFatalErrorHandler(Some(fatal_error)));
    // Otherwise the reader verifies a module that has debug info, and ends the process if it is invalid.
    set_option(c"-disable-auto-upgrade-debug-info");
    llvm!(LLVMInitializeX86TargetInfo());
    llvm!(LLVMInitializeX86Target());
    llvm!(LLVMInitializeX86TargetMC());
    llvm!(LLVMInitializeX86AsmPrinter());
    llvm!(LLVMInitializeX86AsmParser());
    llvm!(LLVMInitializeNVPTXTargetInfo());
    llvm!(LLVMInitializeNVPTXTarget());
    llvm!(LLVMInitializeNVPTXTargetMC());
    llvm!(LLVMInitializeNVPTXAsmPrinter());
    llvm!(LLVMInitializeAMDGPUTargetInfo());
    llvm!(LLVMInitializeAMDGPUTarget());
    llvm!(LLVMInitializeAMDGPUTargetMC());
    llvm!(LLVMInitializeAMDGPUAsmPrinter());
}

/// For the whole process. No other thread may be setting one, or using this one.
pub(crate) fn set_option(option: &CStr) {
    let words = [c"kernlift".as_ptr(), option.as_ptr()];
    llvm!(LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), std::ptr::null()));
}

/// LLVM cannot go on after this, and would otherwise abort with no word of whose fault it is.
extern "C" fn fatal_error(reason: *const c_char) {
    eprintln!("error: LLVM failed: {}\n  = note: this is a bug in kernlift", crate::text::borrowed_c(reason));
    std::process::exit(1);
}

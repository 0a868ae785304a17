//! Finds the vendors' headers and compilers, and tells clang how to read the headers.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::{env, fs};

use super::Unit;
use crate::clang::Library;
use crate::flags::Dialect;
use crate::source::{Include, Source};
use crate::{Error, Result};

/// No such file exists: clang is given its text.
const PRELUDE: &str = "/kernlift/prelude.h";

struct Vendor {
    compiler: &'static str,
    root_variables: [&'static str; 2],
    flag_variables: &'static [&'static str],
    usual_root: &'static str,
    header: &'static str,
    prelude: &'static str,
    /// Both are read as device code, so that a kernel's inline assembly is valid.
    switches: &'static str,
}

const NVIDIA: Vendor = Vendor {
    compiler: "nvcc",
    root_variables: ["CUDA_HOME", "CUDA_PATH"],
    flag_variables: &["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"],
    usual_root: "/usr/local/cuda",
    header: "include/crt/host_defines.h",
    prelude: include_str!("cuda_prelude.h"),
    switches: "-x cuda --cuda-gpu-arch=sm_75 -Xclang -fno-cuda-host-device-constexpr \
               -U__CUDA__ -U__NVPTX__ -U__CUDA_ARCH__ -D__CUDACC__ -D__NVCC__ -D__NV_NO_HOST_COMPILER_CHECK \
               -D__CUDACC_EXTENDED_LAMBDA__ -D__CUDACC_RELAXED_CONSTEXPR__ -D__CUDACC_VER_BUILD__=0",
};

const AMD: Vendor = Vendor {
    compiler: "hipcc",
    root_variables: ["HIP_PATH", "ROCM_PATH"],
    flag_variables: &["HIPCC_COMPILE_FLAGS_APPEND"],
    usual_root: "/opt/rocm",
    header: "include/hip/hip_runtime.h",
    prelude: include_str!("hip_prelude.h"),
    switches: "-x hip --offload-arch=gfx90a -U__gfx90a__ -D__HIP_PLATFORM_AMD__",
};

fn vendor(dialect: Dialect) -> &'static Vendor {
    if dialect == Dialect::Cuda { &NVIDIA } else { &AMD }
}

/// The prelude's path and text.
pub fn prelude(dialect: Dialect, sources: &[Rc<Source>]) -> (PathBuf, Vec<u8>) {
    let includes = sources.iter().flat_map(|source| source.includes());
    let of_hip = includes.filter(Include::is_of_hip);
    let lines: String = of_hip
        .map(|include| format!("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", include.name.display()))
        .collect();
    (PRELUDE.into(), vendor(dialect).prelude.replace("// The unit's other headers of HIP go here.\n", &lines).into())
}

pub fn compiler_name(dialect: Dialect) -> &'static str {
    vendor(dialect).compiler
}

/// The environment's variables from which the compiler takes more flags.
pub fn flag_variables(dialect: Dialect) -> &'static [&'static str] {
    vendor(dialect).flag_variables
}

/// The real nvcc or hipcc: never this program under another name.
pub fn compiler(dialect: Dialect) -> Option<PathBuf> {
    let name = compiler_name(dialect);
    on_path(name).or_else(|| Some(root(dialect, None)?.join("bin").join(name)).filter(|path| path.is_file()))
}

fn on_path(name: &str) -> Option<PathBuf> {
    let this_program = env::current_exe().ok();
    which::which_all(name).ok()?.find(|path| path.canonicalize().ok() != this_program)
}

fn root(dialect: Dialect, unit: Option<&Unit>) -> Option<PathBuf> {
    let vendor = vendor(dialect);
    let root_of = |compiler: PathBuf| Some(compiler.canonicalize().ok()?.parent()?.parent()?.to_owned());
    let named = unit.into_iter().flat_map(|unit| [unit.flags.toolkit.clone(), unit.compiler.clone().and_then(root_of)]);
    named
        .chain(vendor.root_variables.map(|name| env::var_os(name).map(PathBuf::from)))
        .flatten()
        .chain(on_path(vendor.compiler).and_then(root_of))
        .chain([vendor.usual_root.into(), "/usr".into()])
        .chain(std::iter::once_with(python_packages).flatten())
        .find(|root| root.join(vendor.header).is_file())
}

/// Where pip puts NVIDIA's packages.
fn python_packages() -> Vec<PathBuf> {
    let paths = Command::new("python3").args(["-c", "import sys; print(*sys.path, sep='\\n')"]).output();
    let paths = paths.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let packages = paths.lines().filter_map(|folder| Path::new(folder).join("nvidia").read_dir().ok());
    packages.flatten().flatten().map(|package| package.path()).collect()
}

/// All that clang needs for `unit`, but the source and the pass.
pub fn clang_arguments(unit: &Unit, dialect: Dialect, library: &Library) -> Result<Vec<OsString>> {
    let Vendor { compiler, root_variables: [variable, _], header, switches, .. } = vendor(dialect);
    let root = root(dialect, Some(unit)).ok_or_else(|| {
        let help = format!("put {compiler} on PATH, or set {variable} to the folder that has {header}");
        Error::Input(format!("cannot find {compiler}'s headers\n  = help: {help}"))
    })?;
    let common = "--cuda-device-only -nogpuinc -nogpulib -nobuiltininc -std=gnu++17 -Wno-everything -ferror-limit=0 \
                  -fno-spell-checking -fno-crash-diagnostics";
    let mut arguments: Vec<OsString> = switches.split(' ').chain(common.split(' ')).map(OsString::from).collect();
    let (flags, mut system) = (&unit.flags, unit.flags.system_folders.clone());
    system.push(root.join("include"));
    if dialect == Dialect::Cuda {
        arguments.extend(version_macros(&root).into_iter().flatten().map(OsString::from));
        system.push(root.join("include/cccl"));
        if let Some(hip) = unit.is_for_hipcc().then(|| self::root(Dialect::Hip, Some(unit))).flatten() {
            arguments.push("-D__HIP_PLATFORM_NVIDIA__".into());
            system.push(hip.join("include"));
        }
    } else {
        system.extend([library.headers.join("cuda_wrappers"), library.headers.with_file_name("")]);
    }
    system.push(library.headers.clone());
    // Naming it would put it before C++'s own headers, which must find it after themselves.
    system.retain(|folder| folder != Path::new("/usr/include"));
    let pre_includes = flags.pre_includes.iter().map(|(_, path)| path.clone());
    for (flag, paths) in [
        ("-iquote", flags.quote_folders.clone()),
        ("-I", [&flags.host_folders[..], &flags.folders].concat()),
        ("-isystem", system),
        ("-include", [PRELUDE.into()].into_iter().chain(pre_includes).collect()),
    ] {
        arguments.extend(paths.into_iter().flat_map(|path| [flag.into(), path.into()]));
    }
    arguments.extend(flags.is_separate.then(|| "-D__CUDACC_RDC__".into()));
    arguments.extend(flags.for_clang.iter().cloned());
    Ok(arguments)
}

fn version_macros(root: &Path) -> Option<[String; 2]> {
    let header = fs::read_to_string(root.join("include/cuda_runtime_api.h")).ok()?;
    let version: u32 = header.split_once("#define CUDART_VERSION")?.1.split_whitespace().next()?.parse().ok()?;
    Some([
        format!("-D__CUDACC_VER_MAJOR__={}", version / 1000),
        format!("-D__CUDACC_VER_MINOR__={}", version % 1000 / 10),
    ])
}

//! The commands and their flags. Doc comments here are the program's help.

use std::env;
use std::path::PathBuf;

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{ArgGroup, Args, CommandFactory, Parser, ValueEnum, value_parser};
use kernlift_compiler::{ByteSize, EntryRequest, FastMath, MathModes, Options, Program, Sources, TargetRequest};
use kernlift_diff::Threshold;

use crate::argument::Argument;
use crate::failure::Result;

/// Runs ordinary functions on GPUs and SIMD CPUs
#[derive(Parser)]
#[command(name = "kernlift", version)]
pub enum Command {
    /// Compile entries to a file
    Build(Build),
    /// Report all that keeps entries from running on a device
    Check(Check),
    /// Show what entries reach, and what becomes of it
    Explain(Explain),
    /// Launch one entry, from sources or from a .klb or .ptx file
    Run(Run),
    /// Compare the registers, spills, stack, shared memory and code of two builds
    Diff(Diff),
    /// Mark what CUDA and HIP kernels reach, or move OpenCL C's inline to a macro
    Annotate(crate::annotate::Annotate),
    /// List this machine's devices, and the compilers and libraries that were found
    Devices,
    /// Print a script with which a shell completes commands and flags
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    pub code: Code,
    /// sm_75 or later, gfx90a, gfx942, gfx1030, gfx1100, gfx1200, opencl or cpu [default: by FILE's extension]
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    pub targets: Vec<TargetRequest>,
    /// Its extension picks the form: .ptx, .hsaco, .cl, .so, .ll, or .klb for several targets
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub code: Code,
    /// sm_75 or later, gfx90a, gfx942, gfx1030, gfx1100, gfx1200, opencl or cpu [default: all]
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    pub targets: Vec<TargetRequest>,
}

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    pub check: Check,
    /// A tree, one JSON object that leaves nothing out, a graph for Graphviz, or a page
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Unfold libraries and long lists
    #[arg(long)]
    pub all: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Dot,
    Html,
}

#[derive(Args)]
#[command(group = ArgGroup::new("shape"))]
pub struct Run {
    #[command(flatten)]
    pub code: Code,
    /// Call a map for this many items; a loop has its own count
    #[arg(short = 'n', long, group = "shape", conflicts_with_all = ["kernels", "block", "shared"])]
    pub items: Option<u64>,
    /// Run a kernel on this many blocks
    #[arg(long, value_name = "X,Y,Z", value_parser = dimensions, group = "shape", requires = "block", conflicts_with = "maps")]
    pub grid: Option<[u32; 3]>,
    /// Threads in each block
    #[arg(long, value_name = "X,Y,Z", value_parser = dimensions, requires = "grid")]
    pub block: Option<[u32; 3]>,
    /// Dynamic shared memory for each block
    #[arg(long, value_name = "BYTES", requires = "grid")]
    pub shared: Option<u32>,
    /// cpu, ptx-sim, cuda[:N], hip[:N] or opencl[:N] [default: KERNLIFT_DEVICE, else a GPU, else cpu]
    #[arg(long, value_name = "D")]
    pub device: Option<String>,
    /// Launch K times, each from the same inputs
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    pub repeat: u32,
    /// Print one JSON object, whose kernel_ms lists the time of each launch
    #[arg(long)]
    pub json: bool,
    /// Print how many threads ran each PTX opcode in the last launch (ptx-sim only)
    #[arg(long)]
    pub count_opcodes: bool,
    /// In parameter order, without a map's index: a number, in=x.npy, inout=x.npy, out=y.npy:float32:1024, or for a struct in=x.npz or inout=x.npz
    #[arg(last = true, value_name = "ARG", value_parser = OsStringValueParser::new().try_map(Argument::parse))]
    pub arguments: Vec<Argument>,
}

#[derive(Args)]
pub struct Diff {
    /// A .ptx, .hsaco or .klb file, a source, or a folder of .ptx, .hsaco, .klb and .cl files
    pub old: PathBuf,
    /// The same, after the change
    pub new: PathBuf,
    /// The GPUs to measure for [default: those of built code, and sm_75 for sources]
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    pub targets: Vec<TargetRequest>,
    /// Fail if a figure grows by more than this percentage; one may differ: 5,spills=0
    #[arg(long, value_name = "PERCENT")]
    pub threshold: Option<Threshold>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// An entry of the sources that is called once for each item
    #[arg(long = "map", value_name = "NAME")]
    pub maps: Vec<String>,
    /// An entry of the sources that every thread runs as written
    #[arg(long = "kernel", value_name = "NAME")]
    pub kernels: Vec<String>,
    /// An entry of the sources whose outer loop is spread over the threads
    #[arg(long = "loop", value_name = "NAME")]
    pub loops: Vec<String>,
    #[command(flatten)]
    pub flags: Option<CompilerFlags>,
}

/// What to compile, and how.
#[derive(Args)]
pub struct Code {
    /// .rs, .c, .cpp, .cl, .nim, .ll, .bc, .rlib or .a files, or a crate's folder or Cargo.toml
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// An entry whose first parameter is the item's index, called once for each item
    #[arg(long = "map", value_name = "NAME")]
    pub maps: Vec<String>,
    /// An entry that every thread runs as written
    #[arg(long = "kernel", value_name = "NAME")]
    pub kernels: Vec<String>,
    /// An entry whose outer loop is spread over the threads
    #[arg(long = "loop", value_name = "NAME")]
    pub loops: Vec<String>,
    /// The size of the device's heap, such as 64M or 2G [default: 256M]
    #[arg(long, value_name = "SIZE")]
    pub heap: Option<ByteSize>,
    #[command(flatten)]
    pub flags: Option<CompilerFlags>,
}

#[derive(Args)]
pub struct CompilerFlags {
    /// Look for C and C++ headers here too
    #[arg(short = 'I', long = "include-dir", value_name = "FOLDER", help_heading = "Compiling")]
    include_folders: Vec<PathBuf>,
    /// Define a C or C++ macro
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", help_heading = "Compiling")]
    defines: Vec<String>,
    /// The C or C++ standard, also written -std=c++17
    #[arg(long = "std", value_name = "STANDARD", help_heading = "Compiling")]
    standards: Vec<String>,
    /// A crate's features, separated by commas or spaces
    #[arg(long, help_heading = "Compiling")]
    features: Vec<String>,
    /// software, vendor or approx; one function may differ: software,exp=approx [default: software]
    #[arg(long, value_name = "MODE", help_heading = "Compiling")]
    math: Option<MathModes>,
    /// LLVM's fast-math flags, such as contract,nnan
    #[arg(long, value_name = "FLAG,...", help_heading = "Compiling")]
    fast_math: Option<FastMath>,
    /// How many items the CPU runs at once
    #[arg(long, value_name = "N", value_parser = vector_width, help_heading = "Compiling")]
    vector_width: Option<u32>,
    /// A function that does nothing on the device, and returns zeros
    #[arg(long = "stub", value_name = "NAME", help_heading = "Compiling")]
    stubs: Vec<String>,
    /// Give the entries untyped pointers in place of those to structs
    #[arg(long, help_heading = "Compiling")]
    wrap_kernels: bool,
}

impl Command {
    /// Exits with status 2 on wrong usage.
    pub fn from_environment() -> Self {
        let mut arguments: Vec<_> = env::args_os().collect();
        // C compilers spell this with one dash, which clap would read as `-s -t -d`.
        for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
            if let Some(flag) = argument.to_str().filter(|flag| flag.starts_with("-std=")) {
                *argument = format!("-{flag}").into();
            }
        }
        Self::parse_from(arguments)
    }

    pub fn code(&self) -> Option<&Code> {
        match self {
            Self::Build(Build { code, .. }) | Self::Check(Check { code, .. }) | Self::Run(Run { code, .. }) => {
                Some(code)
            }
            Self::Explain(command) => Some(&command.check.code),
            _ => None,
        }
    }

    pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Self::command(), "kernlift", &mut script);
        script
    }
}

impl Code {
    pub fn lift(&self) -> Result<Program> {
        let (sources, entries, options) = self.request();
        Ok(Program::lift(&sources, &entries, &options)?)
    }

    pub fn request(&self) -> (Sources, Vec<EntryRequest>, Options) {
        let (mut sources, mut options) = (Sources::default(), Options::default());
        sources.paths.clone_from(&self.inputs);
        options.heap = self.heap;
        if let Some(flags) = &self.flags {
            sources.include_folders.clone_from(&flags.include_folders);
            sources.defines.clone_from(&flags.defines);
            sources.standards.clone_from(&flags.standards);
            let features = flags.features.iter().flat_map(|list| list.split([',', ' ']));
            sources.features = features.filter(|name| !name.is_empty()).map(String::from).collect();
            options.math = flags.math.clone().unwrap_or_default();
            options.fast_math = flags.fast_math.unwrap_or_default();
            options.vector_width = flags.vector_width;
            options.stubs.clone_from(&flags.stubs);
            options.wrap_kernels = flags.wrap_kernels;
        }
        let maps = self.maps.iter().cloned().map(EntryRequest::Map);
        let kernels = self.kernels.iter().cloned().map(EntryRequest::Kernel);
        let entries = maps.chain(kernels).chain(self.loops.iter().cloned().map(EntryRequest::Loop)).collect();
        (sources, entries, options)
    }
}

/// Sizes that are left out are 1.
fn dimensions(text: &str) -> std::result::Result<[u32; 3], &'static str> {
    match text.split(',').map(|size| size.trim().parse()).collect::<std::result::Result<Vec<u32>, _>>().as_deref() {
        Ok(&[x]) => Ok([x, 1, 1]),
        Ok(&[x, y]) => Ok([x, y, 1]),
        Ok(&[x, y, z]) => Ok([x, y, z]),
        _ => Err("it takes one to three whole numbers, such as 16,16"),
    }
}

fn vector_width(text: &str) -> std::result::Result<u32, String> {
    let width = text.parse().ok().filter(|width| Options::VECTOR_WIDTHS.contains(width));
    width.ok_or_else(|| format!("the widths are {:?}", Options::VECTOR_WIDTHS))
}

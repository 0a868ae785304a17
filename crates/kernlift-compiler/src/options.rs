//! What the user asks for. Each `FromStr` reads the command line's spelling, and its error is a usage message.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use kernlift_bundle::{CpuLevel, Target, Wave};

/// The inputs, and what is passed through to their compilers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sources {
    /// Files, and the folders or manifests of crates. Languages may be mixed.
    pub paths: Vec<PathBuf>,
    /// As after `-I`.
    pub include_folders: Vec<PathBuf>,
    /// `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Such as `c11` and `c++17`. Each applies to the files of its own language.
    pub standards: Vec<String>,
    /// Of a crate.
    pub features: Vec<String>,
}

/// A function's source name or path, and how to launch it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum EntryRequest {
    /// A function that is called once for each item, with the item's index as its first argument.
    Map(String),
    /// A function that every thread runs as written.
    Kernel(String),
    /// A function whose outer loops are spread over the threads.
    Loop(String),
}

impl EntryRequest {
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Map(name) | Self::Kernel(name) | Self::Loop(name) => name,
        }
    }
}

/// How to compile. The defaults give the same bits on every device.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Where math functions come from.
    pub math: MathModes,
    /// Which rules of IEEE arithmetic may be broken.
    pub fast_math: FastMath,
    /// Items that the CPU runs at once: one of [`Self::VECTOR_WIDTHS`]. `None` leaves it to kernlift.
    pub vector_width: Option<u32>,
    /// The size of the device's heap. `None` is [`kernlift_bundle::abi::Heap::DEFAULT_BYTES`].
    pub heap: Option<ByteSize>,
    /// Source names or paths of functions that do nothing on a device.
    pub stubs: Vec<String>,
    /// Gives the entries untyped pointers in place of those to structs.
    pub wrap_kernels: bool,
}

impl Options {
    /// The values that [`Self::vector_width`] may have.
    pub const VECTOR_WIDTHS: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];
}

/// Where a math function comes from. A target that lacks it in this mode takes the software one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MathMode {
    /// kernlift's own routines, which give the same bits on every device.
    #[default]
    Software,
    /// libdevice, ocml or libmvec.
    Vendor,
    /// The hardware's approximations.
    Approx,
}

/// A mode, and the functions that differ from it: `software,exp=approx`.
#[derive(Clone, Debug, Default)]
pub struct MathModes {
    default: MathMode,
    exceptions: BTreeMap<String, MathMode>,
}

impl MathModes {
    /// The functions that have a mode of their own.
    pub(crate) fn named_functions(&self) -> impl Iterator<Item = &str> {
        self.exceptions.keys().map(String::as_str)
    }

    /// The mode of the C function `name`. An exception for `exp` covers `expf`, unless that has its own.
    pub(crate) fn of(&self, name: &str) -> MathMode {
        let exception = self.exceptions.get(name).or_else(|| self.exceptions.get(name.strip_suffix('f')?));
        exception.copied().unwrap_or(self.default)
    }
}

impl FromStr for MathMode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "software" => Ok(Self::Software),
            "vendor" => Ok(Self::Vendor),
            "approx" => Ok(Self::Approx),
            _ => Err(format!("`{text}` is not a math mode; the modes are software, vendor and approx")),
        }
    }
}

impl FromStr for MathModes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut modes = Self::default();
        for part in text.split(',').map(str::trim) {
            match part.split_once('=') {
                Some((function, mode)) => drop(modes.exceptions.insert(function.to_owned(), mode.parse()?)),
                None => modes.default = part.parse()?,
            }
        }
        Ok(modes)
    }
}

/// LLVM's fast-math flags, by name: `contract,nnan`.
#[derive(Clone, Copy, Debug, Default)]
pub struct FastMath(pub(crate) kernlift_llvm::FastMath);

impl FromStr for FastMath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        use kernlift_llvm::FastMath as Flags;
        text.split(',').map(str::trim).try_fold(Self::default(), |all, name| match Flags::named(name) {
            Some(flag) => Ok(Self(all.0.with(flag))),
            None => {
                Err(format!("`{name}` is not a fast-math flag; the flags are {} and fast", Flags::NAMES.join(", ")))
            }
        })
    }
}

/// A number of bytes: `4096`, `64K`, `512 MiB` or `2GB`. Each unit is a power of 1,024.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByteSize(pub u64);

impl FromStr for ByteSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bytes = parse_size::Config::new().with_binary().parse_size(text.trim());
        bytes.map(Self).map_err(|_| format!("`{text}` is not a size, such as 4096, 64K, 512M or 2G"))
    }
}

/// A `--target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TargetRequest {
    /// A target by its own name, such as `sm_80`.
    Exactly(Target),
    /// `cpu`, which leaves the instruction set to kernlift.
    Cpu,
}

impl TargetRequest {
    /// What an output has where no target is asked for.
    pub const USUAL: [Self; 2] = [Self::Exactly(Target::Nvidia(75)), Self::Cpu];

    /// For checking code against all of them.
    pub const EACH_KIND: [Self; 4] = [
        Self::Exactly(Target::Nvidia(75)),
        Self::Exactly(Target::Amd { gfx: 0x1100, wave: Wave::Of32 }),
        Self::Exactly(Target::OpenCl),
        Self::Cpu,
    ];

    /// For an output that holds one target's code.
    pub fn single(self) -> Target {
        match self {
            Self::Exactly(target) => target,
            Self::Cpu => Target::Cpu(CpuLevel::of_this_machine()),
        }
    }

    /// For a bundle, which may be launched on another machine.
    pub fn bundled(self) -> Vec<Target> {
        match self {
            Self::Exactly(target) => vec![target],
            Self::Cpu => CpuLevel::ALL.map(Target::Cpu).to_vec(),
        }
    }
}

impl FromStr for TargetRequest {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = || crate::targets::all();
        let distance = |name: &str| strsim::damerau_levenshtein(name, &text.to_lowercase());
        match known().find(|target| target.to_string() == text) {
            Some(target) => Ok(Self::Exactly(target)),
            None if text == "cpu" => Ok(Self::Cpu),
            None => {
                let names: Vec<_> = known().map(|target| target.to_string()).collect();
                let nearest = names.iter().map(String::as_str).chain(["cpu"]).min_by_key(|name| distance(name));
                let help = nearest
                    .filter(|name| distance(name) <= 1)
                    .map(|name| format!("\n  = help: did you mean `{name}`?"));
                Err(format!(
                    "`{text}` is not a target; the targets are cpu, {}{}",
                    names.join(", "),
                    help.unwrap_or_default()
                ))
            }
        }
    }
}

//! Reads a command line of nvcc, hipcc or clang, and keeps what bears on the meaning of a source.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use crate::source::has_extension;
use crate::{Error, Result};

pub const GPU_EXTENSIONS: &[&str] = &["cu", "hip"];
pub const HOST_EXTENSIONS: &[&str] = &["c", "cc", "cpp", "cxx"];

/// Files of flags may name each other.
const MOST_FLAG_FILES: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Cuda,
    Hip,
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Folder,
    QuoteFolder,
    SystemFolder,
    PreInclude,
    Define,
    Undefine,
    Standard,
    Architecture,
    Language,
    HostFlags,
    FlagFile,
    Toolkit,
    Output,
    DependencyFile,
    Separate,
    Other,
}

/// The flags that take a value. One of two letters may be joined to it; any may be followed by `=`.
const WITH_VALUE: &[(Meaning, &[&str])] = &[
    (Meaning::Folder, &["-I", "--include-path"]),
    (Meaning::QuoteFolder, &["-iquote"]),
    (Meaning::SystemFolder, &["-isystem", "--system-include", "-idirafter"]),
    (Meaning::PreInclude, &["-include", "--pre-include"]),
    (Meaning::Define, &["-D", "--define-macro"]),
    (Meaning::Undefine, &["-U", "--undefine-macro"]),
    (Meaning::Standard, &["-std", "--std"]),
    (Meaning::Architecture, &["-arch", "--gpu-architecture", "-gencode", "--generate-code"]),
    (Meaning::Architecture, &["--offload-arch", "--cuda-gpu-arch", "--amdgpu-target"]),
    (Meaning::Language, &["-x", "--x"]),
    (Meaning::HostFlags, &["-Xcompiler", "--compiler-options"]),
    (Meaning::FlagFile, &["-optf", "--options-file"]),
    (Meaning::Toolkit, &["--cuda-path", "--rocm-path", "--hip-path"]),
    (Meaning::DependencyFile, &["-MF", "--dependency-output"]),
    (Meaning::Separate, &["-rdc", "--relocatable-device-code"]),
    (Meaning::Other, &["-MT", "-MQ", "--dependency-target-name", "-ccbin", "--compiler-bindir", "-odir"]),
    (Meaning::Other, &["-Xptxas", "-Xlinker", "-Xcudafe", "-Xclang", "-Xnvlink", "-Xfatbin", "-mllvm", "-L"]),
    (Meaning::Output, &["-o", "--output-file"]),
];

/// Passed on to clang as they are.
const LANGUAGE_SWITCHES: &[&str] =
    &["-funsigned-char", "-fsigned-char", "-fno-exceptions", "-fno-rtti", "-fopenmp", "-fms-extensions", "-pthread"];

/// All paths are absolute.
#[derive(Clone, Default)]
pub struct Flags {
    /// The command line, with files of flags read in.
    pub arguments: Vec<OsString>,
    /// Sources, each with its index in `arguments`.
    pub inputs: Vec<(usize, PathBuf)>,
    /// Headers that come before the source, likewise.
    pub pre_includes: Vec<(usize, PathBuf)>,
    pub folders: Vec<PathBuf>,
    /// The include folders that nvcc hands to the host compiler, which come first.
    pub host_folders: Vec<PathBuf>,
    pub quote_folders: Vec<PathBuf>,
    pub system_folders: Vec<PathBuf>,
    /// Macros, the standard and other switches of the language, as clang takes them.
    pub for_clang: Vec<OsString>,
    /// Such as `sm_90`, `compute_90` or `gfx90a`.
    pub architectures: Vec<String>,
    /// What `-x` says.
    pub language: Option<String>,
    pub toolkit: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub dependency_file: Option<PathBuf>,
    /// Whether device code is linked across sources.
    pub is_separate: bool,
}

impl Flags {
    /// `arguments` lack the compiler, and their paths start from `folder`.
    pub fn parse(arguments: &[OsString], folder: &Path) -> Result<Self> {
        Self::parse_without(None, arguments, folder)
    }

    fn parse_without(ignored: Option<Meaning>, arguments: &[OsString], folder: &Path) -> Result<Self> {
        let mut flags = Self { arguments: arguments.to_vec(), ..Self::default() };
        let (mut at, mut files_read) = (0, 0);
        while at < flags.arguments.len() {
            let (meaning, value, length) = flag_at(&flags.arguments[at..]);
            if meaning == Some(Meaning::FlagFile) {
                files_read += 1;
                if files_read > MOST_FLAG_FILES {
                    return Err(Error::unreadable(value.as_ref(), "it includes itself"));
                }
                let path = folder.join(value);
                let text = fs::read(&path).map_err(|error| Error::unreadable(&path, error))?;
                flags.arguments.splice(at..at + length, words(&text));
            } else {
                if meaning.is_none() || meaning != ignored {
                    flags.take(meaning, &value, at + length - 1, folder);
                }
                at += length;
            }
        }
        Ok(flags)
    }

    fn take(&mut self, meaning: Option<Meaning>, value: &OsStr, index: usize, folder: &Path) {
        let (text, path) = (value.to_string_lossy(), folder.join(value));
        let paths = || {
            let listed = value.as_bytes().split(|&byte| byte == b',').map(|name| folder.join(OsStr::from_bytes(name)));
            if path.exists() { vec![path.clone()] } else { listed.collect() }
        };
        match meaning {
            Some(Meaning::Folder) => self.folders.extend(paths()),
            Some(Meaning::QuoteFolder) => self.quote_folders.push(path),
            Some(Meaning::SystemFolder) => self.system_folders.extend(paths()),
            Some(Meaning::PreInclude) => {
                self.pre_includes.push((index, if path.exists() { path } else { value.into() }))
            }
            Some(Meaning::Define) => self.for_clang.extend(macros(value).flat_map(|it| ["-D".into(), it.into()])),
            Some(Meaning::Undefine) => self.for_clang.extend(macros(value).flat_map(|it| ["-U".into(), it.into()])),
            Some(Meaning::Standard) if text.contains("++") => self.for_clang.push(format!("-std={text}").into()),
            Some(Meaning::Architecture) => {
                let names = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
                let is_gpu = |name: &&str| ["sm_", "compute_", "gfx"].iter().any(|kind| name.starts_with(kind));
                self.architectures.extend(names.filter(is_gpu).map(String::from));
            }
            Some(Meaning::Language) => self.language = Some(text.into_owned()),
            Some(Meaning::HostFlags) => self.take_host_flags(value, folder),
            Some(Meaning::Toolkit) => self.toolkit = Some(path),
            Some(Meaning::Output) => self.output = Some(path),
            Some(Meaning::DependencyFile) => self.dependency_file = Some(path),
            Some(Meaning::Separate) => self.is_separate = text == "true",
            None if ["-dc", "--device-c", "-fgpu-rdc"].contains(&&*text) => self.is_separate = true,
            None if LANGUAGE_SWITCHES.contains(&&*text) => self.for_clang.push(value.into()),
            None if !text.starts_with('-') && has_extension(&path, &[GPU_EXTENSIONS, HOST_EXTENSIONS].concat()) => {
                self.inputs.push((index, path));
            }
            _ => {}
        }
    }

    /// nvcc splits them at commas, and its shell at spaces. Nim's reach it with their quotes or without.
    fn take_host_flags(&mut self, list: &OsStr, folder: &Path) {
        let spaced: Vec<_> = list.as_bytes().iter().map(|&byte| if byte == b',' { b' ' } else { byte }).collect();
        // The host's compiler has no host of its own.
        let Ok(host) = Self::parse_without(Some(Meaning::HostFlags), &words(&spaced), folder) else { return };
        self.host_folders.extend(host.folders);
        self.quote_folders.extend(host.quote_folders);
        self.system_folders.extend(host.system_folders);
        self.for_clang.extend(host.for_clang);
    }

    /// Adds the flags that bear on parsing, from a command line that starts from another folder.
    pub fn append(&mut self, later: Self) {
        self.arguments.extend(later.arguments);
        self.pre_includes.extend(later.pre_includes);
        self.folders.extend(later.host_folders.into_iter().chain(later.folders));
        self.quote_folders.extend(later.quote_folders);
        self.system_folders.extend(later.system_folders);
        self.for_clang.extend(later.for_clang);
        self.architectures.extend(later.architectures);
        self.language = later.language.or(self.language.take());
        self.toolkit = later.toolkit.or(self.toolkit.take());
        self.is_separate |= later.is_separate;
    }

    pub fn has(&self, spellings: &[&str]) -> bool {
        self.arguments.iter().any(|argument| spellings.iter().any(|spelling| argument == spelling))
    }

    /// Where the user's headers are looked for, in order.
    pub fn include_folders(&self) -> Vec<PathBuf> {
        [&self.quote_folders[..], &self.host_folders, &self.folders].concat()
    }

    pub fn dialect(&self) -> Option<Dialect> {
        match (self.language.as_deref(), self.architectures.first()) {
            (Some("hip"), _) => Some(Dialect::Hip),
            (_, Some(gpu)) if gpu.starts_with("gfx") => Some(Dialect::Hip),
            (Some("cu" | "cuda"), _) | (_, Some(_)) => Some(Dialect::Cuda),
            _ => None,
        }
    }
}

/// What the first flag means, its value or else itself, and how many arguments it takes.
fn flag_at(arguments: &[OsString]) -> (Option<Meaning>, OsString, usize) {
    let argument = arguments[0].as_bytes();
    // Nim's own files start with `@` too.
    if let Some(file) = argument.strip_prefix(b"@").filter(|_| !Path::new(&arguments[0]).exists()) {
        return (Some(Meaning::FlagFile), OsStr::from_bytes(file).into(), 1);
    }
    for (meaning, spelling) in WITH_VALUE.iter().flat_map(|(meaning, all)| all.iter().map(|one| (*meaning, one))) {
        let is_joinable = spelling.len() == 2 && meaning != Meaning::Output || spelling.starts_with("-is");
        match argument.strip_prefix(spelling.as_bytes()) {
            Some([]) if arguments.len() > 1 => return (Some(meaning), arguments[1].clone(), 2),
            Some([b'=', value @ ..]) => return (Some(meaning), OsStr::from_bytes(value).into(), 1),
            Some(value @ [_, ..]) if is_joinable => return (Some(meaning), OsStr::from_bytes(value).into(), 1),
            _ => {}
        }
    }
    (None, arguments[0].clone(), 1)
}

/// Splits as a shell does.
pub fn words(text: &[u8]) -> Vec<OsString> {
    shlex::bytes::Shlex::new(text).map(OsString::from_vec).collect()
}

/// To nvcc, `A=1,B=2` and `A,B` are two macros. Other commas are left in the value, as hipcc leaves them.
fn macros(value: &OsStr) -> impl Iterator<Item = &OsStr> {
    let parts: Vec<_> = value.as_bytes().split(|&byte| byte == b',').collect();
    let name_length =
        |part: &[u8]| part.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    let is_macro = |part: &&[u8]| part.get(name_length(part)).map_or(!parts[0].contains(&b'='), |&next| next == b'=');
    let parts = if parts.iter().all(is_macro) { parts } else { vec![value.as_bytes()] };
    parts.into_iter().map(OsStr::from_bytes)
}

#[test]
fn a_list_of_macros_is_split_and_a_value_is_not() {
    let count = |value: &str| macros(value.as_ref()).count();
    assert_eq!(["A=1,B=2", "A,B", "A,B=2"].map(count), [2; 3]);
    assert_eq!(["A", "A=1", "SIZES=1,2", "TYPES=int,long", "F(a,b)=a", "T=pair<a,b>"].map(count), [1; 6]);
}

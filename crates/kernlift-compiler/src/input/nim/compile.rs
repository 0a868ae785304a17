//! Has Nim write C, and clang make bitcode of it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use super::runtime::LIBRARY_FOLDER;
use super::{entries, lines};
use crate::input::c::{self, Language};
use crate::input::{self, Extent};
use crate::{Error, Result, Sources};

const MODULES: [(&str, &str); 2] = [
    ("kernlift.nim", include_str!("../../../include/kernlift.nim")),
    ("kernlift_entries.nim", include_str!("kernlift_entries.nim")),
];

/// These override the project's configuration. Items share module-level `ref`s, so their counts must be atomic, and
/// only with threads on does each item get its own exception. A proc's frame of the stack trace tells its name.
const NIM_FLAGS: [&str; 17] = [
    "--compileOnly",
    "--noMain",
    "--cc:clang",
    "--os:linux",
    "--cpu:amd64",
    "--mm:atomicArc",
    "--threads:on",
    "--tlsEmulation:off",
    "--exceptions:goto",
    "--stackTrace:on",
    "--lineDir:on",
    "--debuginfo:off",
    "--hints:off",
    "--colors:off",
    "-d:useMalloc",
    "-d:noSignalHandler",
    "-d:kernlift",
];

/// A column would be one of the C. Lifetime markers would route each `goto` through a `switch`.
const CLANG_FLAGS: [&str; 5] =
    ["-Wno-everything", "-fno-strict-aliasing", "-gno-column-info", "-Xclang", "-disable-lifetime-markers"];

/// The options that are taken from the commands that Nim would run. Each may have its value in the next word.
const PASSED_ON: [&str; 6] = ["-I", "-D", "-U", "-include", "-isystem", "-std="];

/// Nim's list of the C files, each with the command that compiles it.
#[derive(serde::Deserialize)]
struct Plan {
    compile: Vec<(PathBuf, String)>,
}

pub struct Compiled {
    pub modules: Vec<Vec<u8>>,
    /// The files of `{.compile.}` pragmas.
    pub foreign: Vec<(PathBuf, Vec<u8>)>,
}

pub fn run(paths: &[&Path], sources: &Sources, requests: &[&str]) -> Result<Compiled> {
    let temporary = input::temporary_folder()?;
    let folder = temporary.path().canonicalize().map_err(|error| input::unreadable(temporary.path(), error))?;
    let plan = write_c(paths, sources, requests, &folder)?;
    let compile = |(file, command): &(PathBuf, String)| {
        let mut flags = passed_on(command);
        if !file.starts_with(&folder) {
            let language = if file.extension().is_some_and(|it| it == "c") { Language::C } else { Language::Cpp };
            return c::compile_with(file, language, sources, Extent::Usual, &flags);
        }
        // Debug info holds a digest of the text, which therefore must not name the temporary folder.
        let code = lines::pin(&String::from_utf8_lossy(&input::read_file(file)?));
        c::write(file, &code.replace(&format!("{}/", folder.display()), LIBRARY_FOLDER))?;
        let included = flags.iter().filter_map(|flag| Some(PathBuf::from(flag.to_str()?.strip_prefix("-I")?)));
        let library = included.into_iter().find(|folder| folder.join("nimbase.h").exists());
        for hidden in library.iter().chain([&folder]) {
            flags.push(format!("-ffile-prefix-map={}/={LIBRARY_FOLDER}", hidden.display()).into());
        }
        flags.extend(CLANG_FLAGS.map(OsString::from));
        // A `-D` is for Nim, and could clash with any name in its C.
        let sources = Sources { include_folders: sources.include_folders.clone(), ..Sources::default() };
        c::compile_with(file, Language::C, &sources, Extent::Usual, &flags)
    };
    let share = plan.compile.len().div_ceil(thread::available_parallelism().map_or(1, usize::from)).max(1);
    let bitcodes = thread::scope(|scope| {
        let start = |files| scope.spawn(move || <[_]>::iter(files).map(compile).collect::<Vec<_>>());
        let workers: Vec<_> = plan.compile.chunks(share).map(start).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().expect("a worker does not panic"))
            .collect::<Result<Vec<_>>>()
    })?;
    let all = plan.compile.into_iter().map(|(file, _)| file).zip(bitcodes);
    let (modules, foreign): (Vec<_>, _) = all.partition(|(file, _)| file.starts_with(&folder));
    Ok(Compiled { modules: modules.into_iter().map(|(_, bitcode)| bitcode).collect(), foreign })
}

/// The first file is the project, so that Nim reads its configuration, but `--eval` gives the main module's text.
fn write_c(paths: &[&Path], sources: &Sources, requests: &[&str], folder: &Path) -> Result<Plan> {
    for (name, text) in MODULES {
        c::write(&folder.join(name), text)?;
    }
    let whole = paths.iter().map(|path| path.canonicalize().map_err(|error| input::unreadable(path, error)));
    let whole = whole.collect::<Result<Vec<_>>>()?;
    let mut nim = Command::new(find_nim(paths[0])?);
    nim.arg("c").args(NIM_FLAGS).arg(format!("--eval:{}", entries::main_module(&whole, requests)));
    nim.arg(format!("--nimcache:{}", folder.display())).arg(format!("--out:{}/program", folder.display()));
    let searched = sources.include_folders.iter().map(PathBuf::as_path).chain([folder]);
    nim.args(searched.map(|folder| format!("--path:{}", folder.display())));
    nim.args(sources.defines.iter().map(|define| format!("-d:{define}")));
    input::run(nim.arg(&whole[0]), paths[0])?;

    let plan = folder.join("program.json");
    serde_json::from_slice(&input::read_file(&plan)?).map_err(|error| input::unreadable(&plan, error))
}

fn passed_on(command: &str) -> Vec<OsString> {
    let (mut words, mut flags) = (shlex::Shlex::new(command), Vec::new());
    while let Some(word) = words.next() {
        if PASSED_ON.iter().any(|option| word.starts_with(option)) {
            let value = PASSED_ON.contains(&word.as_str()).then(|| words.next()).flatten();
            flags.extend([word].into_iter().chain(value).map(OsString::from));
        }
    }
    flags
}

pub fn find_nim(input: &Path) -> Result<PathBuf> {
    env::var_os("KERNLIFT_NIM").map(PathBuf::from).or_else(|| which::which("nim").ok()).ok_or_else(|| {
        Error::Input(format!(
            "{} needs nim, which is not on PATH\n  = help: install Nim 2.2, or set KERNLIFT_NIM to its path",
            input.display()
        ))
    })
}

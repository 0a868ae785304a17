//! The wrapper around rustc and rustdoc. It adds flags after all of the user's, so none of those is lost.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use super::linker::Job;
use super::report::Report;
use super::settings::{self, Settings};
use super::{cannot_run, status_of, this_program, values_of};
use crate::closures::{Record, write_whole};
use crate::link::HOST_TRIPLE;
use crate::{Error, Result, input};

/// Captures are read from types in debug info, and the passes know functions by their mangled paths.
const FLAGS: [&str; 2] = ["-Cdebuginfo=2", "-Csymbol-mangling-version=v0"];

/// Where nothing optimises, rustc's own output is the bitcode that is needed, and an incremental build keeps it.
const EMITTING: [&str; 1] = ["--emit=llvm-bc"];

/// Otherwise it is among the temporary files. Functions that have the same code must keep their own addresses, by
/// which a launch knows them.
const SAVING: [&str; 2] = ["-Csave-temps", "-Cllvm-args=-opt-disable=mergefunc"];

/// The folders that `-Csave-temps` leaves do not tell whose they are, so only old ones are removed.
const TEMPORARY_FOLDER_AGE: Duration = Duration::from_secs(3600);

struct Arguments(Vec<String>);

impl Arguments {
    fn new(args: &[OsString]) -> Self {
        Self(args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect())
    }

    fn last(&self, name: &str) -> Option<&str> {
        values_of(&self.0, name).pop()
    }

    /// The value of `-C NAME=VALUE`, which is empty for `-C NAME`.
    fn codegen(&self, name: &str) -> Option<&str> {
        let options = [values_of(&self.0, "-C"), values_of(&self.0, "--codegen")].concat();
        let mut pairs = options.into_iter().rev().map(|option| option.split_once('=').unwrap_or((option, "")));
        pairs.find(|(key, _)| key.replace('_', "-") == name).map(|(_, value)| value)
    }

    fn is_optimised(&self) -> bool {
        self.codegen("opt-level").is_some_and(|level| level != "0") || self.0.iter().any(|arg| arg == "-O")
    }

    fn saves_temporaries(&self) -> bool {
        let is_on = |name| self.codegen(name).is_some_and(|value| !["n", "no", "off", "false"].contains(&value));
        self.is_optimised() || is_on("lto") || is_on("linker-plugin-lto")
    }

    /// Whether cargo wants code for the program itself, rather than for a build script, a macro or a question.
    fn makes_code(&self) -> bool {
        self.last("--error-format") == Some("json")
            && self.last("--emit").is_some_and(|kinds| kinds.split(',').any(|kind| kind == "link"))
            && self.last("--crate-name").is_some_and(|name| !name.starts_with("build_script_"))
            && self.last("--crate-type") != Some("proc-macro")
    }

    /// Adds the flags to `tool`, and tells the linker that it will run what to do.
    fn prepare(&self, tool: &mut Command, stem: Option<String>, folder: Option<PathBuf>) -> Result<Job> {
        if let Some(other) = self.last("--target").filter(|&target| target != HOST_TRIPLE) {
            return Err(Error::Input(format!("`cargo kernlift` builds programs for {HOST_TRIPLE}, not for {other}")));
        }
        let libraries =
            values_of(&self.0, "--extern").into_iter().filter_map(|it| Some(Path::new(it.split_once('=')?.1)));
        let job = Job {
            linker: self.codegen("linker").unwrap_or("cc").into(),
            record: Record {
                name: self.last("--crate-name").unwrap_or_default().into(),
                dependencies: libraries.map(folder_of_library).collect(),
                units: Vec::new(),
            },
            is_optimised: self.is_optimised(),
            // rustdoc does not pass `--emit` on.
            has_saved_bitcode: self.saves_temporaries() || stem.is_none(),
            stem,
            folder,
        };
        let mut linker = OsString::from("-Clinker=");
        linker.push(this_program()?);
        tool.args(FLAGS).args(if job.has_saved_bitcode { &SAVING[..] } else { &EMITTING }).arg(linker);
        tool.env(Job::VARIABLE, job.to_text());
        Ok(job)
    }
}

/// Where the record and the bitcode of a library's crate are kept.
fn folder_of_library(library: &Path) -> PathBuf {
    let stem = library.file_stem().unwrap_or_default().to_string_lossy();
    library.with_file_name(format!("{}.kernlift", stem.strip_prefix("lib").unwrap_or(&stem)))
}

/// `args` start with rustc's path.
pub fn wrap(args: &[OsString]) -> Result<ExitCode> {
    let (mut rustc, arguments) = (Command::new(&args[0]), Arguments::new(args));
    if arguments.0.last().is_some_and(|last| last.starts_with('@')) && arguments.0.len() <= 3 {
        return Err(Error::Input("cargo put rustc's arguments in a file, which `cargo kernlift` cannot read".into()));
    }
    let Some(output) = arguments.last("--out-dir").filter(|_| arguments.makes_code()).map(Path::new) else {
        return Err(cannot_run(rustc.args(&args[1..])));
    };
    let stem =
        [arguments.last("--crate-name"), arguments.codegen("extra-filename")].into_iter().flatten().collect::<String>();
    let folder = output.join(format!("{stem}.kernlift"));
    if arguments.saves_temporaries() {
        // Another LLVM would refuse a flag, in words that do not help.
        input::load_llvm()?;
        rustc.args(without_incremental(&args[1..]));
    } else {
        // These are rustc's defaults, which `--emit` would lower to one unit.
        let usual = if arguments.codegen("incremental").is_some() { "256" } else { "16" };
        rustc.args(&args[1..]).arg(format!("-Ccodegen-units={}", arguments.codegen("codegen-units").unwrap_or(usual)));
    }
    remove_temporaries(output, &stem);
    if Path::new(&args[0]).ends_with("rustc") {
        rustc.env("RUSTC", &args[0]);
    }
    let job = arguments.prepare(&mut rustc, Some(stem.clone()), Some(folder.clone()))?;
    Report::take(&folder);
    let status = status_of(&mut rustc)?;

    if status == ExitCode::SUCCESS && output.join(format!("lib{stem}.rlib")).exists() {
        job.keep_bitcode(output, &folder)?;
    }
    remove_temporaries(output, &stem);
    let report = Report::take(&folder).inspect(Report::print_for_cargo);
    if report.as_ref().is_some_and(|report| report.error.is_some()) {
        return Ok(ExitCode::FAILURE);
    }
    if status == ExitCode::SUCCESS && folder.exists() {
        let list = output.join(format!("{stem}.d"));
        add_dependencies(&list, &Record::read(&folder)?.files(&folder), &[])?;
        // A program with closures is linked again when the settings change, in the manifest or on the command line.
        if report.is_some() {
            add_dependencies(&list, settings::manifest().as_slice(), &[Settings::VARIABLE])?;
        }
    }
    Ok(status)
}

pub fn wrap_rustdoc(settings: &Settings, args: &[OsString]) -> Result<ExitCode> {
    let mut rustdoc = Command::new(&settings.rustdoc);
    rustdoc.args(args);
    if args.iter().any(|arg| arg == "--test") {
        Arguments::new(args).prepare(&mut rustdoc, None, None)?;
    }
    Err(cannot_run(&mut rustdoc))
}

/// A unit that an incremental build reuses leaves no temporary files.
fn without_incremental(args: &[OsString]) -> impl Iterator<Item = &OsStr> {
    let is_option = |at: usize| args.get(at).is_some_and(|arg| arg.as_encoded_bytes().starts_with(b"incremental="));
    let is_dropped = move |at: usize| {
        is_option(at)
            || args[at] == "-C" && is_option(at + 1)
            || args[at].as_encoded_bytes().starts_with(b"-Cincremental=")
    };
    (0..args.len()).filter(move |&at| !is_dropped(at)).map(|at| args[at].as_os_str())
}

fn remove_temporaries(output: &Path, stem: &str) {
    let start = format!("{stem}.");
    for file in input::files_in(output) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let age = || file.metadata().ok()?.modified().ok()?.elapsed().ok();
        if name.starts_with(&start) && (name.ends_with(".bc") || name.ends_with(".rcgu.o")) {
            let _ = fs::remove_file(&file);
        } else if name.len() == "rustc123456".len()
            && (name.starts_with("rustc") || name.starts_with("rmeta"))
            && !name.contains(['.', '-'])
            && age() > Some(TEMPORARY_FOLDER_AGE)
        {
            let _ = fs::remove_dir_all(&file);
        }
    }
}

/// Adds to rustc's `list` of what cargo must watch.
fn add_dependencies(list: &Path, files: &[PathBuf], variables: &[&str]) -> Result<()> {
    let files = files.iter().map(|file| format!(" {}", file.to_string_lossy().replace(' ', "\\ ")));
    // Cargo would split a path at any other white space, and then never find it.
    let files: String = files.filter(|file| !file.contains(|it: char| it.is_whitespace() && it != ' ')).collect();
    let mut text = String::from_utf8_lossy(&input::read_file(list)?).replacen('\n', &format!("{files}\n"), 1);
    for name in variables {
        text += &format!("\n# env-dep:{name}={}\n", std::env::var(name).unwrap_or_default().replace('\\', "\\\\"));
    }
    write_whole(list, text.as_bytes())
}

//! Stands in for nvcc or hipcc: annotates copies of the sources, and runs the real compiler on those.

mod mirror;

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::SystemTime;

use crate::cuda::{self, Marking, Unit, toolkit};
use crate::edits::Edits;
use crate::flags::{Dialect, Flags};
use crate::source::{Sources, current_folder};
use crate::{Error, Result, message, nesting};
use mirror::Mirror;

/// With these, the compiler makes no code.
const ONLY_PREPROCESSING: [&str; 6] =
    ["-E", "--preprocess", "-M", "-MM", "--generate-dependencies", "--generate-nonsystem-dependencies"];

/// The whole of the `kernlift-nvcc` program.
pub fn nvcc() -> ExitCode {
    main(Dialect::Cuda)
}

/// The whole of the `kernlift-hipcc` program.
pub fn hipcc() -> ExitCode {
    main(Dialect::Hip)
}

fn main(dialect: Dialect) -> ExitCode {
    let mut arguments: Vec<_> = env::args_os().skip(1).collect();
    let result = real_compiler(dialect, &mut arguments)
        .and_then(|compiler| nesting::on_large_stack(|| compile(&compiler, dialect, &arguments)));
    result.unwrap_or_else(|error| {
        say(&if let Error::Refused(text) = error { text } else { format!("error: {error}") });
        ExitCode::FAILURE
    })
}

/// As CMake's launcher, the wrapper gets the compiler for its first argument.
fn real_compiler(dialect: Dialect, arguments: &mut Vec<OsString>) -> Result<PathBuf> {
    let name = toolkit::compiler_name(dialect);
    let is_compiler = |first: &OsString| {
        let file_name = Path::new(first).file_name().unwrap_or_default();
        [name, "clang++", "amdclang++"].iter().any(|known| file_name == *known)
            && !first.as_encoded_bytes().starts_with(b"-")
    };
    if arguments.first().is_some_and(is_compiler) {
        return Ok(arguments.remove(0).into());
    }
    let variable = format!("KERNLIFT_{}", name.to_uppercase());
    let found = env::var_os(&variable).map(PathBuf::from).or_else(|| toolkit::compiler(dialect));
    found.ok_or_else(|| Error::Input(format!("cannot find {name}\n  = help: put it on PATH, or set {variable} to it")))
}

fn compile(compiler: &Path, dialect: Dialect, arguments: &[OsString]) -> Result<ExitCode> {
    let folder = current_folder()?;
    let flags = Flags::parse(arguments, &folder)?;
    let mut all_flags = flags.clone();
    for variable in toolkit::flag_variables(dialect) {
        let words = crate::flags::words(env::var_os(variable).unwrap_or_default().as_encoded_bytes());
        all_flags.append(Flags::parse(&words, &folder)?);
    }
    let (sources, mut edits) = (Sources::default(), Edits::default());
    // Under any other name, it still lies in its toolkit.
    let named = compiler.with_file_name(toolkit::compiler_name(dialect));
    let units = flags.inputs.iter().map(|(_, path)| Unit::new(path, Some(named.clone()), all_flags.clone()));
    let units: Vec<_> = units
        .filter(|unit| unit.path.is_file() && unit.is_for_gpu() && !cuda::has_no_device_code(unit, &sources))
        .collect();
    if units.is_empty() || flags.has(&ONLY_PREPROCESSING) {
        return run(compiler, arguments);
    }
    let mut has_imports = false;
    for unit in &units {
        has_imports |= cuda::import_from_other_modules(unit, &sources);
    }
    let marking = match cuda::mark(&units, &sources, &mut edits) {
        Err(Error::Refused(errors)) => return run_unchanged(compiler, arguments, &errors),
        result => result?,
    };
    let Marking { errors, warnings, missing_flags, files } = marking;
    if !errors.is_empty() {
        // nvcc only warns of a host function that a marked one calls, and makes code that is wrong.
        let errors = message::errors(&errors);
        return if edits.is_empty() {
            run_unchanged(compiler, arguments, &errors)
        } else {
            Err(Error::Refused(errors))
        };
    }
    warnings.iter().for_each(|warning| say(&warning.as_warning()));
    let added = missing_flags.into_keys().map(OsString::from);
    if edits.is_empty() && !has_imports {
        return run(compiler, &added.chain(arguments.iter().cloned()).collect::<Vec<_>>());
    }
    let failed =
        |error| Error::Input(format!("cannot make an annotated copy in {}: {error}", env::temp_dir().display()));
    let mirror = Mirror::of(&files, &flags, &sources, &edits).map_err(failed)?;
    let status = run(compiler, &added.chain(mirror.arguments(&flags)).collect::<Vec<_>>())?;
    mirror
        .restore_dependencies(&flags)
        .map_err(|error| Error::Input(format!("cannot write the list of dependencies: {error}")))?;
    // Nim keeps an object that is newer than its own module's file, but this one depends on other modules too.
    if let Some(object) = flags.output.as_ref().filter(|_| has_imports && status == ExitCode::SUCCESS) {
        let aged = File::open(object).and_then(|object| object.set_modified(SystemTime::UNIX_EPOCH));
        aged.map_err(|error| Error::Input(format!("cannot set the time of {}: {error}", object.display())))?;
    }
    Ok(status)
}

/// The compiler has the last word on code that was not annotated, since it may accept what libclang does not.
fn run_unchanged(compiler: &Path, arguments: &[OsString], errors: &str) -> Result<ExitCode> {
    let status = run(compiler, arguments)?;
    if status == ExitCode::SUCCESS {
        say(&format!(
            "warning: kernlift annotated nothing: {}",
            errors.lines().next().unwrap_or_default().trim_start_matches("error: ")
        ));
    } else {
        say(&format!("\nkernlift annotated nothing, for this reason:\n{errors}"));
    }
    Ok(status)
}

fn run(compiler: &Path, arguments: &[OsString]) -> Result<ExitCode> {
    let status = Command::new(compiler).args(arguments).status();
    let status = status.map_err(|error| Error::Input(format!("cannot run {}: {error}", compiler.display())))?;
    // A shell reports a signal so.
    Ok(ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8))
}

fn say(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

//! `cargo kernlift`: runs cargo with this program as its wrapper around rustc and rustdoc, and as their linker.
//!
//! Around rustc it keeps each crate's unoptimised bitcode. As the linker it compiles the closures in that bitcode,
//! and adds them to the program.

mod linker;
mod report;
mod rustc;
mod section;
mod settings;

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

pub use settings::Flags;

use crate::{Error, Result};
use settings::Settings;

/// Within cargo's target folder. Only the finished programs go where plain cargo puts its own.
///
/// The number must change with the form of a crate's record, since cargo compiles no library again for a new wrapper.
const BUILD_FOLDER: &str = "cargo-kernlift/1";

/// Replaces this process by `cargo VERB ARGS...`. It returns only if that fails.
pub fn run_cargo(verb: &str, flags: Flags, args: &[OsString]) -> Error {
    cargo(verb, flags, args).map_or_else(|error| error, |mut cargo| cannot_run(&mut cargo))
}

/// Does what cargo, rustc or rustdoc started this program for. `None` if none of them did.
pub fn run_as_tool(args: &[OsString]) -> Option<Result<ExitCode>> {
    let settings = Settings::from_environment()?;
    Some(match linker::Job::from_environment() {
        Some(job) => linker::run(&job, &settings, args),
        None if args.first()?.as_encoded_bytes().starts_with(b"-") => rustc::wrap_rustdoc(&settings, args),
        None => rustc::wrap(args),
    })
}

fn cargo(verb: &str, flags: Flags, args: &[OsString]) -> Result<Command> {
    let config = cargo_config2::Config::load().map_err(|error| Error::Input(error.to_string()))?.build;
    let own_args = args.iter().take_while(|arg| *arg != "--").map(|arg| arg.to_string_lossy().into_owned());
    let named = values_of(&own_args.collect::<Vec<_>>(), "--target-dir").last().map(PathBuf::from);
    let named = named.map(|folder| std::path::absolute(&folder).unwrap_or(folder));
    let folder = config.build_dir.or(named).or(config.target_dir).unwrap_or("{workspace-root}/target".into());
    let (this, settings) = (this_program()?, Settings::new(flags, config.rustdoc.unwrap_or("rustdoc".into()))?);

    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.arg(verb);
    // Unlike variables, these do not pass to the program that cargo runs.
    for (key, path) in [("build-dir", &folder.join(BUILD_FOLDER)), ("rustc-wrapper", &this), ("rustdoc", &this)] {
        cargo.arg(format!("--config=build.{key}={}", toml::Value::from(path.to_string_lossy().into_owned())));
    }
    for outranking in ["RUSTC_WRAPPER", "RUSTDOC", linker::Job::VARIABLE] {
        cargo.env_remove(outranking);
    }
    cargo.env(Settings::VARIABLE, settings.to_text()).args(args);
    Ok(cargo)
}

fn this_program() -> Result<PathBuf> {
    env::current_exe().map_err(|error| Error::Input(format!("cannot find this program's own file: {error}")))
}

/// Of each `--name VALUE` and `--name=VALUE`, or `-N VALUE` and `-NVALUE`.
fn values_of<'a>(args: &'a [String], name: &str) -> Vec<&'a str> {
    let joint = if name.starts_with("--") { "=" } else { "" };
    let value = |(at, arg): (usize, &'a String)| match arg.strip_prefix(name)? {
        "" => args.get(at + 1).map(String::as_str),
        rest => rest.strip_prefix(joint),
    };
    args.iter().enumerate().filter_map(value).collect()
}

/// Replaces this process by `command`, or else tells why not.
fn cannot_run(command: &mut Command) -> Error {
    let error = command.exec();
    not_started(command, &error)
}

fn status_of(command: &mut Command) -> Result<ExitCode> {
    let status = command.status().map_err(|error| not_started(command, &error))?;
    Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
}

fn not_started(command: &Command, error: &std::io::Error) -> Error {
    Error::Input(format!("cannot run {}: {error}", Path::new(command.get_program()).display()))
}

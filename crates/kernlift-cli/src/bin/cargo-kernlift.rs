//! `cargo kernlift`. cargo and rustc also start this program, as their wrapper and their linker.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use kernlift_cli::message;
use kernlift_compiler::Error;
use kernlift_compiler::cargo_build::{self, Flags};

const VERBS: [&str; 4] = ["build", "run", "test", "bench"];

const HELP: &str = "\
Runs cargo, and compiles the closures that the program launches for GPUs and SIMD CPUs

Usage: cargo kernlift build|run|test|bench [OPTIONS] [cargo's own flags]

Options:
      --gpu <T>      sm_75 or later, or a gfxN; may be repeated [default: sm_75, which runs on all later GPUs]
      --math <M>     software, vendor or approx [default: software]
      --heap <SIZE>  The heap of kernels that allocate, such as 512M
  -h, --help         Print help
  -V, --version      Print version

`[package.metadata.kernlift]` can set `targets`, `math`, `heap` and `stack`. The options outrank it.";

fn main() -> ExitCode {
    let all: Vec<_> = env::args_os().skip(1).collect();
    let args = if all.first().is_some_and(|first| first == "kernlift") { &all[1..] } else { &all[..] };
    let first = args.first().and_then(|first| first.to_str()).unwrap_or_default();
    if args.len() == all.len()
        && !VERBS.contains(&first)
        && let Some(result) = cargo_build::run_as_tool(args)
    {
        return result.unwrap_or_else(fail);
    }
    let asks_for_help = args.iter().take(2).any(|arg| arg == "-h" || arg == "--help");
    match first {
        _ if asks_for_help || first == "help" => print(HELP),
        "-V" | "--version" => print(concat!("cargo-kernlift ", env!("CARGO_PKG_VERSION"))),
        _ if !VERBS.contains(&first) => usage("the command must be build, run, test or bench"),
        verb => match split(&args[1..]) {
            Ok((flags, cargos)) => fail(cargo_build::run_cargo(verb, flags, &cargos)),
            Err(problem) => usage(&problem),
        },
    }
}

/// Takes kernlift's flags from among cargo's, which a parser would have to know.
fn split(args: &[OsString]) -> Result<(Flags, Vec<OsString>), String> {
    let (mut flags, mut cargos, mut args) = (Flags::default(), Vec::new(), args.iter());
    while let Some(arg) = args.next() {
        let text = arg.to_string_lossy();
        let (name, joined) =
            text.split_once('=').map_or((&*text, None), |(name, value)| (name, Some(value.to_owned())));
        let mut value = || {
            let following = || Some(args.next()?.to_string_lossy().into_owned());
            joined.clone().or_else(following).ok_or_else(|| format!("`{name}` needs a value"))
        };
        match name {
            "--gpu" => flags.gpus.extend(value()?.split(',').map(str::to_owned)),
            "--math" => flags.math = Some(value()?),
            "--heap" => flags.heap = Some(value()?),
            "--" => cargos.extend([arg].into_iter().chain(&mut args).cloned()),
            _ => cargos.push(arg.clone()),
        }
    }
    flags.check().map(|()| (flags, cargos))
}

fn print(text: &str) -> ExitCode {
    let _ = writeln!(io::stdout(), "{text}");
    ExitCode::SUCCESS
}

fn usage(problem: &str) -> ExitCode {
    message(&format!("error: {problem}\n\nFor more information, try `cargo kernlift --help`."));
    ExitCode::from(2)
}

fn fail(error: Error) -> ExitCode {
    let start = if matches!(error, Error::Refused(_)) { "" } else { "error: " };
    message(&format!("{start}{}", error.to_string().trim_end()));
    ExitCode::FAILURE
}

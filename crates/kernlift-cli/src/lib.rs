//! The commands of the `kernlift` program. This is no API for others, and may change in any release.
#![doc(hidden)]

mod annotate;
mod argument;
mod build;
mod command_line;
mod crash;
mod devices;
mod diff;
pub mod embedded;
mod explain;
mod failure;
mod npy;
mod npz;
mod operand;
mod output;
mod run;

use std::process::ExitCode;

use command_line::Command;

pub fn main() -> ExitCode {
    let command = Command::from_environment();
    command.code().into_iter().for_each(crash::blame_bitcode);
    let result = match command {
        Command::Build(command) => build::build(&command),
        Command::Check(command) => build::check(&command),
        Command::Explain(command) => explain::explain(&command),
        Command::Run(command) => run::run(&command),
        Command::Diff(command) => diff::diff(command),
        Command::Annotate(command) => annotate::annotate(command),
        Command::Devices => devices::devices(),
        Command::Completions { shell } => output::print(&Command::completions(shell)),
    };
    result.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}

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
#[cfg(test)]
mod fuzz;
mod interrupt;
mod messages;
mod npy;
mod npz;
mod operand;
mod output;
mod progress;
mod run;

use std::process::ExitCode;

use command_line::Command;
pub use messages::message;

pub fn main() -> ExitCode {
    let command = Command::from_environment();
    let scratch = interrupt::watch();
    scratch.path().into_iter().for_each(crash::remove_if_empty);
    progress::show_on_a_terminal();
    command.code().into_iter().for_each(crash::blame_bitcode);
    let result = match command {
        Command::Build(command) => build::build(&command).map(std::mem::forget),
        Command::Check(command) => build::check(&command),
        Command::Explain(command) => explain::explain(&command),
        Command::Run(command) => run::run(&command),
        Command::Diff(command) => diff::diff(command),
        Command::Annotate(command) => annotate::annotate(command),
        Command::Devices => devices::devices(),
        Command::Completions { shell } => output::print(&Command::completions(shell)),
    };
    if result.is_err() {
        interrupt::end_if_it_came();
    }
    result.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}

//! The commands as functions, for the Python package. It passes a command line, so the two cannot differ in an option.

use std::ffi::OsString;

use clap::{CommandFactory, Parser};
use kernlift::{Device, Module};

use crate::command_line::{Code, Command, Format};
pub use crate::failure::Failure;
use crate::failure::Result;
use crate::{build, explain, run};

#[derive(Parser)]
struct Compile {
    #[command(flatten)]
    code: Code,
}

/// Runs `build`, `check` or `explain`, and returns its text. An explanation holds its refusals, and does not fail.
pub fn command(words: Vec<OsString>) -> Result<String> {
    match parse(words)? {
        Command::Build(command) => build::build(&command).map(|_| String::new()),
        Command::Check(command) => build::check(&command).map(|()| String::new()),
        Command::Explain(command) => Ok(match (explain::render(&command)?, command.format) {
            ((text, refusals), Format::Text) if !refusals.is_empty() => format!("{text}\n{}", refusals.join("\n\n")),
            ((text, _), _) => text,
        }),
        _ => Err(Failure::Usage("only build, check and explain are functions".into())),
    }
}

/// Loads what `run` would for these inputs, entries and flags.
pub fn load(words: Vec<OsString>, device: &Device) -> Result<Module> {
    run::load_module(&parse::<Compile>(words)?.code, device)
}

/// The long flags of `command`, or those of [`load`] if there is none of that name.
pub fn flags(command: &str) -> Vec<String> {
    let command = Command::command().find_subcommand(command).cloned().unwrap_or_else(Compile::command);
    command.get_arguments().filter_map(|argument| argument.get_long()).map(String::from).collect()
}

fn parse<T: Parser>(words: Vec<OsString>) -> Result<T> {
    T::try_parse_from(["kernlift".into()].into_iter().chain(words)).map_err(|error| {
        // The rest is about using a terminal.
        let text = error.to_string();
        Failure::Usage(text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().into())
    })
}

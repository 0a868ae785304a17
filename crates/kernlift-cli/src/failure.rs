//! How a command fails: what is printed, and the exit status.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use crate::message;

pub type Result<T> = std::result::Result<T, Failure>;

pub enum Failure {
    /// The command line is wrong.
    Usage(String),
    /// An input is refused, or the work failed.
    Error(String),
    /// As `Error`, with text that is ready to print.
    Diagnostics(String),
}

impl Failure {
    pub fn of_file(action: &str, path: &Path, cause: impl Display) -> Self {
        Self::Error(format!("cannot {action} {}: {cause}", path.display()))
    }

    pub fn report(self) -> ExitCode {
        match &self {
            Self::Usage(text) | Self::Error(text) => message(&format!("error: {text}")),
            Self::Diagnostics(text) => message(text.trim_end()),
        }
        ExitCode::from(if matches!(self, Self::Usage(_)) { 2 } else { 1 })
    }
}

impl From<kernlift::Error> for Failure {
    fn from(error: kernlift::Error) -> Self {
        use kernlift::Error::{Argument, ArgumentCount, UnknownDevice, Usage};
        match &error {
            UnknownDevice(name) if let Some(meant) = nearest_device(name) => {
                Self::Usage(format!("{error}\n  = help: did you mean `{meant}`?"))
            }
            Argument { .. } | ArgumentCount(_) | UnknownDevice(_) | Usage(_) => Self::Usage(error.to_string()),
            _ => Self::Error(error.to_string()),
        }
    }
}

fn nearest_device(name: &str) -> Option<&'static str> {
    let kind = name.trim_end_matches(|it: char| it == ':' || it.is_ascii_digit()).to_lowercase();
    ["cpu", "ptx-sim", "cuda", "hip", "opencl"]
        .into_iter()
        .find(|known| strsim::damerau_levenshtein(known, &kind) <= 1 && kind != "gpu")
}

impl From<kernlift_compiler::Error> for Failure {
    fn from(error: kernlift_compiler::Error) -> Self {
        match error {
            kernlift_compiler::Error::Refused(text) => Self::Diagnostics(text),
            _ => Self::Error(error.to_string()),
        }
    }
}

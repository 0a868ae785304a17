//! What the linker tells the wrapper around rustc. rustc would bury it under the linker's command line.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Result;
use crate::check::Diagnostic;
use crate::closures::{read_json, write_json};

const FILE: &str = "report";

/// Follows the diagnostic of each choice that cannot run.
const CHOICE_NOTE: &str = "  = note: a launch captures something of this type, and fails if the host chooses this one";

/// Each text is one or more whole diagnostics.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub error: Option<String>,
    pub warnings: Vec<String>,
}

impl Report {
    pub fn leave(&self, folder: &Path) -> Result<()> {
        write_json(&folder.join(FILE), self)
    }

    /// `None` if no program with the runtime in it was linked since the last time.
    pub fn take(folder: &Path) -> Option<Self> {
        read_json(&folder.join(FILE)).filter(|_| fs::remove_file(folder.join(FILE)).is_ok())
    }

    /// As rustc prints its own diagnostics.
    pub fn print_for_cargo(&self) {
        for text in self.warnings.iter().flat_map(|all| each_of(all)) {
            eprintln!("{}", diagnostic("warning", &format!("{text}\n{CHOICE_NOTE}")));
        }
        for text in self.error.iter().flat_map(|all| each_of(all)) {
            eprintln!("{}", diagnostic("error", text));
        }
    }
}

fn each_of(diagnostics: &str) -> impl Iterator<Item = &str> {
    diagnostics.trim_start_matches("error: ").split("\n\nerror: ").map(str::trim_end)
}

fn diagnostic(level: &str, text: &str) -> Value {
    json!({
        "$message_type": "diagnostic",
        "message": text.lines().next(),
        "code": null,
        "level": level,
        "spans": Vec::from_iter(span(text)),
        "children": [],
        "rendered": format!("{level}: {text}\n\n"),
    })
}

/// For editors.
fn span(text: &str) -> Option<Value> {
    let [column, line, file] = Diagnostic::place_in(text)?.rsplitn(3, ':').collect::<Vec<_>>()[..] else { return None };
    let (line, column): (u32, u32) = (line.parse().ok()?, column.parse().ok()?);
    Some(json!({
        "file_name": file,
        "byte_start": 0,
        "byte_end": 0,
        "line_start": line,
        "line_end": line,
        "column_start": column,
        "column_end": column + 1,
        "is_primary": true,
        "text": [],
    }))
}

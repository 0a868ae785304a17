//! `kernlift annotate`. Doc comments on its flags are the program's help.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use kernlift_annotate::{Change, Error, Request};

use crate::failure::{Failure, Result};
use crate::{message, output};

#[derive(Args)]
#[command(
    after_help = "With no flag it prints a unified diff. To edit nothing, build with kernlift-nvcc or kernlift-hipcc."
)]
pub struct Annotate {
    /// .cu, .hip, .cpp or .cl files, headers, folders, or a compile_commands.json
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Edit the files, and the headers that they include
    #[arg(long, group = "action")]
    in_place: bool,
    /// Only list the files that would change, and fail if there is one
    #[arg(long, group = "action")]
    check: bool,
    /// Write the result for one source here
    #[arg(short, long, value_name = "FILE", group = "action")]
    output: Option<PathBuf>,
    /// Never edit this file or folder
    #[arg(long = "exclude", value_name = "PATH")]
    excluded: Vec<PathBuf>,
    /// A compile_commands.json or its folder [default: the nearest above each source, or in a build folder there]
    #[arg(short = 'p', long, value_name = "PATH", help_heading = "CUDA and HIP")]
    compile_commands: Option<PathBuf>,
    /// Define INLINE and NOINLINE in this file alone
    #[arg(long, value_name = "FILE", help_heading = "OpenCL C")]
    macro_header: Option<PathBuf>,
    /// Take inline and noinline out, instead of moving them to macros
    #[arg(long, conflicts_with = "macro_header", help_heading = "OpenCL C")]
    drop_inline: bool,
    /// As nvcc, hipcc or the OpenCL runtime takes them, such as -I include -D NAME
    #[arg(last = true, value_name = "COMPILER_FLAG")]
    compiler_flags: Vec<OsString>,
}

pub fn annotate(command: Annotate) -> Result<()> {
    if command.output.is_some() && !matches!(&command.files[..], [file] if !file.is_dir()) {
        return Err(Failure::Usage("-o takes one source; use --in-place for several".into()));
    }
    let mut request = Request::default();
    (request.files, request.compiler_flags) = (command.files, command.compiler_flags);
    (request.excluded, request.compile_commands) = (command.excluded, command.compile_commands);
    (request.macro_header, request.drop_inline) = (command.macro_header, command.drop_inline);
    request.leave_includes = command.output.is_some();
    let outcome = kernlift_annotate::annotate(&request).map_err(|error| match error {
        Error::Usage(message) => Failure::Usage(message),
        Error::Refused(text) => Failure::Diagnostics(text),
        _ => Failure::Error(error.to_string()),
    })?;
    outcome.warnings.iter().for_each(|warning| message(&format!("{warning}\n")));

    let changes = outcome.changes;
    if let Some(path) = &command.output {
        write_one(&request.files[0], changes, path)
    } else if command.in_place {
        output::write_files(&changes.iter().map(|change| (&*change.path, change.new.clone())).collect::<Vec<_>>())
    } else if command.check && !changes.is_empty() {
        let lines: Vec<_> = changes.iter().map(|change| format!("{} would change", change.path.display())).collect();
        Err(Failure::Error(lines.join("\nerror: ")))
    } else {
        output::print(&changes.iter().flat_map(Change::diff).collect::<Vec<_>>())
    }
}

fn write_one(source: &Path, mut changes: Vec<Change>, output: &Path) -> Result<()> {
    if let Some(other) = changes.iter().find(|change| output::followed(&change.path) != output::followed(source)) {
        let help = "use --in-place, or apply the diff that is printed without -o";
        return Err(Failure::Error(format!(
            "{} must change too, and -o writes one file\n  = help: {help}",
            other.path.display()
        )));
    }
    let text = match changes.pop() {
        Some(change) => change.new,
        None => fs::read(source).map_err(|error| Failure::of_file("read", source, error))?,
    };
    output::write_files(&[(output, text)])
}

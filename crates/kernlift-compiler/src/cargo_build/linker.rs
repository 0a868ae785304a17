//! Stands in for the linker: compiles the program's closures, and has the real one link them in.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use serde::{Deserialize, Serialize};

use super::report::Report;
use super::section::Section;
use super::settings::Settings;
use super::status_of;
use crate::closures::{self, Compiled, Crates, Record, write_whole};
use crate::{Error, Result, input};

/// What the wrapper around rustc tells the linker.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub linker: PathBuf,
    /// Of the crate that is being linked, without its units.
    pub record: Record,
    /// Starts the names of the crate's files. This and the folder of its record are not known for a doctest.
    pub stem: Option<String>,
    pub folder: Option<PathBuf>,
    pub is_optimised: bool,
    pub has_saved_bitcode: bool,
}

impl Job {
    pub const VARIABLE: &str = "KERNLIFT_CARGO_LINK";

    pub fn from_environment() -> Option<Self> {
        serde_json::from_str(&env::var(Self::VARIABLE).ok()?).ok()
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// Makes the crate's record in `folder`, from the bitcode that rustc left in `output`.
    pub fn keep_bitcode(&self, output: &Path, folder: &Path) -> Result<()> {
        let start = self.stem.as_ref().map(|stem| format!("{stem}.")).unwrap_or_default();
        let end = if self.has_saved_bitcode { ".rcgu.no-opt.bc" } else { ".bc" };
        let is_unit = |name: &str| name.starts_with(&start) && name.ends_with(end);
        let files = input::files_in(output).into_iter();
        let units = files.filter(|file| is_unit(&file.file_name().unwrap_or_default().to_string_lossy()));
        self.record.clone().store(folder, &units.map(|file| input::read_file(&file)).collect::<Result<Vec<_>>>()?)
    }
}

pub fn run(job: &Job, settings: &Settings, args: &[OsString]) -> Result<ExitCode> {
    let link = |args: &[&OsString], added: Option<&Path>| status_of(Command::new(&job.linker).args(args).args(added));
    let all_args: Vec<_> = args.iter().collect();
    let Some(program) = args.windows(2).find(|pair| pair[0] == "-o").map(|pair| Path::new(&pair[1])) else {
        return Err(Error::Input(
            "rustc put the linker's arguments in a file, which `cargo kernlift` cannot read".into(),
        ));
    };
    let folder = job.folder.clone().unwrap_or_else(|| program.with_extension("kernlift"));
    let mut compiled = match compile(job, settings, program, &folder) {
        Ok(Some(compiled)) => compiled,
        Ok(None) => return link(&all_args, None),
        Err(error) if job.folder.is_none() => return Err(error),
        Err(error) => {
            Report { error: Some(error.to_string()), warnings: Vec::new() }.leave(&folder)?;
            // rustc goes on to read the program, and the wrapper then fails in its place.
            return link(&all_args, None);
        }
    };
    Report { error: None, warnings: std::mem::take(&mut compiled.warnings) }.leave(&folder)?;

    let (mut section, object) = (Section::new(compiled), folder.join("closures.o"));
    let link_with =
        |section: &Section, args| write_whole(&object, &section.object()?).and_then(|()| link(args, Some(&object)));
    if !section.needs_addresses() {
        return link_with(&section, &all_args);
    }
    // The addresses come from the symbol table of a first link.
    let with_symbols: Vec<_> = args.iter().filter(|arg| !removes_symbols(&arg.to_string_lossy())).collect();
    loop {
        let status = link_with(&section, &with_symbols)?;
        if status != ExitCode::SUCCESS {
            return Ok(status);
        }
        if section.fill_in(program)? {
            return if with_symbols.len() == args.len() { Ok(status) } else { link_with(&section, &all_args) };
        }
    }
}

fn removes_symbols(arg: &str) -> bool {
    ["-s", "--strip-all", "-x", "--discard-all"].contains(&arg.strip_prefix("-Wl,").unwrap_or(arg))
}

/// `None` for a program that does not use kernlift.
fn compile(job: &Job, settings: &Settings, program: &Path, folder: &Path) -> Result<Option<Compiled>> {
    job.keep_bitcode(program.parent().unwrap_or(program), folder)?;
    let crates = Crates::of(folder, &settings.compiler)?;
    if !crates.has_runtime() {
        return Ok(None);
    }
    let (recipe, stack_bytes) = settings.recipe(job.is_optimised)?;
    let mut compiled = closures::compile(&crates, &recipe, folder)?;
    compiled.table.stack_bytes = stack_bytes;
    Ok(Some(compiled))
}

//! What is kept of one compiled crate: its bitcode and a record, in a folder of its own.
//!
//! Only rustc can make these again. So cargo is told that the crate depends on them, and compiles it again once one
//! has changed or is missing.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::disk;
use crate::{Error, Result, input};

const FILE: &str = "record";

/// The files are dated this long after the epoch. Cargo takes one that is newer than a build's start for changed.
const DATE: Duration = Duration::from_secs(1_000_000_000);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    /// Their folders.
    pub dependencies: Vec<PathBuf>,
    /// The names of their files.
    pub units: Vec<String>,
}

impl Record {
    /// Keeps `units` in `folder`, and removes the ones that were there before, with their summaries.
    pub fn store(mut self, folder: &Path, units: &[Vec<u8>]) -> Result<()> {
        self.units = units.iter().map(|unit| disk::write_by_digest(folder, "bc", unit)).collect::<Result<_>>()?;
        disk::write_json(&folder.join(FILE), &self)?;
        for file in input::files_in(folder) {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if name.contains(".bc") && !self.units.iter().any(|unit| name.starts_with(unit)) {
                let _ = fs::remove_file(&file);
            }
        }
        self.files(folder).iter().try_for_each(|file| {
            let dated = fs::File::open(file).and_then(|file| file.set_modified(UNIX_EPOCH + DATE));
            dated.map_err(|error| disk::unwritable(file, error))
        })
    }

    /// Its own and the bitcode's.
    pub fn files(&self, folder: &Path) -> Vec<PathBuf> {
        self.units.iter().map(String::as_str).chain([FILE]).map(|name| folder.join(name)).collect()
    }

    /// That of a macro or of a crate of the toolchain, which have no folder, is empty.
    pub fn read(folder: &Path) -> Result<Self> {
        let file = folder.join(FILE);
        if folder.exists() { disk::read_json(&file).ok_or_else(|| discard(&file)) } else { Ok(Self::default()) }
    }
}

pub fn read_unit(file: &Path) -> Result<Vec<u8>> {
    disk::read_by_digest(file).ok_or_else(|| discard(file))
}

/// For damage that cargo did not see.
fn discard(file: &Path) -> Error {
    let _ = fs::remove_file(file);
    Error::Input(format!("{} is damaged\n  = help: build again, which compiles its crate anew", file.display()))
}

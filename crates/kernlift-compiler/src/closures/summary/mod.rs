//! Facts about one unit of bitcode. Each kind is worked out when it is first needed, and kept beside the unit.

mod code;
mod launches;
mod lines;
mod text;
mod values;

use std::fs;
use std::io::Write;
use std::path::Path;

use kernlift_llvm::{Module, Session};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use code::{Code, State, Symbol};
pub use launches::Launches;
pub use values::Values;

use crate::{Error, Result, input, link, passes};

pub trait Summary: Serialize + DeserializeOwned {
    /// Ends the file's name.
    const KIND: &str;
    const NEEDS_BODIES: bool = true;

    fn of(module: &Module) -> Result<Self>;
}

/// The names in a unit, as sorted [`symbol_number`]s.
#[derive(Serialize, Deserialize)]
pub struct Symbols {
    pub exported: Vec<u64>,
    pub imported: Vec<u64>,
    pub may_launch: bool,
}

impl Summary for Symbols {
    const KIND: &str = "symbols";
    const NEEDS_BODIES: bool = false;

    fn of(module: &Module) -> Result<Self> {
        let mut symbols = Self { exported: Vec::new(), imported: Vec::new(), may_launch: false };
        for global in module.globals() {
            let name = global.name();
            symbols.may_launch |= passes::closures::is_entry(&name);
            if global.is_declaration() {
                symbols.imported.push(symbol_number(&name));
            } else if !global.is_local() {
                symbols.exported.push(symbol_number(&name));
            }
        }
        symbols.exported.sort_unstable();
        symbols.imported.sort_unstable();
        Ok(symbols)
    }
}

pub fn digest(bytes: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes.as_ref())
}

/// The same for every copy of a function, whatever suffix a linker or an optimiser gave it.
pub fn symbol_number(name: &str) -> u64 {
    digest(name.split('.').next().unwrap_or(name))
}

pub fn read_or_make<'a, S: Summary>(
    unit: &Path,
    compiler: &str,
    session: impl FnOnce() -> Result<&'a Session>,
) -> Result<S> {
    let path = unit.with_added_extension(S::KIND);
    if let Some((_, summary)) = read_json::<(String, S)>(&path).filter(|(by, _)| by == compiler) {
        return Ok(summary);
    }
    let parse = if S::NEEDS_BODIES { Module::parse } else { Module::parse_lazily };
    let module = parse(session()?, "summary", &input::read_file(unit)?)
        .map_err(|error| Error::Input(format!("cannot read {}; `cargo clean` removes it\n{error}", unit.display())))?;
    link::name_the_unnamed(&module);
    let summary = S::of(&module)?;
    write_json(&path, &(compiler, &summary))?;
    Ok(summary)
}

/// `None` if the file is missing or of no use.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_whole(path, &serde_json::to_vec(value).map_err(|error| unwritable(path, error))?)
}

/// Another link may be reading the file, and a build may be interrupted.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().expect("a file is in a folder");
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| unwritable(path, error))
}

fn unwritable(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::Input(format!("cannot write {}: {error}", path.display()))
}

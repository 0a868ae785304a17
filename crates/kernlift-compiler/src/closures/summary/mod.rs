//! Facts about one unit of bitcode. Each kind is worked out when it is first needed, and kept beside the unit.

mod code;
mod launches;
mod lines;
mod text;
mod values;

use std::path::Path;

use kernlift_llvm::{Module, Session};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use code::{Code, State, Symbol};
pub use launches::Launches;
pub use values::Values;

use super::disk::{digest, read_json, write_json};
use super::record::read_unit;
use crate::{Error, Result, link, passes};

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
    let module = parse(session()?, "summary", &read_unit(unit)?)
        .map_err(|error| Error::Input(format!("cannot read {}; `cargo clean` removes it\n{error}", unit.display())))?;
    link::name_the_unnamed(&module);
    let summary = S::of(&module)?;
    write_json(&path, &(compiler, &summary))?;
    Ok(summary)
}

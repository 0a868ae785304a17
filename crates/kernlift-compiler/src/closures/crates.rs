//! The bitcode of all crates of a program, and which unit defines each symbol.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use kernlift_llvm::Session;

use super::record::{Record, read_unit};
use super::summary::{self, Code, Launches, Summary, Symbols, Values, symbol_number};
use crate::{Result, input, names};

/// The crate whose methods launch closures.
const RUNTIME: &str = "kernlift";

pub struct Crates {
    /// The first is the one that is being linked.
    crates: Vec<Crate>,
    units: Vec<StoredUnit>,
    /// Differs between builds of kernlift, none of which trusts what another kept.
    pub(super) compiler: String,
    session: OnceCell<Session>,
}

struct Crate {
    name: String,
    units: Range<usize>,
    dependencies: Vec<usize>,
    /// Whether it is in the program for any other reason than that the runtime needs it.
    is_users: bool,
}

#[derive(Default)]
struct StoredUnit {
    path: PathBuf,
    symbols: OnceCell<Symbols>,
    launches: OnceCell<Launches>,
    values: OnceCell<Values>,
    code: OnceCell<Code>,
}

/// A definition: one of [`Code::symbols`] of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub unit: usize,
    pub symbol: usize,
}

impl Crates {
    /// The crate in `folder`, and all that it depends on.
    pub fn of(folder: &Path, compiler: &str) -> Result<Self> {
        let (mut folders, mut crates, mut units) = (IndexSet::from([folder.to_owned()]), Vec::new(), Vec::new());
        while let Some(folder) = folders.get_index(crates.len()).cloned() {
            let (record, first) = (Record::read(&folder)?, units.len());
            let stored = |unit| StoredUnit { path: folder.join(unit), ..StoredUnit::default() };
            units.extend(record.units.iter().map(stored));
            let dependencies = record.dependencies.into_iter().map(|folder| folders.insert_full(folder).0).collect();
            crates.push(Crate { name: record.name, units: first..units.len(), dependencies, is_users: false });
        }
        let mut pending = vec![0];
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut crates[at].is_users, true) && (at == 0 || crates[at].name != RUNTIME) {
                pending.extend(&crates[at].dependencies);
            }
        }
        Ok(Self { crates, units, compiler: compiler.into(), session: OnceCell::new() })
    }

    pub fn has_runtime(&self) -> bool {
        self.crates.iter().any(|it| it.name == RUNTIME)
    }

    /// Those of the crates that depend on the runtime, directly or not.
    pub(super) fn units_above_runtime(&self) -> Vec<usize> {
        let mut above =
            IndexSet::<usize>::from_iter((0..self.crates.len()).filter(|&at| self.crates[at].name == RUNTIME));
        let mut next = 0;
        while let Some(&below) = above.get_index(next) {
            above.extend((0..self.crates.len()).filter(|&at| self.crates[at].dependencies.contains(&below)));
            next += 1;
        }
        above.sort();
        let launching = above.into_iter().filter(|&at| at == 0 || self.crates[at].name != RUNTIME);
        launching.flat_map(|at| self.crates[at].units.clone()).collect()
    }

    /// Those of the program's own crates and their dependencies, apart from the runtime's.
    pub(super) fn users_units(&self) -> impl Iterator<Item = usize> {
        let is_users = |&(at, it): &(usize, &Crate)| it.is_users && (at == 0 || it.name != RUNTIME);
        self.crates.iter().enumerate().filter(is_users).flat_map(|(_, it)| it.units.clone())
    }

    /// Whether the unit is of the crate that is being linked.
    pub(super) fn is_in_root(&self, unit: usize) -> bool {
        self.crates[0].units.contains(&unit)
    }

    /// The unit's bitcode, and the name of its crate.
    pub(super) fn read(&self, unit: usize) -> Result<(Vec<u8>, &str)> {
        let owner = self.crates.iter().find(|it| it.units.contains(&unit)).expect("each unit is a crate's");
        Ok((read_unit(&self.units[unit].path)?, &owner.name))
    }

    pub(super) fn session(&self) -> Result<&Session> {
        input::load_llvm()?;
        Ok(self.session.get_or_init(Session::start))
    }

    pub(super) fn symbols(&self, unit: usize) -> Result<&Symbols> {
        self.summary(unit, &self.units[unit].symbols)
    }

    pub(super) fn launches(&self, unit: usize) -> Result<&Launches> {
        self.summary(unit, &self.units[unit].launches)
    }

    pub(super) fn values(&self, unit: usize) -> Result<&Values> {
        self.summary(unit, &self.units[unit].values)
    }

    pub(super) fn code(&self, unit: usize) -> Result<&Code> {
        self.summary(unit, &self.units[unit].code)
    }

    fn summary<'a, S: Summary>(&self, unit: usize, cell: &'a OnceCell<S>) -> Result<&'a S> {
        if let Some(summary) = cell.get() {
            return Ok(summary);
        }
        let summary = summary::read_or_make(&self.units[unit].path, &self.compiler, || self.session())?;
        Ok(cell.get_or_init(|| summary))
    }

    pub(super) fn symbol(&self, node: Node) -> Result<&summary::Symbol> {
        Ok(&self.code(node.unit)?.symbols[node.symbol])
    }

    /// The other unit that defines `name`.
    pub(super) fn exporter(&self, name: &str) -> Result<Option<usize>> {
        // A mangled name holds that of the crate which has its code.
        let may_define = |it: &&Crate| if names::is_mangled(name) { name.contains(&it.name) } else { it.is_users };
        let number = symbol_number(name);
        for unit in self.crates.iter().filter(may_define).flat_map(|it| it.units.clone()) {
            if self.symbols(unit)?.exported.binary_search(&number).is_ok() {
                return Ok(Some(unit));
            }
        }
        Ok(None)
    }

    /// What `name` means in `unit`. `None` if it is the standard library's, or no crate's.
    pub(super) fn definition(&self, unit: usize, name: &str) -> Result<Option<Node>> {
        let within = |unit| Ok(self.code(unit)?.definition(name).map(|symbol| Node { unit, symbol }));
        match within(unit)? {
            None if !name.starts_with("llvm.") => self.exporter(name)?.map_or(Ok(None), within),
            found => Ok(found),
        }
    }
}

//! All units, and which of them defines each symbol.

use std::collections::{BTreeMap, HashMap, HashSet};

use kernlift_llvm::{Function, Module};

use super::{Binding, Role, Symbol, Unit};
use crate::input::StandIns;
use crate::names::{self, LOCAL_MARK};
use crate::{Error, Result};

pub type ReadUnits = Box<dyn FnOnce() -> Result<Vec<Unit>>>;

pub struct Library {
    units: Vec<Unit>,
    winners: HashMap<String, Claim>,
    /// Symbols that two files define, with the second one. That is an error only once the symbol is reached.
    duplicates: BTreeMap<String, usize>,
    /// Reads the standard library, which many programs never need.
    standard: Option<ReadUnits>,
    stand_ins: HashSet<StandIns>,
    /// Symbols that an archive's index lists but its bitcode lacks.
    pub(super) not_delivered: HashSet<String>,
    /// By priority, unit and position, which is the order in which they run.
    pub(super) constructors: BTreeMap<(u64, usize, usize), String>,
    /// The ifuncs of the linked units.
    pub(super) chosen_by_loader: HashSet<String>,
    /// What the linked units hold outside any function.
    pub(super) assembly: BTreeMap<usize, String>,
    /// Functions that are known to be reached. Linking a unit is slow, so all that it has of them come at once.
    pub expected: Vec<String>,
}

/// The least one wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    binding: Binding,
    is_machine_code: bool,
    role: Role,
    unit: usize,
}

pub fn local_name(name: &str, unit: usize) -> String {
    format!("{name}{LOCAL_MARK}{unit}")
}

impl Library {
    pub fn new(units: Vec<Unit>, standard: ReadUnits) -> Self {
        let mut library = Self {
            units: Vec::new(),
            winners: HashMap::new(),
            duplicates: BTreeMap::new(),
            standard: Some(standard),
            stand_ins: HashSet::new(),
            not_delivered: HashSet::new(),
            constructors: BTreeMap::new(),
            chosen_by_loader: HashSet::new(),
            assembly: BTreeMap::new(),
            expected: Vec::new(),
        };
        units.into_iter().for_each(|unit| library.add(unit));
        library
    }

    fn add(&mut self, unit: Unit) {
        let index = self.units.len();
        for symbol in &unit.symbols {
            let name = linked_name(symbol, index);
            for (at, (priority, _)) in unit.constructors.iter().enumerate().filter(|(_, it)| it.1 == symbol.name) {
                self.constructors.insert((*priority, index, at), name.clone());
            }
            let claim = Claim {
                binding: symbol.binding,
                is_machine_code: unit.bitcode.is_none(),
                role: unit.role,
                unit: index,
            };
            let winner = self.winners.entry(name).or_insert(claim);
            let is_final = |claim: &Claim| claim.binding == Binding::Strong && claim.role == Role::File;
            if winner.unit != index && is_final(winner) && is_final(&claim) {
                self.duplicates.insert(symbol.name.clone(), index);
            }
            *winner = claim.min(*winner);
        }
        self.units.push(unit);
    }

    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    /// The definition of each symbol, under the name by which it is linked.
    pub fn definitions(&self) -> impl Iterator<Item = (&Unit, &Symbol, String)> {
        self.units.iter().enumerate().flat_map(move |(index, unit)| {
            let named = unit.symbols.iter().map(move |symbol| (unit, symbol, linked_name(symbol, index)));
            named.filter(move |(_, _, name)| self.winners[name].unit == index)
        })
    }

    /// The unit that has the bitcode of `symbol`.
    pub(super) fn provider(&mut self, symbol: &str) -> Result<Option<usize>> {
        if self.unit_of(symbol).is_none()
            && let Some(read) = self.standard.take_if(|_| names::is_rust(symbol))
        {
            read()?.into_iter().for_each(|unit| self.add(unit));
        }
        if self.unit_of(symbol).is_none()
            && let Some(stand_ins) = StandIns::with(symbol).filter(|&it| self.stand_ins.insert(it))
        {
            self.add(stand_ins.read()?);
        }
        Ok(self.unit_of(symbol).filter(|&unit| self.units[unit].bitcode.is_some()))
    }

    fn unit_of(&self, symbol: &str) -> Option<usize> {
        // An archive's index leaves out local symbols, but their names hold their unit.
        let of_local = || symbol.rsplit_once(LOCAL_MARK)?.1.parse().ok().filter(|&unit| unit < self.units.len());
        self.winners.get(symbol).map(|claim| claim.unit).or_else(of_local)
    }

    pub(super) fn has_bitcode_for(&self, symbol: &str) -> bool {
        self.winners.get(symbol).is_some_and(|claim| !claim.is_machine_code)
    }

    /// Whether another unit's definition must be used. Among Rust's and C++'s inline copies any one serves.
    pub(super) fn is_overridden(&self, symbol: &str, unit: usize) -> bool {
        let is_copy = |claim: &Claim| claim.binding == Binding::Weak && names::is_mangled(symbol);
        self.winners.get(symbol).is_some_and(|claim| claim.unit != unit && !is_copy(claim))
    }

    pub(super) fn reject_duplicates(&self, module: &Module) -> Result<()> {
        let Some((symbol, &second)) = self.duplicates.iter().find(|(symbol, _)| module.global(symbol).is_some()) else {
            return Ok(());
        };
        let [first, second] = [self.winners[symbol].unit, second].map(|unit| &self.units[unit].origin);
        Err(Error::Input(format!("`{}` is defined twice: in {first} and in {second}", names::demangled(symbol))))
    }

    /// Whether `symbol` comes from the toolchain or from kernlift, rather than from any input.
    pub fn is_standard(&self, symbol: &str) -> bool {
        self.unit_of(symbol).is_some_and(|unit| self.units[unit].role == Role::Standard)
    }

    /// Whether kernlift wrote this definition, as it does `printf`, rather than linked it.
    pub fn is_made_up(&self, function: Function) -> bool {
        let symbol = function.name();
        let is_linked = [symbol.as_str(), symbol.trim_end_matches(".own")].iter().any(|it| self.unit_of(it).is_some());
        !is_linked && !function.is_declaration() && function.subprogram().is_none()
    }

    pub fn is_chosen_by_loader(&self, symbol: &str) -> bool {
        self.chosen_by_loader.contains(symbol)
    }

    /// The file that defines `symbol` but holds no bitcode.
    pub fn machine_code_of(&self, symbol: &str) -> Option<&str> {
        let claim = self.winners.get(symbol).filter(|claim| claim.is_machine_code)?;
        Some(&self.units[claim.unit].origin)
    }

    /// The assembly outside any function that defines `symbol`, from its label on.
    pub fn assembly_of(&self, symbol: &str) -> Option<&str> {
        let label = format!("{symbol}:");
        self.assembly.values().find_map(|assembly| Some(&assembly[assembly.find(&label)?..]))
    }
}

fn linked_name(symbol: &Symbol, unit: usize) -> String {
    if symbol.binding == Binding::Local { local_name(&symbol.name, unit) } else { symbol.name.clone() }
}

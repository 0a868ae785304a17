//! The part of a program that some roots reach, as the linker takes it.

use indexmap::IndexSet;

use super::crates::{Crates, Node};
use super::fingerprint::Reach;
use crate::Result;
use crate::link::{self, Binding, Library, Role, Unit};

pub struct Selection<'a> {
    crates: &'a Crates,
    nodes: IndexSet<Node>,
    units: IndexSet<usize>,
}

impl<'a> Selection<'a> {
    pub fn of<'r>(crates: &'a Crates, reaches: impl IntoIterator<Item = &'r Reach>) -> Self {
        let nodes: IndexSet<_> = reaches.into_iter().flat_map(|reach| reach.nodes.iter().copied()).collect();
        Self { crates, units: nodes.iter().map(|node| node.unit).collect(), nodes }
    }

    /// By which the library knows `node`.
    pub fn name_of(&self, node: Node) -> Result<String> {
        let symbol = self.crates.symbol(node)?;
        let at = self.units.get_index_of(&node.unit).expect("the node was reached");
        Ok(if symbol.body().is_local { link::local_name(&symbol.name, at) } else { symbol.name.clone() })
    }

    /// With `own` as a last unit.
    pub fn library(&self, own: Option<Unit>, standard: fn() -> Result<Vec<Unit>>) -> Result<Library> {
        let units = self.units.iter().map(|&unit| self.unit(unit)).chain(own.map(Ok));
        let mut library = Library::new(units.collect::<Result<_>>()?, Box::new(standard));
        for &node in &self.nodes {
            if self.crates.symbol(node)?.body().is_function {
                library.expected.push(self.name_of(node)?);
            }
        }
        Ok(library)
    }

    /// Without the standard library, which takes long to read.
    pub fn bare_library(&self) -> Result<Library> {
        self.library(None, || Ok(Vec::new()))
    }

    fn unit(&self, unit: usize) -> Result<Unit> {
        let (symbols, (bitcode, owner)) = (&self.crates.code(unit)?.symbols, self.crates.read(unit)?);
        let exported = symbols.iter().filter(|symbol| symbol.body.as_ref().is_some_and(|body| !body.is_local));
        Ok(Unit {
            origin: format!("crate `{owner}`"),
            role: Role::Member,
            bitcode: Some(bitcode),
            symbols: exported.map(|symbol| link::Symbol::listed(symbol.name.clone(), Binding::Strong)).collect(),
            constructors: Vec::new(),
        })
    }
}

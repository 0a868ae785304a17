//! What an entry reaches, and by which calls.

use std::collections::HashMap;

use kernlift_llvm::{Function, Global, Inst};

use crate::frame::Frame;
use crate::link::Library;
use crate::references::symbols_in;

#[derive(Clone, Copy)]
pub struct Reference {
    pub from: Global,
    /// `None` for a variable's initialiser.
    pub inst: Option<Inst>,
}

pub struct Reach<'a> {
    /// Nearest first, starting with the entry.
    pub order: Vec<Global>,
    /// The first reference to each symbol lies on a shortest path from the entry.
    references: HashMap<Global, Vec<Reference>>,
    library: &'a Library,
}

impl<'a> Reach<'a> {
    pub fn from(entry: Function, library: &'a Library) -> Self {
        let mut reach = Self { order: vec![*entry], references: HashMap::from([(*entry, Vec::new())]), library };
        let mut next = 0;
        while let Some(&from) = reach.order.get(next) {
            let users =
                from.as_function().map_or(vec![None], |function| function.insts().into_iter().map(Some).collect());
            for inst in users {
                for to in symbols_in(inst.map_or(*from, |inst| *inst)) {
                    if !reach.references.contains_key(&to) {
                        reach.order.push(to);
                    }
                    reach.references.entry(to).or_default().push(Reference { from, inst });
                }
            }
            next += 1;
        }
        reach
    }

    pub fn references_to(&self, global: Global) -> &[Reference] {
        &self.references[&global]
    }

    /// Whether a problem is reported at `inst`, rather than at the calls that lead to it.
    pub fn is_site(&self, inst: Inst) -> bool {
        let function = inst.function();
        *function == self.order[0]
            || !self.library.is_standard(&function.name())
                && !self.library.is_made_up(function)
                && Frame::stack(inst).iter().any(Frame::is_own)
    }

    /// From the user's innermost frame at `site` out to the entry.
    pub fn chain(&self, site: Inst) -> Vec<Frame> {
        let mut chain = Frame::stack(site);
        chain.drain(..chain.iter().position(Frame::is_own).unwrap_or(0));
        let mut global = *site.function();
        while global != self.order[0] {
            let Reference { from, inst } = self.references[&global][0];
            chain.extend(inst.map_or_else(|| vec![Frame::of_symbol(from)], Frame::stack));
            global = from;
        }
        chain
    }
}

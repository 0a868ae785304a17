//! Where a pointer comes from, which narrows the functions that a call through it may reach.

use std::collections::HashSet;

use kernlift_llvm::{Function, Global, Inst, Layout, Linkage, Module, Opcode, Value};

use super::tables::Tables;
use crate::call_graph::is_address_taken;
use crate::passes::closures;
use crate::passes::constants::leaves;

/// How many values are looked at for one call. This also ends the walk around a loop.
const STEPS: u32 = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// With the offset in it, where that is known.
    Symbol(Global, Option<i64>),
    /// An entry's argument, or something loaded through one.
    Host,
    /// Loaded at this offset from one of Rust's vtables. rustc marks those loads as invariant.
    Method(i64),
    /// Loaded at this offset from an unknown pointer. An optimiser may have dropped the mark.
    Field(i64),
    Unknown,
}

pub struct Origins {
    layout: Layout,
    tables: Tables,
}

impl Origins {
    pub fn new(module: &Module) -> Self {
        Self { layout: module.layout(), tables: Tables::of(module) }
    }

    /// `None` if the host may have chosen the function. Its addresses mean nothing on a device.
    pub fn of_callee(&self, call: Inst) -> Option<HashSet<Origin>> {
        Some(HashSet::from_iter(self.of(call.callee(), &mut { STEPS }))).filter(|all| !all.contains(&Origin::Host))
    }

    pub fn allow(&self, origins: &HashSet<Origin>, function: Function) -> bool {
        origins.iter().any(|&origin| match origin {
            Origin::Symbol(global, _) => global == *function,
            Origin::Method(offset) => self.tables.holds(offset, function),
            Origin::Field(offset) => self.tables.holds(offset, function) || !self.tables.is_only_a_method(function),
            Origin::Host | Origin::Unknown => true,
        })
    }

    /// What `load` gives if nothing is known of the memory that it reads.
    fn of_any_place(&self, load: Inst) -> Origin {
        let address = load.operand(0);
        let is_step = |value: &Value| value.operation() == Some(Opcode::LLVMGetElementPtr);
        let offset = match address.operation() {
            Some(Opcode::LLVMGetElementPtr) => self.constant_offset(address).filter(|_| !is_step(&address.operand(0))),
            Some(Opcode::LLVMPHI | Opcode::LLVMSelect) if address.operands().iter().any(is_step) => None,
            _ => Some(0),
        };
        match offset {
            Some(offset) if load.metadata("invariant.load").is_some() => Origin::Method(offset),
            Some(offset) => Origin::Field(offset),
            None => Origin::Unknown,
        }
    }

    fn of(&self, value: Value, steps: &mut u32) -> Vec<Origin> {
        let Some(left) = steps.checked_sub(1) else { return vec![Origin::Unknown] };
        *steps = left;
        if let Some(global) = value.as_global() {
            return vec![Origin::Symbol(global, Some(0))];
        }
        if let Some(function) = value.argument_of() {
            return self.of_argument(function, value, steps);
        }
        let mut of_all = |values: &[Value]| values.iter().flat_map(|&value| self.of(value, steps)).collect::<Vec<_>>();
        match value.operation() {
            None if value.is_zero() || value.is_undefined() => Vec::new(),
            Some(Opcode::LLVMPHI) => of_all(&value.operands()),
            Some(Opcode::LLVMSelect) => of_all(&value.operands()[1..]),
            Some(Opcode::LLVMGetElementPtr) => {
                let step = self.constant_offset(value);
                let moved = |origin| match origin {
                    Origin::Symbol(global, at) => {
                        Origin::Symbol(global, at.zip(step).map(|(at, step)| at.wrapping_add(step)))
                    }
                    other => other,
                };
                of_all(&[value.operand(0)]).into_iter().map(moved).collect()
            }
            Some(Opcode::LLVMLoad) => {
                let places = of_all(&[value.operand(0)]);
                let unknown = self.of_any_place(value.as_inst().expect("no constant loads"));
                places.into_iter().flat_map(|place| self.stored_at(place, steps).unwrap_or(vec![unknown])).collect()
            }
            Some(Opcode::LLVMCall) => match value.as_inst().and_then(Inst::called_function) {
                Some(function) if !function.is_declaration() => {
                    let returns = function.insts().into_iter().filter(|inst| inst.is(Opcode::LLVMRet));
                    of_all(&returns.flat_map(|inst| inst.operands()).collect::<Vec<_>>())
                }
                _ => vec![Origin::Unknown],
            },
            _ => vec![Origin::Unknown],
        }
    }

    fn of_argument(&self, function: Function, argument: Value, steps: &mut u32) -> Vec<Origin> {
        // Only entries are external.
        if function.linkage() == Linkage::LLVMExternalLinkage {
            // The launch of a closure replaces the host's functions by the device's.
            let symbol = function.subprogram().and_then(|subprogram| subprogram.linkage_name());
            return vec![if symbol.is_some_and(|it| closures::is_entry(&it)) { Origin::Unknown } else { Origin::Host }];
        }
        let at = function.params().iter().position(|&param| param == argument).expect("it is one of the parameters");
        let passed = function.calls().into_iter().filter_map(|call| call.args().get(at).copied());
        let origins = passed.flat_map(|value| self.of(value, steps));
        origins.chain(is_address_taken(function).then_some(Origin::Unknown)).collect()
    }

    fn stored_at(&self, place: Origin, steps: &mut u32) -> Option<Vec<Origin>> {
        let Origin::Symbol(global, offset) = place else { return (place == Origin::Host).then(|| vec![place]) };
        let whole = global.initializer().filter(|_| global.is_read_only())?;
        let is_read = |&(at, _): &(u64, Value)| offset.is_none_or(|offset| offset == at as i64);
        // Plain numbers point nowhere.
        let is_address = |(_, leaf): &(u64, Value)| leaf.as_global().is_some() || leaf.operation().is_some();
        let read = leaves(self.layout, whole).into_iter().filter(is_read).filter(is_address);
        let origins: Vec<_> = read.flat_map(|(_, leaf)| self.of(leaf, steps)).collect();
        (!origins.contains(&Origin::Unknown)).then_some(origins)
    }

    fn constant_offset(&self, step: Value) -> Option<i64> {
        let (offset, variable) = step.offset_terms(self.layout);
        variable.is_empty().then_some(offset)
    }
}

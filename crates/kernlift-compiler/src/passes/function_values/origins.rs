//! Where a pointer comes from, which narrows the functions that a call through it may reach.

use std::collections::{HashMap, HashSet};

use kernlift_llvm::{Function, Global, Inst, Layout, Linkage, Module, Opcode, Value};

use crate::call_graph::is_address_taken;
use crate::passes::constants::leaves;

/// How many values are looked at for one call. This also ends the walk around a loop.
const STEPS: u32 = 256;

pub enum Callees {
    Any,
    Among(HashSet<Function>),
}

impl Callees {
    pub fn allows(&self, function: Function) -> bool {
        match self {
            Self::Any => true,
            Self::Among(functions) => functions.contains(&function),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// With the offset in it, where that is known.
    Symbol(Global, Option<i64>),
    /// An entry's argument, or something loaded through one.
    Host,
    Unknown,
}

pub struct Origins {
    layout: Layout,
    /// The functions that constants hold, by offset.
    slots: HashMap<u64, HashSet<Function>>,
}

impl Origins {
    pub fn new(module: &Module) -> Self {
        let (layout, mut slots) = (module.layout(), HashMap::<_, HashSet<_>>::new());
        let constants = module.variables().into_iter().filter(|variable| variable.is_read_only());
        for (offset, leaf) in constants.filter_map(Global::initializer).flat_map(|value| leaves(layout, value)) {
            slots.entry(offset).or_default().extend(leaf.as_function());
        }
        Self { layout, slots }
    }

    /// `None` if the host may have chosen the function. Its addresses mean nothing on a device.
    pub fn callees(&self, call: Inst) -> Option<Callees> {
        let origins = self.of(call.callee(), &mut { STEPS });
        let function =
            |origin: &Origin| if let Origin::Symbol(global, _) = origin { global.as_function() } else { None };
        if origins.contains(&Origin::Host) {
            None
        } else if origins.contains(&Origin::Unknown) {
            Some(self.methods(call.callee()).map_or(Callees::Any, Callees::Among))
        } else {
            Some(Callees::Among(origins.iter().filter_map(function).collect()))
        }
    }

    /// What a load from one of Rust's vtables may give. rustc marks those as invariant.
    fn methods(&self, pointer: Value) -> Option<HashSet<Function>> {
        let load =
            pointer.as_inst().filter(|inst| inst.is(Opcode::LLVMLoad) && inst.metadata("invariant.load").is_some())?;
        let offset = match load.operand(0).operation() {
            Some(Opcode::LLVMGetElementPtr) => self.constant_offset(load.operand(0))?,
            _ => 0,
        };
        Some(self.slots.get(&offset.try_into().ok()?).cloned().unwrap_or_default())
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
                places.into_iter().flat_map(|place| self.stored_at(place, steps)).collect()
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
            return vec![Origin::Host];
        }
        let at = function.params().iter().position(|&param| param == argument).expect("it is one of the parameters");
        let passed = function.calls().into_iter().filter_map(|call| call.args().get(at).copied());
        let origins = passed.flat_map(|value| self.of(value, steps));
        origins.chain(is_address_taken(function).then_some(Origin::Unknown)).collect()
    }

    fn stored_at(&self, place: Origin, steps: &mut u32) -> Vec<Origin> {
        let Origin::Symbol(global, offset) = place else { return vec![place] };
        let Some(whole) = global.initializer().filter(|_| global.is_read_only()) else { return vec![Origin::Unknown] };
        let is_read = |&(at, _): &(u64, Value)| offset.is_none_or(|offset| offset == at as i64);
        // Plain numbers point nowhere.
        let is_address = |(_, leaf): &(u64, Value)| leaf.as_global().is_some() || leaf.operation().is_some();
        let read = leaves(self.layout, whole).into_iter().filter(is_read).filter(is_address);
        read.flat_map(|(_, leaf)| self.of(leaf, steps)).collect()
    }

    fn constant_offset(&self, step: Value) -> Option<i64> {
        let (offset, variable) = step.offset_terms(self.layout);
        variable.is_empty().then_some(offset)
    }
}

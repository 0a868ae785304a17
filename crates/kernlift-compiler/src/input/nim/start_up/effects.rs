//! What a top-level statement does to a variable, and to the memory that the variable leads to.

use std::collections::{BTreeSet, HashSet};

use kernlift_llvm::{Function, Inst, Opcode, TypeKind, Value};

use super::statements::Statement;
use crate::input::nim::runtime::{COPIES, COPIES_TEXT, COUNTS_REFERENCE, HARMLESS, SETTINGS};
use crate::passes::ir::{base, is_local};
use crate::references::reached_from;

/// Variables that hold the addresses of variables are followed this far.
const DEEPEST: u8 = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// It stores an address in another variable, as a `for` loop does. What is written through that is seen.
    Lends,
    Writes,
    /// It keeps an address where it cannot be followed.
    Shares,
    /// Its own code stores to the variable itself.
    Assigns,
}

pub fn of(statement: &Statement, variable: Value) -> BTreeSet<Effect> {
    let mut walk = Walk { statement, variable, found: Found::default() };
    walk.follow(variable, 0);
    while let Some((value, depth)) = walk.found.pending.pop() {
        for user in value.users() {
            match user.as_inst() {
                Some(inst) if walk.runs(inst) || walk.is_top_level(inst) => walk.step(inst, value, depth),
                Some(_) => {}
                // A variable's initial value may be the address of another.
                None => walk.follow(user, depth + u8::from(user.as_global().is_some())),
            }
        }
    }
    let Found { seen, keepers, mut effects, .. } = walk.found;
    // A `seq` that grows keeps an address in itself.
    effects.extend(keepers.iter().any(|&keeper| !seen.contains(&(keeper, 0))).then_some(Effect::Shares));
    if SETTINGS.iter().any(|start| variable.name().starts_with(start)) {
        effects.retain(|&effect| effect == Effect::Assigns);
    }
    effects
}

struct Walk<'a> {
    statement: &'a Statement,
    variable: Value,
    found: Found,
}

/// Each value has a depth: 0 if it points to the variable's memory, and else the number of loads that lead there.
#[derive(Default)]
struct Found {
    seen: HashSet<(Value, u8)>,
    pending: Vec<(Value, u8)>,
    /// The arguments of calls through which a value of some depth is stored.
    passed: HashSet<(Inst, usize, u8)>,
    /// The addresses, other than of variables, at which one is stored.
    keepers: Vec<Value>,
    effects: BTreeSet<Effect>,
}

impl Walk<'_> {
    fn follow(&mut self, value: Value, depth: u8) {
        if depth <= DEEPEST && self.found.seen.insert((value, depth)) {
            self.found.pending.push((value, depth));
        }
    }

    fn runs(&self, inst: Inst) -> bool {
        self.statement.insts.contains(&inst) || self.statement.reached.contains(&*inst.function())
    }

    /// Addresses also come from the other statements of the module.
    fn is_top_level(&self, inst: Inst) -> bool {
        inst.function() == self.statement.function()
    }

    fn note(&mut self, inst: Inst, effect: Effect) {
        if self.runs(inst) {
            self.found.effects.insert(effect);
        }
    }

    fn write(&mut self, inst: Inst, address: Value, depth: u8) {
        if depth == 0 {
            let is_own = self.is_top_level(inst) && base(address) == self.variable;
            self.note(inst, if is_own { Effect::Assigns } else { Effect::Writes });
        }
    }

    /// `inst` stores a value of this `depth` at `address`, or passes `address` to a proc that does.
    fn keep(&mut self, inst: Inst, address: Value, depth: u8) {
        let place = base(address);
        if is_local(place) {
            self.follow(place, depth + 1);
        } else if place.as_global().is_some() && place != self.variable && self.is_top_level(inst) {
            self.note(inst, Effect::Lends);
            self.follow(place, depth + 1);
        } else if let Some(at) = parameter_in(place) {
            for call in inst.function().calls() {
                if self.runs(call) && self.found.passed.insert((call, at, depth)) {
                    self.keep(call, call.operand(at), depth);
                }
            }
        } else if depth == 0 && self.runs(inst) {
            self.found.keepers.push(place);
        }
    }

    fn step(&mut self, inst: Inst, value: Value, depth: u8) {
        use Opcode::*;
        match inst.opcode() {
            LLVMLoad if matches!(inst.ty().kind(), TypeKind::Pointer { .. } | TypeKind::Struct) => {
                self.follow(*inst, depth.saturating_sub(1));
            }
            // An address may be kept as an integer.
            LLVMLoad if depth > 0 && is_local(value) => self.follow(*inst, depth - 1),
            LLVMLoad | LLVMICmp => {}
            LLVMStore if inst.operand(1) != value => self.keep(inst, inst.operand(1), depth),
            LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg => self.write(inst, value, depth),
            LLVMRet => {
                let calls: Vec<_> = inst.function().calls().into_iter().filter(|&call| self.runs(call)).collect();
                calls.into_iter().for_each(|call| self.follow(*call, depth));
            }
            LLVMCall => self.call(inst, value, depth),
            _ => self.follow(*inst, depth),
        }
    }

    fn call(&mut self, call: Inst, value: Value, depth: u8) {
        let Some(callee) = call.called_function() else { return self.note(call, Effect::Writes) };
        let (name, is_source) = (name_of(callee), call.operand(0) != value);
        match name.as_str() {
            _ if HARMLESS.contains(&name.as_str()) => {}
            COPIES_TEXT if is_source => {}
            "llvm.memcpy" | "llvm.memmove" if is_source && is_local(base(call.operand(0))) => {
                self.follow(base(call.operand(0)), depth.max(1));
            }
            "llvm.memcpy" | "llvm.memmove" if is_source => {}
            _ if callee.is_declaration() => self.write(call, value, depth),
            _ if self.runs(call) => {
                let params = call.args().into_iter().zip(callee.params()).filter(|&(arg, _)| arg == value);
                params.for_each(|(_, param)| self.follow(param, depth));
            }
            COPIES if is_source && counts_references(callee) => self.keep(call, call.operand(0), depth),
            _ => {}
        }
    }
}

/// Without its module.
fn name_of(function: Function) -> String {
    match function.subprogram() {
        Some(scope) => scope.source_name().rsplit('.').next().unwrap_or_default().to_owned(),
        None => function.intrinsic_name().unwrap_or(function.name()),
    }
}

fn counts_references(function: Function) -> bool {
    reached_from(*function).iter().filter_map(|it| it.as_function()).any(|it| name_of(it) == COUNTS_REFERENCE)
}

/// The position of the parameter that `value` is. Unoptimised code loads it from a local.
fn parameter_in(value: Value) -> Option<usize> {
    let load = value.as_inst().filter(|inst| inst.is(Opcode::LLVMLoad) && is_local(inst.operand(0)))?;
    let mut stores = load.operand(0).users().into_iter().filter(|user| user.operation() == Some(Opcode::LLVMStore));
    let stored = stores.next().filter(|_| stores.next().is_none())?.operand(0);
    load.function().params().iter().position(|&param| param == stored)
}

//! What an entry reads and writes, also in the functions that it calls.

use std::collections::HashSet;

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Function, Inst, Module, Type};

use super::forms::{Base, Change, Form, Scope, Unknowns};
use super::prepare::is_runtime;
use super::shape::Counted;
use super::updates::{self, Update};
use crate::link::Library;
use crate::passes::START_UP;

/// A function is followed with its callers' arguments this often. After that, nothing is known of them.
const MOST_CALLS: usize = 16;

pub struct Access {
    pub inst: Inst,
    /// The entry's instruction that leads to it.
    pub site: Inst,
    pub address: Form,
    pub base: Option<Base>,
    /// `None` for a copy or a fill.
    pub ty: Option<Type>,
    pub bytes: i64,
    /// How what it writes changes. `None` for a read.
    pub written: Option<Change>,
    pub update: Option<Update>,
}

impl Access {
    pub fn is_private(&self) -> bool {
        self.base.is_some_and(|base| base.is_private)
    }
}

pub struct Accesses {
    pub all: Vec<Access>,
    /// The entry's instructions that print, allocate or use an atomic operation.
    pub effects: Vec<Inst>,
    /// How often each loop goes on.
    pub passes: Vec<Form>,
    pub unknowns: Unknowns,
}

impl Accesses {
    /// The entry's blocks whose work other threads can see.
    pub fn writing_blocks(&self) -> HashSet<Block> {
        let writes = self.all.iter().filter(|it| it.written.is_some() && !it.is_private()).map(|it| it.site);
        writes.chain(self.effects.iter().copied()).map(Inst::block).collect()
    }
}

pub fn collect(module: &Module, entry: Function, loops: &[Counted], library: &Library) -> Accesses {
    let found =
        Accesses { all: Vec::new(), effects: Vec::new(), passes: Vec::new(), unknowns: Unknowns::new(module.layout()) };
    let mut walk = Walk { module, library, found, calls: vec![(entry, None)], path: vec![entry] };
    let mut scope = walk.enter(entry, 0);
    for counted in loops {
        counted.inductions.iter().for_each(|&induction| walk.found.unknowns.define(&mut scope, induction));
        walk.found.passes.push(walk.found.unknowns.of(&mut scope, counted.passes));
    }
    entry.insts().into_iter().for_each(|inst| walk.visit(&mut scope, inst, inst));
    walk.found
}

struct Walk<'a> {
    module: &'a Module,
    library: &'a Library,
    found: Accesses,
    /// Each with the entry's instruction that leads to it, if its arguments were not known.
    calls: Vec<(Function, Option<Inst>)>,
    path: Vec<Function>,
}

impl Walk<'_> {
    fn enter(&mut self, function: Function, number: usize) -> Scope {
        let mut scope = Scope { number, known: Default::default() };
        let allocates = |inst: &Inst| {
            let callee = inst.called_function().filter(|it| !it.is_declaration() && inst.ty().is_pointer());
            inst.is(LLVMAlloca) || callee.is_some_and(|callee| is_runtime(callee, self.library))
        };
        for inst in function.insts().into_iter().filter(allocates) {
            self.found.unknowns.define_private(&mut scope, *inst);
        }
        scope
    }

    fn visit(&mut self, scope: &mut Scope, inst: Inst, site: Inst) {
        match inst.opcode() {
            LLVMLoad if inst.ordering().is_none() => self.add(scope, inst, site, 0, Some(inst.ty()), None),
            LLVMStore if inst.ordering().is_none() => {
                self.add(scope, inst, site, 1, Some(inst.operand(0).ty()), Some(0))
            }
            LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg => self.found.effects.push(site),
            LLVMCall => self.call(scope, inst, site),
            _ => {}
        }
    }

    /// `address` and `written` are positions of operands.
    fn add(
        &mut self,
        scope: &mut Scope,
        inst: Inst,
        site: Inst,
        address: usize,
        ty: Option<Type>,
        written: Option<usize>,
    ) {
        let unknowns = &mut self.found.unknowns;
        let address = unknowns.of(scope, inst.operand(address));
        let bytes = ty.map_or_else(|| inst.operand(2).as_int().unwrap_or(1), |ty| self.module.layout().size(ty) as i64);
        let written = written.map(|at| unknowns.of(scope, inst.operand(at))).map(|value| unknowns.change(&value));
        let update = inst.is(LLVMStore).then(|| updates::of(inst, &mut |value| unknowns.of(scope, value))).flatten();
        self.found.all.push(Access { inst, site, base: unknowns.base(&address), address, ty, bytes, written, update });
    }

    fn call(&mut self, scope: &mut Scope, call: Inst, site: Inst) {
        let Some(callee) = call.called_function() else { return };
        if let Some(name) = callee.intrinsic_name().filter(|name| name.starts_with("llvm.mem")) {
            self.add(scope, call, site, 0, None, Some(1));
            if !name.starts_with("llvm.memset") {
                self.add(scope, call, site, 1, None, None);
            }
        }
        if callee.is_declaration() || !callee.returns() || callee.name() == START_UP {
            return;
        }
        if is_runtime(callee, self.library) {
            return self.found.effects.push(site);
        }
        let is_followed =
            !self.path.contains(&callee) && self.calls.iter().filter(|it| it.0 == callee).count() < MOST_CALLS;
        if !is_followed && self.calls.contains(&(callee, Some(site))) {
            return;
        }
        self.calls.push((callee, (!is_followed).then_some(site)));
        let mut inner = self.enter(callee, self.calls.len());
        for (param, arg) in callee.params().into_iter().zip(call.args()) {
            let form = match is_followed {
                true => self.found.unknowns.of(scope, arg),
                false => self.found.unknowns.changing(&inner, param),
            };
            inner.known.insert(param, form);
        }
        self.path.push(callee);
        callee.insts().into_iter().for_each(|inst| self.visit(&mut inner, inst, site));
        self.path.pop();
    }
}

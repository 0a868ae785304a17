//! Which memory spaces each value may point into, for each way in which a function is called.
//!
//! Integers are followed like pointers, since a pointer can be copied as one. A load may give whatever was stored
//! anywhere in the spaces that it may read. Only local variables that hold pointers are followed field by field.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Function, Inst, Layout, Module, Type, TypeKind, Value};

use super::pointee::{Memory, Pointee};
use super::{GLOBAL, LOCAL, SHARED};
use crate::builtins::SHARED_SECTION;

/// Past this many ways of calling one function, further ones are told apart only by their spaces. Past twice as
/// many, the rest share a copy that assumes nothing.
const MAX_USES: usize = 16;
/// A copy of up to this many bytes keeps its words apart.
const MAX_RECORD_BYTES: u64 = 256;
const WORD_BYTES: u64 = 8;

/// What holds in a function when its arguments point to given places.
#[derive(Default)]
pub struct Facts {
    values: HashMap<Value, Pointee>,
    /// What is stored in each local for which [`is_variable`] holds.
    held: HashMap<Value, Pointee>,
    result: Pointee,
    /// For each call, the index of the use that it makes.
    pub callees: IndexMap<Inst, usize>,
}

impl Facts {
    pub fn of(&self, value: Value) -> Pointee {
        match value.ty().scalar().kind() {
            TypeKind::Pointer { space } if space != 0 && space != LOCAL => Pointee::in_space(space),
            _ if value.is_constant() => of_constant(value),
            _ => self.values.get(&value).copied().unwrap_or_default(),
        }
    }
}

fn of_constant(constant: Value) -> Pointee {
    match (constant.as_global(), constant.ty().kind()) {
        (Some(global), TypeKind::Pointer { space: 0 }) if global.is_variable() => {
            Pointee::in_space(if global.section() == SHARED_SECTION { SHARED } else { GLOBAL })
        }
        (Some(_), TypeKind::Pointer { space }) => Pointee::in_space(space),
        _ => any_of(constant.operands().into_iter().map(of_constant)),
    }
}

fn any_of(pointees: impl IntoIterator<Item = Pointee>) -> Pointee {
    pointees.into_iter().fold(Pointee::default(), Pointee::or)
}

pub struct PointsTo {
    /// The kernels come first. Some later ones may be left over from before the analysis settled.
    pub uses: IndexMap<(Function, Vec<Pointee>), Facts>,
    use_counts: HashMap<Function, usize>,
    /// Each `alloca` that is a record, by its number.
    records: IndexSet<Inst>,
    variables: HashSet<Value>,
    memory: Memory,
    layout: Layout,
    changed: bool,
}

impl PointsTo {
    pub fn analyse(module: &Module, kernels: &[Function]) -> Self {
        let insts = module.definitions().into_iter().flat_map(Function::insts);
        let (variables, others): (Vec<_>, _) =
            insts.filter(|inst| inst.is(LLVMAlloca)).partition(|&it| is_variable(it));
        let variables = variables.into_iter().map(|variable| variable.value()).collect();
        let records = others.into_iter().filter(|&local| is_record(local)).take(Pointee::MAX_RECORDS).collect();
        let (uses, use_counts) = Default::default();
        let mut analysis = Self {
            uses,
            use_counts,
            records,
            variables,
            memory: Memory::new(),
            layout: module.layout(),
            changed: true,
        };
        let global = Pointee::in_space(GLOBAL);
        let initial = module.variables().into_iter().filter_map(|variable| variable.initializer()).map(of_constant);
        analysis.memory.store(global, None, any_of(initial).or(global));
        for &kernel in kernels {
            analysis.use_of(kernel, vec![global; kernel.params().len()]);
        }
        while std::mem::take(&mut analysis.changed) {
            // A use that no call makes any more is left behind.
            let (mut live, mut next): (IndexSet<_>, _) = ((0..kernels.len()).collect(), 0);
            while let Some(&index) = live.get_index(next) {
                analysis.visit(index);
                live.extend(analysis.uses[index].callees.values());
                next += 1;
            }
        }
        analysis
    }

    /// That of the use with this index.
    pub fn function(&self, index: usize) -> Function {
        self.uses.keys()[index].0
    }

    fn use_of(&mut self, function: Function, mut args: Vec<Pointee>) -> usize {
        // Whether a number came from global memory is no reason for another copy.
        for (arg, _) in args.iter_mut().zip(function.params()).filter(|(_, param)| !param.ty().is_pointer()) {
            arg.grow(Pointee::in_space(GLOBAL));
        }
        let count = self.use_counts.entry(function).or_default();
        let is_new = |args: &[Pointee]| !self.uses.contains_key(&(function, args.to_vec()));
        if *count >= MAX_USES && is_new(&args) {
            args.iter_mut().for_each(|arg| *arg = arg.blurred());
        }
        if *count >= 2 * MAX_USES && is_new(&args) {
            args.fill(Pointee::ANY);
        }
        *count += usize::from(is_new(&args));
        let values = function.params().into_iter().zip(args.clone());
        let entry = self.uses.entry((function, args));
        let index = entry.index();
        entry.or_insert_with(|| Facts { values: values.collect(), ..Facts::default() });
        index
    }

    fn visit(&mut self, index: usize) {
        for inst in self.function(index).insts() {
            let pointee = self.transfer(index, inst);
            if pointee != Pointee::default() && inst.ty().int_bits() != Some(1) {
                self.changed |= self.uses[index].values.entry(inst.value()).or_default().grow(pointee);
            }
        }
    }

    fn transfer(&mut self, index: usize, inst: Inst) -> Pointee {
        let operands: Vec<_> = inst.operands().into_iter().map(|operand| self.uses[index].of(operand)).collect();
        let all = any_of(operands.iter().copied());
        let size = |value: Value| Some(self.layout.size(value.ty()));
        match inst.opcode() {
            LLVMAlloca => self.records.get_index_of(&inst).map_or(Pointee::in_space(LOCAL), Pointee::record),
            // An offset from null is an address that was kept as a number.
            LLVMGetElementPtr if !inst.operand(0).is_zero() => {
                let (bytes, variable_terms) = inst.offset_terms(self.layout);
                operands[0].moved(variable_terms.is_empty().then_some(bytes))
            }
            LLVMLoad if self.variables.contains(&inst.operand(0)) => {
                self.uses[index].held.get(&inst.operand(0)).copied().unwrap_or_default()
            }
            LLVMStore if self.variables.contains(&inst.operand(1)) => {
                self.changed |= self.uses[index].held.entry(inst.operand(1)).or_default().grow(operands[0]);
                Pointee::default()
            }
            LLVMLoad => self.memory.load(operands[0], size(inst.value())),
            LLVMStore => {
                self.changed |= self.memory.store(operands[1], size(inst.operand(0)), operands[0]);
                Pointee::default()
            }
            LLVMAtomicRMW => {
                let size = size(inst.value());
                self.store(operands[0], size, self.memory.load(operands[0], size).or(operands[1]).moved(None))
            }
            LLVMAtomicCmpXchg => self.store(operands[0], size(inst.operand(2)), operands[2]),
            LLVMRet => {
                self.changed |= self.uses[index].result.grow(all);
                Pointee::default()
            }
            LLVMCall => match (inst.called_function(), &operands[..operands.len() - 1]) {
                (Some(callee), args) if !callee.is_declaration() => {
                    let used = self.use_of(callee, args.to_vec());
                    self.changed |= self.uses[index].callees.insert(inst, used) != Some(used);
                    self.uses[used].result
                }
                (_, args) if copies_memory(inst) => {
                    self.copy(args[0], args[1], inst.operand(2).as_uint());
                    Pointee::default()
                }
                (_, args) => any_of(args.iter().copied()).moved(None),
            },
            LLVMAddrSpaceCast | LLVMPHI | LLVMSelect | LLVMFreeze | LLVMInsertValue | LLVMExtractValue => all,
            _ => all.moved(None),
        }
    }

    /// Returns what may have been there.
    fn store(&mut self, to: Pointee, size: Option<u64>, value: Pointee) -> Pointee {
        self.changed |= self.memory.store(to, size, value);
        self.memory.load(to, size)
    }

    fn copy(&mut self, to: Pointee, from: Pointee, size: Option<u64>) {
        let mut copy_part = |start: u64, size| {
            let [to, from] = [to, from].map(|whole| whole.moved(Some(start as i64)));
            self.changed |= self.memory.store(to, size, self.memory.load(from, size));
        };
        match size.filter(|&size| size <= MAX_RECORD_BYTES) {
            Some(size) => {
                (0..size).step_by(WORD_BYTES as usize).for_each(|at| copy_part(at, Some(WORD_BYTES.min(size - at))));
            }
            None => copy_part(0, size),
        }
    }
}

/// Whether it is a local that is only ever read and written whole, by name.
pub fn is_variable(local: Inst) -> bool {
    let is_whole_access = |user: Inst| {
        let value = match user.opcode() {
            LLVMLoad => user.value(),
            LLVMStore if user.operand(0) != local.value() => user.operand(0),
            _ => return false,
        };
        value.ty() == local.allocated_type() && user.ordering().is_none()
    };
    local.is(LLVMAlloca)
        && local.operand(0).as_uint() == Some(1)
        && local.users().into_iter().all(|user| user.as_inst().is_some_and(is_whole_access))
}

/// Any choice is sound. rustc declares every variable as bytes, so how one is used counts too.
fn is_record(alloca: Inst) -> bool {
    holds_pointer(alloca.allocated_type()) || is_given_pointer(alloca.value())
}

fn holds_pointer(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Array(element, _) | TypeKind::Vector(element, _) => holds_pointer(element),
        TypeKind::Struct => ty.fields().into_iter().any(holds_pointer),
        _ => ty.is_pointer(),
    }
}

fn is_given_pointer(address: Value) -> bool {
    address.users().into_iter().filter_map(Value::as_inst).any(|user| match user.opcode() {
        LLVMGetElementPtr | LLVMAddrSpaceCast => is_given_pointer(user.value()),
        LLVMStore => user.operand(1) == address && holds_pointer(user.operand(0).ty()),
        _ => false,
    })
}

pub fn copies_memory(inst: Inst) -> bool {
    let name = inst.called_function().and_then(Function::intrinsic_name);
    matches!(name.as_deref(), Some("llvm.memcpy" | "llvm.memcpy.inline" | "llvm.memmove"))
}

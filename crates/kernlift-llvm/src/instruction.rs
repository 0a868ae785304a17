//! Reading and changing instructions.

use llvm_sys::LLVMOpcode::*;

use crate::value::subtype;
use crate::{Attributes, Block, Builder, FloatPredicate, Function, IntPredicate, Opcode, Ordering, Type, Value};

subtype! {
    /// An instruction.
    Inst of Value
}

/// LLVM's fast-math flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FastMath(u32);

impl FastMath {
    /// In the order of their bits.
    pub const NAMES: [&str; 7] = ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"];

    /// One of [`Self::NAMES`], or `fast` for all.
    pub fn named(name: &str) -> Option<Self> {
        let bit = Self::NAMES.iter().position(|known| *known == name).map(|bit| Self(1 << bit));
        bit.or((name == "fast").then_some(Self((1 << Self::NAMES.len()) - 1)))
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, name: &str) -> bool {
        Self::named(name).is_some_and(|flag| self.with(flag) == self)
    }
}

impl Inst {
    pub fn opcode(self) -> Opcode {
        llvm!(LLVMGetInstructionOpcode(self.raw()))
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == opcode
    }

    pub fn block(self) -> Block {
        Block(llvm!(LLVMGetInstructionParent(self.raw())))
    }

    pub fn function(self) -> Function {
        self.block().function()
    }

    pub fn next(self) -> Option<Inst> {
        Value::present(llvm!(LLVMGetNextInstruction(self.raw()))).map(Inst)
    }

    pub fn previous(self) -> Option<Inst> {
        Value::present(llvm!(LLVMGetPreviousInstruction(self.raw()))).map(Inst)
    }

    pub fn set_operand(self, index: usize, value: Value) {
        assert!(index < self.operand_count() as usize);
        llvm!(LLVMSetOperand(self.raw(), index as u32, value.0));
    }

    /// What still uses it gets poison.
    pub fn erase(self) {
        if self.is_used() {
            self.replace_uses_with(self.ty().poison());
        }
        llvm!(LLVMInstructionEraseFromParent(self.raw()));
    }

    pub fn replace_with(self, value: Value) {
        self.replace_uses_with(value);
        self.erase();
    }

    /// Moves this instruction and the rest of its block to a new block. The old one is left without a terminator.
    pub fn split_block_before(self) -> Block {
        let (old, new) = (self.block(), self.function().add_block(""));
        llvm!(LLVMMoveBasicBlockAfter(new.0, old.0));
        let builder = Builder::at_end(new);
        for inst in std::iter::successors(Some(self), |inst| inst.next()).collect::<Vec<_>>() {
            builder.adopt(inst);
        }
        for phi in new.successors().into_iter().flat_map(Block::phis) {
            let renamed = |(value, from)| (value, if from == old { new } else { from });
            phi.replace_incoming(&phi.incoming().into_iter().map(renamed).collect::<Vec<_>>());
        }
        new
    }

    /// A call or an invoke.
    pub fn is_call(self) -> bool {
        matches!(self.opcode(), LLVMCall | LLVMInvoke | LLVMCallBr)
    }

    pub fn callee(self) -> Value {
        Value(llvm!(LLVMGetCalledValue(self.of_call())))
    }

    pub fn set_callee(self, function: Function) {
        assert!(self.is_call());
        self.set_operand(self.operand_count() as usize - 1, function.value());
    }

    /// `None` for an indirect call, assembly, and anything but a call.
    pub fn called_function(self) -> Option<Function> {
        self.is_call().then(|| self.callee().as_function())?
    }

    /// The function type that the call was made with, which need not be its callee's.
    pub fn called_signature(self) -> Type {
        Type(llvm!(LLVMGetCalledFunctionType(self.of_call())))
    }

    pub fn args(self) -> Vec<Value> {
        (0..llvm!(LLVMGetNumArgOperands(self.of_call()))).map(|index| self.operand(index as usize)).collect()
    }

    pub fn attributes(self) -> Attributes {
        Attributes::of_call(Value(self.of_call()))
    }

    /// Withdraws a call's promise that its callee does not use the caller's stack.
    pub fn clear_tail_marker(self) {
        llvm!(LLVMSetTailCall(self.of(&[LLVMCall]), 0));
    }

    pub fn set_calling_convention(self, convention: u32) {
        llvm!(LLVMSetInstructionCallConv(self.of_call(), convention));
    }

    /// Whether this is an `or` whose operands have no set bit in common, which makes it an addition.
    pub fn is_disjoint_or(self) -> bool {
        self.is(LLVMOr) && llvm!(LLVMGetIsDisjoint(self.raw())) != 0
    }

    /// Whether this is an addition that has a value even if it overflows.
    pub fn is_wrapping_add(self) -> bool {
        self.is(LLVMAdd) && llvm!(LLVMGetNSW(self.raw())) == 0 && llvm!(LLVMGetNUW(self.raw())) == 0
    }

    /// Whether the result is poison unless it is the exact one, with the operands read as `signed` or not.
    pub fn never_wraps(self, signed: bool) -> bool {
        match self.opcode() {
            LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc if signed => llvm!(LLVMGetNSW(self.raw())) != 0,
            LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc => llvm!(LLVMGetNUW(self.raw())) != 0,
            _ => self.is_disjoint_or(),
        }
    }

    /// Whether this is an extension that gives what `sext` does.
    pub fn extends_sign(self) -> bool {
        self.is(LLVMSExt) || self.is(LLVMZExt) && llvm!(LLVMGetNNeg(self.raw())) != 0
    }

    fn of_call(self) -> llvm_sys::prelude::LLVMValueRef {
        assert!(self.is_call());
        self.raw()
    }

    pub fn incoming(self) -> Vec<(Value, Block)> {
        let phi = self.of(&[LLVMPHI]);
        (0..llvm!(LLVMCountIncoming(phi)))
            .map(|at| (Value(llvm!(LLVMGetIncomingValue(phi, at))), Block(llvm!(LLVMGetIncomingBlock(phi, at)))))
            .collect()
    }

    pub fn add_incoming(self, mut value: Value, mut from: Block) {
        assert_eq!(self.ty(), value.ty());
        llvm!(LLVMAddIncoming(self.of(&[LLVMPHI]), &mut value.0, &mut from.0, 1));
    }

    /// The C API cannot edit a phi's blocks, so this erases the phi and returns a new one.
    pub fn replace_incoming(self, incoming: &[(Value, Block)]) -> Inst {
        let (phi, name) = (Builder::before(self).phi(self.ty(), incoming), self.name());
        self.replace_with(phi.value());
        phi.set_name(&name);
        phi
    }

    /// Of a conditional branch.
    pub fn condition(self) -> Option<Value> {
        let is_conditional = self.is(LLVMBr) && llvm!(LLVMIsConditional(self.raw())) != 0;
        is_conditional.then(|| Value(llvm!(LLVMGetCondition(self.raw()))))
    }

    /// The value that makes a switch take its successor `at`. `None` for the first, which is the default.
    pub fn case_value(self, at: usize) -> Option<Value> {
        assert!(at < llvm!(LLVMGetNumSuccessors(self.of(&[LLVMSwitch]))) as usize);
        (at > 0).then(|| Value(llvm!(LLVMGetSwitchCaseValue(self.raw(), at as u32))))
    }

    pub fn atomic_op(self) -> crate::AtomicOp {
        llvm!(LLVMGetAtomicRMWBinOp(self.of(&[LLVMAtomicRMW])))
    }

    pub fn int_predicate(self) -> IntPredicate {
        llvm!(LLVMGetICmpPredicate(self.of(&[LLVMICmp])))
    }

    pub fn float_predicate(self) -> FloatPredicate {
        llvm!(LLVMGetFCmpPredicate(self.of(&[LLVMFCmp])))
    }

    /// The path of an `extractvalue` or an `insertvalue`.
    pub fn indices(self) -> Vec<u32> {
        let count = llvm!(LLVMGetNumIndices(self.of(&[LLVMExtractValue, LLVMInsertValue])));
        let start = llvm!(LLVMGetIndices(self.raw()));
        // SAFETY: LLVM keeps `count` indices at this address while the instruction lives.
        unsafe { std::slice::from_raw_parts(start, count as usize) }.to_vec()
    }

    pub fn allocated_type(self) -> Type {
        Type(llvm!(LLVMGetAllocatedType(self.of(&[LLVMAlloca]))))
    }

    pub fn align(self) -> u32 {
        llvm!(LLVMGetAlignment(self.of(&ALIGNED)))
    }

    pub fn set_align(self, bytes: u32) {
        llvm!(LLVMSetAlignment(self.of(&ALIGNED), bytes));
    }

    /// False for anything that does not access memory.
    pub fn is_volatile(self) -> bool {
        ALIGNED[1..].contains(&self.opcode()) && llvm!(LLVMGetVolatile(self.raw())) != 0
    }

    pub fn set_volatile(self, volatile: bool) {
        llvm!(LLVMSetVolatile(self.of(&ALIGNED[1..]), volatile.into()));
    }

    /// `None` for anything that is not atomic. A `cmpxchg` gives its ordering on success.
    pub fn ordering(self) -> Option<Ordering> {
        let ordering = match self.opcode() {
            LLVMLoad | LLVMStore | LLVMFence | LLVMAtomicRMW => llvm!(LLVMGetOrdering(self.raw())),
            LLVMAtomicCmpXchg => llvm!(LLVMGetCmpXchgSuccessOrdering(self.raw())),
            _ => return None,
        };
        (ordering != Ordering::LLVMAtomicOrderingNotAtomic).then_some(ordering)
    }

    /// Makes a load or a store atomic.
    pub fn set_ordering(self, ordering: Ordering) {
        assert!(self.is(Opcode::LLVMLoad) || self.is(Opcode::LLVMStore));
        llvm!(LLVMSetOrdering(self.raw(), ordering));
    }

    /// Limits an atomic to a target's scope, such as NVPTX's `device`.
    pub fn set_sync_scope(self, scope: &str) {
        assert!(self.ordering().is_some());
        let id = llvm!(LLVMGetSyncScopeID(self.ty().context().0, scope.as_ptr().cast(), scope.len()));
        llvm!(LLVMSetAtomicSyncScopeID(self.raw(), id));
    }

    /// `None` for an instruction that takes none.
    pub fn fast_math(self) -> Option<FastMath> {
        (llvm!(LLVMCanValueUseFastMathFlags(self.raw())) != 0)
            .then(|| FastMath(llvm!(LLVMGetFastMathFlags(self.raw()))))
    }

    /// Does nothing to an instruction that takes none.
    pub fn set_fast_math(self, flags: FastMath) {
        if self.fast_math().is_some() {
            llvm!(LLVMSetFastMathFlags(self.raw(), flags.0));
        }
    }

    fn of(self, opcodes: &[Opcode]) -> llvm_sys::prelude::LLVMValueRef {
        assert!(opcodes.contains(&self.opcode()), "{self:?} is none of {opcodes:?}");
        self.raw()
    }
}

const ALIGNED: [Opcode; 5] = [LLVMAlloca, LLVMLoad, LLVMStore, LLVMAtomicRMW, LLVMAtomicCmpXchg];

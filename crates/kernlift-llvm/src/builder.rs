//! Making instructions. An operation on constants gives a constant, so most results are plain values.

use std::ffi::c_char;

use crate::library::sys::*;
use crate::{
    AtomicOp, Block, Context, DebugLoc, FloatPredicate, Function, Global, Inst, IntPredicate, Opcode, Ordering, Type,
    TypeKind, Value,
};

const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder {
    raw: LLVMBuilderRef,
    context: Context,
}

impl Drop for Builder {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.raw));
    }
}

impl Builder {
    pub fn at_end(block: Block) -> Self {
        let context = block.value().ty().context();
        let builder = Self { raw: llvm!(LLVMCreateBuilderInContext(context.0)), context };
        builder.move_to_end(block);
        builder
    }

    /// New instructions get the source location of `inst`.
    pub fn before(inst: Inst) -> Self {
        let builder = Self::at_end(inst.block());
        llvm!(LLVMPositionBuilderBefore(builder.raw, inst.raw()));
        builder.set_location(inst.location());
        builder
    }

    pub fn at_start(block: Block) -> Self {
        block.first().map_or_else(|| Self::at_end(block), Self::before)
    }

    pub fn move_to_end(&self, block: Block) {
        llvm!(LLVMPositionBuilderAtEnd(self.raw, block.0));
    }

    pub fn context(&self) -> Context {
        self.context
    }

    pub fn block(&self) -> Block {
        Block(llvm!(LLVMGetInsertBlock(self.raw)))
    }

    pub fn set_location(&self, location: Option<DebugLoc>) {
        llvm!(LLVMSetCurrentDebugLocation2(self.raw, location.map_or(std::ptr::null_mut(), DebugLoc::raw)));
    }

    /// Inserts a copy of `inst`, with the same operands, flags and metadata. It gets the builder's location.
    pub fn copy(&self, inst: Inst) -> Inst {
        let copy = Inst(Value(llvm!(LLVMInstructionClone(inst.raw()))));
        copy.set_location(None);
        llvm!(LLVMInsertIntoBuilder(self.raw, copy.raw()));
        copy
    }

    /// Moves `inst` here, from wherever it is.
    pub fn adopt(&self, inst: Inst) {
        let name = crate::text::c_string(&inst.name());
        llvm!(LLVMInstructionRemoveFromParent(inst.raw()));
        llvm!(LLVMInsertIntoBuilderWithName(self.raw, inst.raw(), name.as_ptr()));
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        assert_eq!(left.ty(), right.ty());
        Value(llvm!(LLVMBuildBinOp(self.raw, opcode, left.0, right.0, UNNAMED)))
    }

    pub fn add(&self, left: Value, right: Value) -> Value {
        self.binary(Opcode::LLVMAdd, left, right)
    }

    pub fn sub(&self, left: Value, right: Value) -> Value {
        self.binary(Opcode::LLVMSub, left, right)
    }

    pub fn mul(&self, left: Value, right: Value) -> Value {
        self.binary(Opcode::LLVMMul, left, right)
    }

    pub fn and(&self, left: Value, right: Value) -> Value {
        self.binary(Opcode::LLVMAnd, left, right)
    }

    pub fn or(&self, left: Value, right: Value) -> Value {
        self.binary(Opcode::LLVMOr, left, right)
    }

    pub fn not(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildNot(self.raw, value.0, UNNAMED)))
    }

    pub fn float_neg(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFNeg(self.raw, value.0, UNNAMED)))
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFreeze(self.raw, value.0, UNNAMED)))
    }

    pub fn cast(&self, opcode: Opcode, value: Value, to: Type) -> Value {
        Value(llvm!(LLVMBuildCast(self.raw, opcode, value.0, to.0, UNNAMED)))
    }

    pub fn bitcast(&self, value: Value, to: Type) -> Value {
        self.cast(Opcode::LLVMBitCast, value, to)
    }

    /// Truncates or extends an integer, or does nothing.
    pub fn resize(&self, value: Value, to: Type, signed: bool) -> Value {
        Value(llvm!(LLVMBuildIntCast2(self.raw, value.0, to.0, signed.into(), UNNAMED)))
    }

    pub fn compare(&self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        assert_eq!(left.ty(), right.ty());
        Value(llvm!(LLVMBuildICmp(self.raw, predicate, left.0, right.0, UNNAMED)))
    }

    pub fn is_nonzero(&self, value: Value) -> Value {
        self.compare(IntPredicate::LLVMIntNE, value, value.ty().zero())
    }

    pub fn float_compare(&self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        assert_eq!(left.ty(), right.ty());
        Value(llvm!(LLVMBuildFCmp(self.raw, predicate, left.0, right.0, UNNAMED)))
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        assert_eq!(then.ty(), otherwise.ty());
        Value(llvm!(LLVMBuildSelect(self.raw, condition.0, then.0, otherwise.0, UNNAMED)))
    }

    pub fn phi(&self, ty: Type, incoming: &[(Value, Block)]) -> Inst {
        let phi = Inst(Value(llvm!(LLVMBuildPhi(self.raw, ty.0, UNNAMED))));
        incoming.iter().for_each(|&(value, from)| phi.add_incoming(value, from));
        phi
    }

    pub fn alloca(&self, ty: Type) -> Inst {
        Inst(Value(llvm!(LLVMBuildAlloca(self.raw, ty.0, UNNAMED))))
    }

    pub fn alloca_array(&self, ty: Type, count: Value) -> Inst {
        Inst(Value(llvm!(LLVMBuildArrayAlloca(self.raw, ty.0, count.0, UNNAMED))))
    }

    pub fn load(&self, ty: Type, pointer: Value) -> Inst {
        Inst(Value(llvm!(LLVMBuildLoad2(self.raw, ty.0, pointer.0, UNNAMED))))
    }

    pub fn store(&self, value: Value, pointer: Value) -> Inst {
        Inst(Value(llvm!(LLVMBuildStore(self.raw, value.0, pointer.0))))
    }

    pub fn atomic(&self, op: AtomicOp, pointer: Value, value: Value, ordering: Ordering) -> Inst {
        Inst(Value(llvm!(LLVMBuildAtomicRMW(self.raw, op, pointer.0, value.0, ordering, 0))))
    }

    /// Gives the old value, and whether it was `expected`.
    pub fn compare_exchange(&self, pointer: Value, expected: Value, new: Value, ordering: Ordering) -> Inst {
        Inst(Value(llvm!(LLVMBuildAtomicCmpXchg(self.raw, pointer.0, expected.0, new.0, ordering, ordering, 0))))
    }

    pub fn fence(&self, ordering: Ordering) -> Inst {
        Inst(Value(llvm!(LLVMBuildFence(self.raw, ordering, 0, UNNAMED))))
    }

    /// A `getelementptr` with no promise of staying in bounds.
    pub fn index(&self, ty: Type, pointer: Value, indices: &[Value]) -> Value {
        Value(llvm!(LLVMBuildGEP2(self.raw, ty.0, pointer.0, indices.as_ptr() as _, indices.len() as u32, UNNAMED)))
    }

    pub fn offset(&self, pointer: Value, bytes: i64) -> Value {
        self.index(self.context.int(8), pointer, &[self.context.int(64).const_int(bytes)])
    }

    /// As [`Self::offset`], with the promise of staying in the same object.
    pub fn offset_within(&self, pointer: Value, bytes: u64) -> Value {
        let (byte, mut bytes) = (self.context.int(8), self.context.int(64).const_int(bytes as i64));
        Value(llvm!(LLVMBuildInBoundsGEP2(self.raw, byte.0, pointer.0, &mut bytes.0, 1, UNNAMED)))
    }

    pub fn extract_value(&self, aggregate: Value, index: u32) -> Value {
        Value(llvm!(LLVMBuildExtractValue(self.raw, aggregate.0, index, UNNAMED)))
    }

    pub fn insert_value(&self, aggregate: Value, element: Value, index: u32) -> Value {
        Value(llvm!(LLVMBuildInsertValue(self.raw, aggregate.0, element.0, index, UNNAMED)))
    }

    /// Of a struct, an array or a vector.
    pub fn extract_member(&self, whole: Value, index: u32) -> Value {
        match whole.ty().kind() {
            TypeKind::Vector(..) => self.extract_element(whole, self.context.int(32).const_int(index.into())),
            _ => self.extract_value(whole, index),
        }
    }

    /// Into a struct, an array or a vector.
    pub fn insert_member(&self, whole: Value, member: Value, index: u32) -> Value {
        match whole.ty().kind() {
            TypeKind::Vector(..) => self.insert_element(whole, member, self.context.int(32).const_int(index.into())),
            _ => self.insert_value(whole, member, index),
        }
    }

    pub fn extract_element(&self, vector: Value, lane: Value) -> Value {
        Value(llvm!(LLVMBuildExtractElement(self.raw, vector.0, lane.0, UNNAMED)))
    }

    pub fn insert_element(&self, vector: Value, element: Value, lane: Value) -> Value {
        assert_eq!(vector.ty().scalar(), element.ty());
        Value(llvm!(LLVMBuildInsertElement(self.raw, vector.0, element.0, lane.0, UNNAMED)))
    }

    /// Picks lanes from `first` followed by `second`; `None` is poison.
    pub fn shuffle(&self, first: Value, second: Value, lanes: impl IntoIterator<Item = Option<u32>>) -> Value {
        assert!(first.ty() == second.ty() && matches!(first.ty().kind(), TypeKind::Vector(..)));
        let int = self.context.int(32);
        let lanes: Vec<_> =
            lanes.into_iter().map(|lane| lane.map_or(int.poison(), |at| int.const_int(at.into()))).collect();
        Value(llvm!(LLVMBuildShuffleVector(self.raw, first.0, second.0, Value::const_vector(&lanes).0, UNNAMED)))
    }

    pub fn splat(&self, value: Value, length: u32) -> Value {
        let empty = value.ty().vector(length).poison();
        let first = self.insert_element(empty, value, self.context.int(32).zero());
        self.shuffle(first, empty, (0..length).map(|_| Some(0)))
    }

    pub fn call(&self, function: Function, args: &[Value]) -> Inst {
        let call = self.call_value(function.signature(), function.value(), args);
        llvm!(LLVMSetInstructionCallConv(call.raw(), function.calling_convention()));
        call
    }

    /// Calls a pointer or inline assembly.
    pub fn call_value(&self, signature: Type, callee: Value, args: &[Value]) -> Inst {
        let params = signature.params();
        let given: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
        assert!(
            given == params || signature.is_variadic() && given.starts_with(&params),
            "{given:?} for {signature:?}"
        );
        let count = args.len() as u32;
        Inst(Value(llvm!(LLVMBuildCall2(self.raw, signature.0, callee.0, args.as_ptr() as _, count, UNNAMED))))
    }

    /// Calls an intrinsic, named without its types; `overloads` are those types.
    pub fn intrinsic(&self, name: &str, overloads: &[Type], args: &[Value]) -> Inst {
        let id = llvm!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        assert!(id != 0, "LLVM has no intrinsic `{name}`");
        assert_eq!(llvm!(LLVMIntrinsicIsOverloaded(id)) == 0, overloads.is_empty(), "overloads of `{name}`");
        let module = llvm!(LLVMGetGlobalParent(self.block().function().raw()));
        let function = llvm!(LLVMGetIntrinsicDeclaration(module, id, overloads.as_ptr() as _, overloads.len()));
        self.call(Function(Global(Value(function))), args)
    }

    pub fn jump(&self, to: Block) -> Inst {
        Inst(Value(llvm!(LLVMBuildBr(self.raw, to.0))))
    }

    pub fn branch(&self, condition: Value, then: Block, otherwise: Block) -> Inst {
        Inst(Value(llvm!(LLVMBuildCondBr(self.raw, condition.0, then.0, otherwise.0))))
    }

    /// Goes to the block whose index is `number`, or else to `otherwise`.
    pub fn switch(&self, number: Value, blocks: &[Block], otherwise: Block) -> Inst {
        let switch = llvm!(LLVMBuildSwitch(self.raw, number.0, otherwise.0, blocks.len() as u32));
        for (index, block) in (0..).zip(blocks) {
            llvm!(LLVMAddCase(switch, number.ty().const_int(index).0, block.0));
        }
        Inst(Value(switch))
    }

    pub fn ret(&self, value: Option<Value>) -> Inst {
        Inst(Value(match value {
            Some(value) => llvm!(LLVMBuildRet(self.raw, value.0)),
            None => llvm!(LLVMBuildRetVoid(self.raw)),
        }))
    }

    pub fn unreachable(&self) -> Inst {
        Inst(Value(llvm!(LLVMBuildUnreachable(self.raw))))
    }
}

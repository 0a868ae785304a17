//! Functions.

use crate::value::subtype;
use crate::{Attributes, Block, Global, Inst, Opcode, Place, Type, Value, text};

subtype! {
    /// A function, with a body or without.
    Function of Global
}

impl Function {
    pub fn signature(self) -> Type {
        self.value_type()
    }

    pub fn params(self) -> Vec<Value> {
        let count = llvm!(LLVMCountParams(self.raw()));
        text::filled(count, |out| llvm!(LLVMGetParams(self.raw(), out))).into_iter().map(Value).collect()
    }

    /// The entry block is first.
    pub fn blocks(self) -> Vec<Block> {
        text::list(llvm!(LLVMGetFirstBasicBlock(self.raw())), |block| llvm!(LLVMGetNextBasicBlock(block)))
            .map(Block)
            .collect()
    }

    pub fn entry_block(self) -> Block {
        let first = llvm!(LLVMGetFirstBasicBlock(self.raw()));
        assert!(!first.is_null(), "`{}` has no body", self.name());
        Block(first)
    }

    pub fn insts(self) -> Vec<Inst> {
        self.blocks().into_iter().flat_map(Block::insts).collect()
    }

    pub fn add_block(self, name: &str) -> Block {
        Block(llvm!(LLVMAppendBasicBlockInContext(self.ty().context().0, self.raw(), text::c_string(name).as_ptr())))
    }

    /// The calls of this function, not those that only pass it on.
    pub fn calls(self) -> Vec<Inst> {
        let mut seen = std::collections::HashSet::new();
        let users = self.users().into_iter().filter_map(Value::as_inst);
        users.filter(|user| user.called_function() == Some(self) && seen.insert(*user)).collect()
    }

    pub fn attributes(self) -> Attributes {
        Attributes::of_function(self)
    }

    /// Also from the function's calls.
    pub fn remove_attributes(self, place: Place, names: &[&str]) {
        self.attributes().remove(place, names);
        self.calls().into_iter().for_each(|call| call.attributes().remove(place, names));
    }

    pub fn is_intrinsic(self) -> bool {
        llvm!(LLVMGetIntrinsicID(self.raw())) != 0
    }

    /// An intrinsic's name without its types, such as `llvm.exp` for `llvm.exp.f32`.
    pub fn intrinsic_name(self) -> Option<String> {
        let id = Some(llvm!(LLVMGetIntrinsicID(self.raw()))).filter(|&id| id != 0)?;
        let name = self.name();
        let id_of = |name: &str| llvm!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        let prefixes = name.match_indices('.').skip(1).map(|(end, _)| &name[..end]);
        Some(prefixes.into_iter().find(|prefix| id_of(prefix) == id).unwrap_or(&name).to_owned())
    }

    pub fn calling_convention(self) -> u32 {
        llvm!(LLVMGetFunctionCallConv(self.raw()))
    }

    /// Also of the function's calls.
    pub fn set_calling_convention(self, convention: u32) {
        llvm!(LLVMSetFunctionCallConv(self.raw(), convention));
        for call in self.calls() {
            llvm!(LLVMSetInstructionCallConv(call.raw(), convention));
        }
    }

    pub fn remove_personality(self) {
        llvm!(LLVMSetPersonalityFn(self.raw(), std::ptr::null_mut()));
    }

    /// Leaves it with no garbage collector.
    pub fn remove_collector(self) {
        llvm!(LLVMSetGC(self.raw(), std::ptr::null()));
    }

    /// Moves the body and its debug info to `other`, whose first parameters stand for this function's.
    pub fn move_body_to(self, other: Function) {
        self.blocks().into_iter().for_each(|block| block.move_to(other));
        for (old, new) in self.params().into_iter().zip(other.params()) {
            new.set_name(&old.name());
            old.replace_uses_with(new);
        }
        other.set_subprogram(self.subprogram());
        self.set_subprogram(None);
    }

    /// Whether the function has a `ret`.
    pub fn returns(self) -> bool {
        self.blocks().iter().any(|block| block.terminator().opcode() == Opcode::LLVMRet)
    }
}

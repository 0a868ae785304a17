//! Local arrays whose lanes are interleaved: element `k` of every lane lies side by side, so an access with the same
//! index in all lanes is one vector access. That needs every access to be in sight, and all of one size.

use std::collections::HashMap;

use indexmap::IndexSet;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Function, Inst, Layout, Type, Value};

use super::types;
use crate::targets::bulk;

/// The scalar code's addresses in such an array are those of a single copy, and each access translates its own.
#[derive(Default)]
pub struct Interleaved {
    /// The local of each load and store.
    accesses: HashMap<Inst, Inst>,
    locals: IndexSet<Inst>,
}

impl Interleaved {
    pub fn of(function: Function, layout: Layout) -> Self {
        let mut found = Self::default();
        for local in locals(function) {
            if let Some(uses) = Uses::of(local, layout).filter(|uses| uses.bulk.is_empty()) {
                found.accesses.extend(uses.accesses.into_iter().map(|access| (access, local)));
                found.locals.insert(local);
            }
        }
        found
    }

    pub fn contains(&self, local: Inst) -> bool {
        self.locals.contains(&local)
    }

    pub fn local_of(&self, access: Inst) -> Option<Inst> {
        self.accesses.get(&access).copied()
    }
}

/// Turns each `memset` and `memcpy` of a local that could otherwise be interleaved into a loop over its elements.
pub fn expand_bulk_accesses(function: Function, layout: Layout) {
    for local in locals(function) {
        if let Some(Uses { element, bulk, .. }) = Uses::of(local, layout) {
            bulk.into_iter().for_each(|call| bulk::expand(call, layout.size(element)));
        }
    }
}

fn locals(function: Function) -> impl Iterator<Item = Inst> {
    function.entry_block().insts().into_iter().filter(|inst| inst.is(LLVMAlloca) && inst.operand(0).is_constant())
}

/// The operand of a load or a store that is its address.
pub fn address_index(access: Inst) -> usize {
    usize::from(access.is(LLVMStore))
}

pub fn accessed_type(access: Inst) -> Type {
    if access.is(LLVMStore) { access.operand(0).ty() } else { access.ty() }
}

struct Uses {
    element: Type,
    accesses: IndexSet<Inst>,
    bulk: IndexSet<Inst>,
}

impl Uses {
    fn of(local: Inst, layout: Layout) -> Option<Self> {
        let (mut addresses, mut accesses, mut bulk) =
            (IndexSet::from([local.value()]), IndexSet::new(), IndexSet::new());
        let (mut next, mut joins) = (0, Vec::new());
        while let Some(&address) = addresses.get_index(next) {
            next += 1;
            for user in address.users().into_iter().filter_map(Value::as_inst) {
                match (user.opcode(), user.called_function().and_then(Function::intrinsic_name).as_deref()) {
                    (LLVMGetElementPtr, _) if user.ty().is_pointer() => _ = addresses.insert(user.value()),
                    (LLVMPHI | LLVMSelect, _) if user.ty().is_pointer() => {
                        addresses.insert(user.value());
                        joins.push(user);
                    }
                    (LLVMICmp, _) => joins.push(user),
                    (LLVMLoad, _) => _ = accesses.insert(user),
                    (LLVMStore, _) if user.operand(0) != address => _ = accesses.insert(user),
                    (_, Some("llvm.memset" | "llvm.memcpy")) => _ = bulk.insert(user),
                    (_, Some("llvm.lifetime.start" | "llvm.lifetime.end" | "llvm.assume")) => {}
                    _ => return None,
                }
            }
        }
        let is_ours = |operand: &Value| !operand.ty().is_pointer() || addresses.contains(operand);
        let element = accessed_type(*accesses.first()?);
        let size = layout.size(element);
        let is_aligned = |align: u64| align >= size;
        let is_element = |access: &Inst| {
            let ty = accessed_type(*access);
            let is_plain = types::members(ty).is_none() && access.ordering().is_none() && !access.is_volatile();
            is_plain && layout.bits(ty) == 8 * size && is_aligned(access.align().into())
        };
        let is_whole_elements = |call: &Inst| {
            let mut ours = (0..2).filter(|&at| addresses.contains(&call.operand(at)));
            let is_constant_fill = call.operand(1).ty().is_pointer() || call.operand(1).as_uint().is_some();
            call.operand(2).as_uint().is_some_and(|bytes| bytes > 0 && bytes.is_multiple_of(size))
                && ours.all(|at| is_aligned(bulk::alignment(*call, at)))
                && is_constant_fill
                && call.operand(3).is_zero()
        };
        let qualifies = matches!(size, 1 | 2 | 4 | 8)
            && is_aligned(local.align().into())
            && joins.iter().all(|join| join.operands().iter().all(is_ours))
            && accesses.iter().all(is_element)
            && bulk.iter().all(is_whole_elements);
        qualifies.then_some(Self { element, accesses, bulk })
    }
}

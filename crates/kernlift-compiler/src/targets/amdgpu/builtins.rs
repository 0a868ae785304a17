//! The built-ins, atomics and arithmetic, in AMDGPU's terms.

use kernlift_bundle::abi::{CONSOLE_GLOBAL, HEAP_GLOBAL, STATE_GLOBAL};
use kernlift_llvm::{Builder, Module, Opcode, Place};

use crate::Result;
use crate::builtins::Builtin;
use crate::call_graph::instructions;
use crate::passes::link_text;
use crate::targets::load_launchers_pointer;
use crate::targets::spaces::GLOBAL;

/// LLVM's `memory(inaccessiblemem: readwrite)`: a call keeps its place among its kind, and hinders no access.
pub const ONLY_HIDDEN_MEMORY: u64 = 3 << 2;

/// Leaves those that stop, and those where threads meet, for after the optimiser.
pub fn lower(module: &Module) -> Result<()> {
    let pointers = [(Builtin::State, STATE_GLOBAL), (Builtin::Heap, HEAP_GLOBAL), (Builtin::Console, CONSOLE_GLOBAL)];
    for (builtin, name) in pointers {
        for call in builtin.declare(module).calls() {
            call.replace_with(load_launchers_pointer(module, &Builder::before(call), name, GLOBAL));
        }
    }
    let context = module.context();
    for exchange in [Builtin::WarpShuffle, Builtin::WarpBallot] {
        exchange.declare(module).attributes().add(Place::Function, context.attribute("memory", ONLY_HIDDEN_MEMORY));
    }
    for inst in instructions(module) {
        // It would allow a division or a square root that is not IEEE's.
        inst.set_metadata("fpmath", None);
        if inst.ordering().is_some() {
            inst.set_sync_scope("agent");
        }
        // As hipcc assumes too. Without these, most become loops.
        if inst.is(Opcode::LLVMAtomicRMW) {
            for promise in ["amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"] {
                inst.set_metadata(promise, Some(context.node(None, &[])));
            }
        }
    }
    link_text(module, include_str!("builtins.ll"))
}

pub fn lower_meetings(module: &Module) -> Result<()> {
    link_text(module, include_str!("meetings.ll"))
}

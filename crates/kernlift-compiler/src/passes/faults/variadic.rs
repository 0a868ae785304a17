//! Helpers such as `die(format, ...)`, which LLVM cannot inline. Their callers fault in their place.

use kernlift_llvm::{Function, Inst, Opcode, Value};

use super::draft::{Drafts, Part};

/// What such a helper may call, besides the marker.
const BOOKKEEPING: [&str; 4] = ["llvm.va_start", "llvm.va_end", "llvm.lifetime.start", "llvm.lifetime.end"];

/// Returns whether any call was replaced.
pub fn run(drafts: &mut Drafts) -> bool {
    let mut is_changed = false;
    for marker in drafts.markers().into_iter().filter(|&marker| only_faults(marker)).collect::<Vec<_>>() {
        let helper = marker.function();
        let is_plain = |call: &Inst| call.is(Opcode::LLVMCall) && call.called_signature() == helper.signature();
        for call in helper.calls().into_iter().filter(is_plain) {
            let (mut draft, args) = (drafts.read(marker), call.args());
            for value in draft.values() {
                *value = position(helper, *value).map_or(*value, |at| args[at]);
            }
            for part in draft.printed.iter_mut().chain(&mut draft.message) {
                if let Part::ForwardedPrintf(format) = *part {
                    *part = Part::Printf([&[format], &args[helper.params().len()..]].concat());
                }
            }
            drafts.replace(call, draft);
            is_changed = true;
        }
    }
    is_changed
}

/// Whether the marker's function is variadic, and does nothing but fault with its own arguments.
fn only_faults(marker: Inst) -> bool {
    let function = marker.function();
    let is_idle = |inst: Inst| match inst.called_function().and_then(Function::intrinsic_name) {
        Some(name) => BOOKKEEPING.contains(&name.as_str()),
        None => inst == marker || matches!(inst.opcode(), Opcode::LLVMAlloca | Opcode::LLVMUnreachable),
    };
    function.signature().is_variadic()
        && function.insts().into_iter().all(is_idle)
        && marker.args().into_iter().all(|value| value.is_constant() || value.is_argument())
}

fn position(function: Function, value: Value) -> Option<usize> {
    function.params().iter().position(|&param| param == value)
}

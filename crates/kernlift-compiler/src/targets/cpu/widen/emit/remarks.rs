//! Why an instruction runs for one lane after another, in the user's words.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Function, Inst};

use super::Emitter;
use crate::frame::Frame;
use crate::names::SourcePath;
use crate::remarks::{self, Remark};
use crate::targets::cpu::widen::{NO_GAIN, is_rare};
use crate::{passes, support};

impl Emitter<'_> {
    pub(super) fn remark_on_scalar(&self, inst: Inst) {
        if !inst.called_function().is_some_and(is_bookkeeping) {
            remarks::record(Some(inst), || {
                let (what, reason) = self.why_scalar(inst);
                Remark::Scalar { what, reason }
            });
        }
    }

    fn why_scalar(&self, inst: Inst) -> (String, &'static str) {
        const NO_FORM: &str = "it has no vector form";
        match inst.called_function() {
            Some(callee) if callee.name().starts_with("llvm.mem") => ("a copy or a fill".into(), NO_FORM),
            Some(callee) if callee.is_intrinsic() => {
                (format!("`{}`", callee.intrinsic_name().unwrap_or_default()), NO_FORM)
            }
            Some(callee) => {
                let symbol = callee.name();
                let symbol = symbol.strip_prefix(support::PREFIX).unwrap_or(&symbol);
                let name = SourcePath::of(symbol.split('.').next().filter(|it| *it != "kernlift").unwrap_or(symbol));
                let choice = if is_rare(callee) { "it is marked as rarely called" } else { NO_GAIN };
                let reason = self.widener.obstacle(callee, self.lanes).unwrap_or(choice);
                (
                    format!(
                        "a call of `{}`",
                        name.seen_from(name.crate_name().filter(|_| Frame::of_symbol(*callee).is_own()))
                    ),
                    reason,
                )
            }
            None if inst.ordering().is_some() => ("an atomic operation".into(), "lanes must take turns"),
            None if inst.is_volatile() => ("a volatile access".into(), "each must happen, in order"),
            None if inst.is(LLVMLoad) || inst.is(LLVMStore) => {
                ("a load or a store".into(), "its type has no vector form")
            }
            None => (format!("`{}`", format!("{:?}", inst.opcode())["LLVM".len()..].to_lowercase()), NO_FORM),
        }
    }
}

/// kernlift's own faults, stack checks and rare paths of math, which the user cannot change.
fn is_bookkeeping(callee: Function) -> bool {
    let name = callee.name();
    name.starts_with(passes::FAULT_PREFIX)
        || name.starts_with("llvm.stack")
        || name.contains("kernlift_support") && callee.attributes().has("cold")
}

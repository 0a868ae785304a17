//! Calls of functions, of the built-ins that are left, and of the intrinsics that OpenCL has.

use kernlift_bundle::opencl::STACK_MACRO;
use kernlift_llvm::{Function, Inst};

use super::body::{Body, Uses};
use super::values::call;
use crate::builtins::Builtin;
use crate::targets::opencl::{meetings, stack};

impl Body<'_> {
    pub fn call(&self, inst: Inst) -> String {
        let Some(callee) = inst.called_function() else {
            return self.unit.refuse("it has inline assembly, and nothing to run in its place".into());
        };
        let known = match (self.unit.written.get(&callee), callee.intrinsic_name()) {
            (Some(written), _) => Some(self.call_of_function(inst, callee, written.uses)),
            (_, Some(name)) => self.intrinsic(inst, name.trim_start_matches("llvm.")),
            _ => self.builtin(inst, callee),
        };
        known.unwrap_or_else(|| self.unit.refuse(format!("it calls `{}`", callee.name())))
    }

    fn call_of_function(&self, inst: Inst, callee: Function, Uses { state, shared }: Uses) -> String {
        let args = callee.params().into_iter().zip(inst.args()).map(|(param, arg)| self.given_to(param, arg));
        let hidden = [state.then(|| "kl_state".into()), shared.then(|| "kl_shared".into())];
        let text = call(&self.unit.functions[&callee], args.chain(hidden.into_iter().flatten()));
        let own = self.uses.get();
        self.uses.set(Uses { state: own.state || state, shared: own.shared || shared });
        text
    }

    fn builtin(&self, inst: Inst, callee: Function) -> Option<String> {
        let (name, along) = (callee.name(), |name, axis| format!("(uint)get_{name}({axis})"));
        Some(match Builtin::of(callee) {
            Some(Builtin::ThreadIndex(axis)) => along("local_id", axis),
            Some(Builtin::BlockIndex(axis)) => along("group_id", axis),
            Some(Builtin::BlockDim(axis)) => along("local_size", axis),
            Some(Builtin::GridDim(axis)) => along("num_groups", axis),
            Some(Builtin::Barrier) => "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)".into(),
            _ if name == stack::BYTES => format!("(ulong)({STACK_MACRO})"),
            _ => {
                let helper = self.unit.helper(name.strip_prefix(meetings::HELPER)?, "");
                call(&helper, inst.args().into_iter().map(|arg| self.own(arg)))
            }
        })
    }

    fn intrinsic(&self, inst: Inst, name: &str) -> Option<String> {
        let (args, ty) = (inst.args(), inst.ty());
        let with = |function: &str, picked: &[usize]| call(function, picked.iter().map(|&at| self.value(args[at])));
        let compute = |function: &str| {
            self.computes_with(ty);
            call(function, args.iter().map(|&arg| self.value(arg)))
        };
        Some(match name {
            "memcpy" | "memcpy.inline" | "memmove" => self.copy(inst, name == "memmove"),
            "memset" | "memset.inline" => self.fill(inst),
            "umin" | "umax" => with(&name[1..], &[0, 1]),
            "smin" | "smax" => {
                format!("({}){}", self.unit.type_name(ty), call(&name[1..], args.iter().map(|&arg| self.signed(arg))))
            }
            "ctpop" => with("popcount", &[0]),
            "ctlz" => with("clz", &[0]),
            "fshl" => with("rotate", &[0, 2]),
            "fptosi.sat" | "fptoui.sat" => self.integer_from(args[0], ty, name == "fptosi.sat"),
            "fabs" => with(name, &[0]),
            "copysign" => with(name, &[0, 1]),
            "canonicalize" => self.value(args[0]),
            "sqrt" if self.must_round_exactly(inst) => compute(&self.unit.helper("kl_root", "")),
            "floor" | "ceil" | "trunc" | "round" | "rint" | "fma" | "sqrt" => compute(name),
            "nearbyint" | "roundeven" => compute("rint"),
            "fmuladd" => compute("fma"),
            "minimum" | "maximum" | "minimumnum" | "maximumnum" | "minnum" | "maxnum" => {
                let name = name.replace("minnum", "minimumnum").replace("maxnum", "maximumnum");
                compute(&self.unit.helper(&format!("kl_{name}_$"), &self.unit.type_name(ty)))
            }
            _ => return None,
        })
    }
}

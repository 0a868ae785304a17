//! One small rule for each thing that the targets cannot take.

use std::collections::HashSet;

use kernlift_llvm::{Function, Global, Inst, Layout, Opcode, TypeKind};

use super::problem::{Kind, Problem};
use super::{foreign, forms, intrinsics};
use crate::builtins::{Builtin, SHARED_SECTION};
use crate::link::Library;
use crate::names::{self, SourcePath};
use crate::{passes, support};

pub struct Rules<'a> {
    pub library: &'a Library,
    /// The variables of the static constructors that cannot run.
    pub constructed: &'a HashSet<String>,
    pub layout: Layout,
    /// Or a loop, whose iterations are items too.
    pub is_map: bool,
}

impl Rules<'_> {
    /// What is wrong with any use of `global`.
    pub fn of_symbol(&self, global: Global) -> Option<Problem> {
        let kind = match global.as_function() {
            Some(function) if function.is_intrinsic() => intrinsic(function)?,
            Some(function) if Builtin::of(function).is_some() => self.block_builtin(function)?,
            _ if global.is_declaration() => return self.undefined(global),
            Some(function) => function.signature().is_variadic().then_some(Kind::Variadic)?,
            None if !global.is_variable() => Kind::IndirectSymbol,
            None if global.section() == SHARED_SECTION => self.shared_variable(global)?,
            None if self.constructed.contains(&global.name()) => Kind::Constructed,
            None => return forms::of_variable(global),
        };
        Some(kind.about(shown(global)))
    }

    pub fn of_inst(&self, inst: Inst) -> Option<Problem> {
        let rules = [assembly, indirect_call, wrong_signature, unusual_instruction, forms::of_inst, unusual_float];
        rules.into_iter().find_map(|rule| rule(inst)).or_else(|| self.wide_atomic(inst))
    }

    fn block_builtin(&self, function: Function) -> Option<Kind> {
        (self.is_map && !Builtin::of(function)?.is_allowed_in_map()).then_some(Kind::NeedsBlock)
    }

    fn shared_variable(&self, variable: Global) -> Option<Kind> {
        let has_value = variable.initializer().is_some_and(|value| !value.is_zero() && !value.is_undefined());
        if self.is_map { Some(Kind::NeedsBlock) } else { has_value.then_some(Kind::SharedInitialiser) }
    }

    fn undefined(&self, global: Global) -> Option<Problem> {
        let symbol = global.name();
        if support::defines(&symbol) {
            return None;
        }
        if let Some(origin) = self.library.machine_code_of(&symbol) {
            return Some(Kind::MachineCode.about(format!("reaches `{}` in {origin}", shown(global))));
        }
        if let Some(assembly) = self.library.assembly_of(&symbol) {
            return Some(Kind::Assembly.about(assembly));
        }
        let kind = foreign::purpose(&symbol).unwrap_or(match global.as_function() {
            _ if self.library.is_chosen_by_loader(&symbol) => Kind::IndirectSymbol,
            Some(function) if passes::holds_unusual_float(function.signature()) => Kind::UnusualFloat,
            _ if SourcePath::of(&symbol).is_standard() && !names::is_rust(&symbol) => Kind::HostLibrary,
            Some(_) => Kind::MissingFunction,
            None => Kind::MissingVariable,
        });
        Some(kind.about(shown(global)))
    }

    fn wide_atomic(&self, inst: Inst) -> Option<Problem> {
        inst.ordering()?;
        let value = match inst.opcode() {
            Opcode::LLVMFence => return None,
            Opcode::LLVMLoad => *inst,
            Opcode::LLVMStore => inst.operand(0),
            _ => inst.operand(1),
        };
        let size = self.layout.size(value.ty());
        let is_vector_access = matches!(value.ty().kind(), TypeKind::Vector(..)) && !inst.is(Opcode::LLVMAtomicRMW);
        (size > 8 || size > inst.align().into() || is_vector_access).then(|| Kind::WideAtomic.about(""))
    }
}

pub fn shown(global: Global) -> String {
    SourcePath::of(&global.name()).seen_from(None)
}

fn intrinsic(function: Function) -> Option<Kind> {
    let name = function.intrinsic_name()?;
    Some(match name.split('.').nth(1)? {
        _ if intrinsics::is_portable(&name) => return None,
        _ if name.starts_with("llvm.x86.rdtsc") => Kind::Clock,
        _ if name.starts_with("llvm.x86.rdrand") || name.starts_with("llvm.x86.rdseed") => Kind::Random,
        "x86" | "nvvm" | "amdgcn" | "aarch64" => Kind::ProcessorInstruction,
        "threadlocal" => return None,
        "va_start" => Kind::Variadic,
        "readcyclecounter" | "readsteadycounter" => Kind::Clock,
        "eh" => Kind::Catches,
        _ if passes::holds_unusual_float(function.signature()) => Kind::UnusualFloat,
        _ => Kind::Operation,
    })
}

fn assembly(inst: Inst) -> Option<Problem> {
    Some(Kind::Assembly.about(inst.is_call().then(|| inst.callee().as_assembly())??))
}

fn indirect_call(inst: Inst) -> Option<Problem> {
    (inst.is_call() && inst.called_function().is_none()).then(|| Kind::IndirectCall.about(""))
}

fn wrong_signature(inst: Inst) -> Option<Problem> {
    let callee = inst.called_function()?;
    let expected = match Builtin::of(callee) {
        Some(builtin) => builtin.signature(inst.ty().context()),
        None => (!callee.is_declaration()).then(|| callee.signature())?,
    };
    let used = inst.called_signature();
    (used != expected)
        .then(|| Kind::WrongSignature.about(format!("calls `{}` as `{used:?}`, not `{expected:?}`", shown(*callee))))
}

fn unusual_instruction(inst: Inst) -> Option<Problem> {
    use Opcode::*;
    Some(match inst.opcode() {
        LLVMInvoke | LLVMLandingPad | LLVMResume | LLVMCatchSwitch | LLVMCatchPad | LLVMCleanupPad => {
            Kind::Catches.about("")
        }
        LLVMIndirectBr => Kind::ComputedGoto.about(""),
        LLVMVAArg => Kind::Variadic.about(""),
        LLVMFRem => Kind::Operation.about("frem"),
        _ => return None,
    })
}

fn unusual_float(inst: Inst) -> Option<Problem> {
    passes::is_left_with_unusual_float(inst).then(|| Kind::UnusualFloat.about(""))
}

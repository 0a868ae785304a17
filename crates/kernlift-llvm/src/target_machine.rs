//! LLVM's back ends.

use std::ptr::null_mut;

use crate::library::sys::*;
use crate::module::take_buffer;
use crate::{Error, Module, Result, Scheduling, text};

pub struct TargetMachine(LLVMTargetMachineRef);

#[derive(Clone, Copy, Debug)]
pub enum FileKind {
    Assembly,
    Object,
}

impl Drop for TargetMachine {
    fn drop(&mut self) {
        llvm!(LLVMDisposeTargetMachine(self.0));
    }
}

impl TargetMachine {
    /// An optimising back end for position-independent code.
    pub fn new(triple: &str, cpu: &str, features: &str) -> Result<Self> {
        let [triple, cpu, features] = [triple, cpu, features].map(text::c_string);
        let (mut target, mut message) = (null_mut(), null_mut());
        if llvm!(LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, &mut message)) != 0 {
            return Err(Error(text::owned(message)));
        }
        Ok(Self(llvm!(LLVMCreateTargetMachine(
            target,
            triple.as_ptr(),
            cpu.as_ptr(),
            features.as_ptr(),
            LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
            LLVMRelocMode::LLVMRelocPIC,
            LLVMCodeModel::LLVMCodeModelDefault
        ))))
    }

    pub(crate) fn raw(&self) -> LLVMTargetMachineRef {
        self.0
    }

    /// Gives `module` this machine's triple and data layout.
    pub fn adopt(&self, module: &Module) {
        let layout = llvm!(LLVMCreateTargetDataLayout(self.0));
        let layout_text = text::owned(llvm!(LLVMCopyStringRepOfTargetData(layout)));
        llvm!(LLVMDisposeTargetData(layout));
        module.set_target(&text::owned(llvm!(LLVMGetTargetMachineTriple(self.0))), &layout_text);
    }

    /// Takes the module because the back end changes it.
    pub fn emit(&self, module: Module, kind: FileKind) -> Result<Vec<u8>> {
        self.emit_scheduled(module, kind, Scheduling::ForRegisters)
    }

    pub fn emit_scheduled(&self, module: Module, kind: FileKind, scheduling: Scheduling) -> Result<Vec<u8>> {
        let _in_force = scheduling.hold();
        let kind = match kind {
            FileKind::Assembly => LLVMCodeGenFileType::LLVMAssemblyFile,
            FileKind::Object => LLVMCodeGenFileType::LLVMObjectFile,
        };
        let (mut buffer, mut message) = (null_mut(), null_mut());
        if llvm!(LLVMTargetMachineEmitToMemoryBuffer(self.0, module.raw(), kind, &mut message, &mut buffer)) != 0 {
            return Err(Error(text::owned(message)));
        }
        let bytes = take_buffer(buffer);
        module.session().check(false).map(|()| bytes)
    }
}

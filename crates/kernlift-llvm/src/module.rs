//! Modules: reading, writing, linking and running passes.

use std::fmt;
use std::ptr::null_mut;

use llvm_sys::analysis::LLVMVerifierFailureAction::LLVMReturnStatusAction;

use crate::library::sys::*;
use crate::{Context, Error, Function, Global, Layout, Result, Session, TargetMachine, Type, Value, text};

pub struct Module {
    raw: LLVMModuleRef,
    session: Session,
}

impl Drop for Module {
    fn drop(&mut self) {
        // Null once the linker has consumed it, which LLVM's `delete` accepts.
        llvm!(LLVMDisposeModule(self.raw));
    }
}

impl Clone for Module {
    fn clone(&self) -> Self {
        Self { raw: llvm!(LLVMCloneModule(self.raw)), session: self.session.clone() }
    }
}

/// The textual IR.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::owned(llvm!(LLVMPrintModuleToString(self.raw))))
    }
}

fn buffer(name: &str, bytes: &[u8]) -> LLVMMemoryBufferRef {
    llvm!(LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr().cast(), bytes.len(), text::c_string(name).as_ptr()))
}

pub(crate) fn take_buffer(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    let bytes = text::bytes(llvm!(LLVMGetBufferStart(buffer)), llvm!(LLVMGetBufferSize(buffer)));
    llvm!(LLVMDisposeMemoryBuffer(buffer));
    bytes
}

impl Module {
    pub fn new(session: &Session, name: &str) -> Self {
        let raw = llvm!(LLVMModuleCreateWithNameInContext(text::c_string(name).as_ptr(), session.context().0));
        Self { raw, session: session.clone() }
    }

    /// Reads textual IR or bitcode, whole.
    pub fn parse(session: &Session, name: &str, bytes: &[u8]) -> Result<Self> {
        let (mut raw, mut message, buffer) = (null_mut(), null_mut(), buffer(name, bytes));
        let failed = llvm!(LLVMParseIRInContext2(session.context().0, buffer, &mut raw, &mut message)) != 0;
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        let module = Self { raw, session: session.clone() };
        session.check(false)?;
        if failed { Err(Error(text::owned(message).trim_end().to_owned())) } else { Ok(module) }
    }

    /// Reads bitcode without its function bodies, which [`Self::link`] reads as it needs them.
    pub fn parse_lazily(session: &Session, name: &str, bitcode: &[u8]) -> Result<Self> {
        let (mut raw, buffer) = (null_mut(), buffer(name, bitcode));
        let failed = llvm!(LLVMGetBitcodeModuleInContext2(session.context().0, buffer, &mut raw)) != 0;
        if failed {
            // On success the module owns it.
            llvm!(LLVMDisposeMemoryBuffer(buffer));
        }
        let module = Self { raw, session: session.clone() };
        session.check(failed).map(|()| module)
    }

    pub(crate) fn raw(&self) -> LLVMModuleRef {
        self.raw
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn context(&self) -> Context {
        self.session.context()
    }

    /// Not for a lazily read module.
    pub fn to_bitcode(&self) -> Vec<u8> {
        take_buffer(llvm!(LLVMWriteBitcodeToMemoryBuffer(self.raw)))
    }

    pub fn verify(&self) -> Result<()> {
        let mut message = null_mut();
        let failed = llvm!(LLVMVerifyModule(self.raw, LLVMReturnStatusAction, &mut message)) != 0;
        let message = text::owned(message);
        if failed { Err(Error(message.trim_end().to_owned())) } else { Ok(()) }
    }

    /// A `linkonce` or local definition of `other` comes along only if something here needs it.
    pub fn link(&self, mut other: Module) -> Result<()> {
        let failed = llvm!(LLVMLinkModules2(self.raw, std::mem::take(&mut other.raw))) != 0;
        self.session.check(failed)
    }

    /// Runs a pipeline in the syntax of `opt -passes`. LLVM's own vectorisers run only if it names them.
    pub fn run_passes(&self, pipeline: &str, machine: Option<&TargetMachine>) -> Result<()> {
        self.run_passes_inlining(pipeline, machine, None)
    }

    /// As [`Self::run_passes`], with the cost below which `default<O3>` inlines a call.
    pub fn run_passes_inlining(
        &self,
        pipeline: &str,
        machine: Option<&TargetMachine>,
        threshold: Option<i32>,
    ) -> Result<()> {
        let (pipeline, machine) = (text::c_string(pipeline), machine.map_or(null_mut(), TargetMachine::raw));
        self.with_pass_options(threshold, |options| llvm!(LLVMRunPasses(self.raw, pipeline.as_ptr(), machine, options)))
    }

    /// Runs a pipeline of function passes on one of this module's definitions.
    pub fn run_passes_on(&self, function: Function, pipeline: &str) -> Result<()> {
        assert!(!function.is_declaration());
        let pipeline = text::c_string(pipeline);
        self.with_pass_options(None, |options| {
            llvm!(LLVMRunPassesOnFunction(function.raw(), pipeline.as_ptr(), null_mut(), options))
        })
    }

    fn with_pass_options(
        &self,
        threshold: Option<i32>,
        run: impl FnOnce(LLVMPassBuilderOptionsRef) -> LLVMErrorRef,
    ) -> Result<()> {
        let options = llvm!(LLVMCreatePassBuilderOptions());
        llvm!(LLVMPassBuilderOptionsSetLoopVectorization(options, 0));
        llvm!(LLVMPassBuilderOptionsSetLoopInterleaving(options, 0));
        llvm!(LLVMPassBuilderOptionsSetSLPVectorization(options, 0));
        if let Some(threshold) = threshold {
            llvm!(LLVMPassBuilderOptionsSetInlinerThreshold(options, threshold));
        }
        let error = run(options);
        llvm!(LLVMDisposePassBuilderOptions(options));
        if error.is_null() {
            return self.session.check(false);
        }
        let message = llvm!(LLVMGetErrorMessage(error));
        let error = Error(text::borrowed_c(message));
        llvm!(LLVMDisposeErrorMessage(message));
        Err(error)
    }

    pub fn triple(&self) -> String {
        text::borrowed_c(llvm!(LLVMGetTarget(self.raw)))
    }

    pub fn layout_text(&self) -> String {
        text::borrowed_c(llvm!(LLVMGetDataLayoutStr(self.raw)))
    }

    pub fn set_target(&self, triple: &str, layout: &str) {
        llvm!(LLVMSetTarget(self.raw, text::c_string(triple).as_ptr()));
        llvm!(LLVMSetDataLayout(self.raw, text::c_string(layout).as_ptr()));
    }

    pub fn layout(&self) -> Layout {
        Layout(llvm!(LLVMGetModuleDataLayout(self.raw)))
    }

    /// Assembly outside any function.
    pub fn assembly(&self) -> String {
        let mut length = 0;
        let start = llvm!(LLVMGetModuleInlineAsm(self.raw, &mut length));
        text::borrowed(start, length)
    }

    pub fn set_assembly(&self, assembly: &str) {
        llvm!(LLVMSetModuleInlineAsm2(self.raw, assembly.as_ptr().cast(), assembly.len()));
    }

    pub fn strip_debug_info(&self) {
        llvm!(LLVMStripModuleDebugInfo(self.raw));
    }

    pub fn functions(&self) -> Vec<Function> {
        text::list(llvm!(LLVMGetFirstFunction(self.raw)), |function| llvm!(LLVMGetNextFunction(function)))
            .map(|function| Function(Global(Value(function))))
            .collect()
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> Vec<Function> {
        self.functions().into_iter().filter(|function| !function.is_declaration()).collect()
    }

    pub fn variables(&self) -> Vec<Global> {
        text::list(llvm!(LLVMGetFirstGlobal(self.raw)), |global| llvm!(LLVMGetNextGlobal(global)))
            .map(|global| Global(Value(global)))
            .collect()
    }

    /// Functions, variables, aliases and ifuncs.
    pub fn globals(&self) -> Vec<Global> {
        let aliases =
            text::list(llvm!(LLVMGetFirstGlobalAlias(self.raw)), |alias| llvm!(LLVMGetNextGlobalAlias(alias)));
        let ifuncs = text::list(llvm!(LLVMGetFirstGlobalIFunc(self.raw)), |ifunc| llvm!(LLVMGetNextGlobalIFunc(ifunc)));
        let others = aliases.chain(ifuncs).map(|global| Global(Value(global)));
        self.functions().into_iter().map(|function| *function).chain(self.variables()).chain(others).collect()
    }

    pub fn function(&self, name: &str) -> Option<Function> {
        self.global(name)?.as_function()
    }

    pub fn global(&self, name: &str) -> Option<Global> {
        let (start, length) = (name.as_ptr().cast(), name.len());
        Value::present(llvm!(LLVMGetNamedFunctionWithLength(self.raw, start, length)))
            .or_else(|| Value::present(llvm!(LLVMGetNamedGlobalWithLength(self.raw, start, length))))
            .or_else(|| Value::present(llvm!(LLVMGetNamedGlobalAlias(self.raw, start, length))))
            .map(Global)
    }

    /// LLVM adds a number to a name that is taken.
    pub fn add_function(&self, name: &str, signature: Type) -> Function {
        assert_eq!(signature.kind(), crate::TypeKind::Function);
        Function(Global(Value(llvm!(LLVMAddFunction(self.raw, text::c_string(name).as_ptr(), signature.0)))))
    }

    /// The function of this name, declared if there is none.
    pub fn declare(&self, name: &str, signature: Type) -> Function {
        self.function(name).unwrap_or_else(|| self.add_function(name, signature))
    }

    /// A declaration, until it gets an initialiser. LLVM adds a number to a name that is taken.
    pub fn add_variable(&self, name: &str, ty: Type, space: u32) -> Global {
        Global(Value(llvm!(LLVMAddGlobalInAddressSpace(self.raw, ty.0, text::c_string(name).as_ptr(), space))))
    }
}

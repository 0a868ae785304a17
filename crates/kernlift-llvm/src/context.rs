//! The owner of types, constants and modules.

use std::cell::RefCell;
use std::ffi::c_void;
use std::rc::Rc;

use llvm_sys::LLVMDiagnosticSeverity;

use crate::library::sys::*;
use crate::{Error, text};

/// Owns an LLVM context. Each module keeps its session alive.
#[derive(Clone)]
pub struct Session(Rc<Owner>);

struct Owner {
    context: Context,
    /// Boxed because LLVM holds its address.
    errors: Box<RefCell<Vec<String>>>,
}

/// Makes types, constants, attributes and metadata.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Context(pub(crate) LLVMContextRef);

impl Session {
    /// Panics unless [`crate::load`] succeeded before.
    pub fn start() -> Self {
        let owner = Owner { context: Context(llvm!(LLVMContextCreate())), errors: Box::default() };
        let errors = std::ptr::from_ref(&*owner.errors).cast_mut().cast();
        // Without a handler, LLVM prints an error and exits.
        llvm!(LLVMContextSetDiagnosticHandler(owner.context.0, Some(collect_error), errors));
        Self(Rc::new(owner))
    }

    pub fn context(&self) -> Context {
        self.0.context
    }

    /// Fails if LLVM reported errors since the last call, or if `failed`.
    pub(crate) fn check(&self, failed: bool) -> crate::Result<()> {
        let errors = self.0.errors.take();
        if failed || !errors.is_empty() { Err(Error(errors.join("\n"))) } else { Ok(()) }
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        llvm!(LLVMContextDispose(self.context.0));
    }
}

extern "C" fn collect_error(info: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    if llvm!(LLVMGetDiagInfoSeverity(info)) == LLVMDiagnosticSeverity::LLVMDSError {
        // SAFETY: `start` registered this address, and the owner frees it only after the context.
        let errors = unsafe { &*errors.cast::<RefCell<Vec<String>>>() };
        errors.borrow_mut().push(text::owned(llvm!(LLVMGetDiagInfoDescription(info))));
    }
}

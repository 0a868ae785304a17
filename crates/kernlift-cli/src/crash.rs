//! A kernel's stray pointer on `cpu` brings down this process, and so can damaged bitcode, which LLVM trusts. This makes
//! either an error like any other.

use std::ffi::{CString, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use std::{mem, ptr};

use crate::command_line::Code;

const HOLD_BITCODE: [&str; 4] = ["bc", "ll", "rlib", "a"];

static MESSAGE: AtomicPtr<String> = AtomicPtr::new(ptr::null_mut());
static SCRATCH: OnceLock<CString> = OnceLock::new();

/// Has a crash do so.
pub fn remove_if_empty(folder: &Path) {
    SCRATCH.get_or_init(|| CString::new(folder.as_os_str().as_bytes()).expect("a path has no zero byte"));
}

pub fn blame_the_kernel() {
    report_from_now_on(
        "the kernel crashed on cpu, perhaps because a buffer is too short or a field is missing; `--device ptx-sim` shows the line",
    );
}

/// Does nothing if all inputs are sources.
pub fn blame_bitcode(code: &Code) {
    let prebuilt =
        code.inputs.iter().filter(|path| HOLD_BITCODE.iter().any(|kind| path.extension() == Some(kind.as_ref())));
    let names: Vec<_> = prebuilt.map(|path| path.display().to_string()).collect();
    if !names.is_empty() {
        let names = names.join(" or ");
        report_from_now_on(&format!("the compiler crashed, most likely because {names} is damaged; build it again"));
    }
}

fn report_from_now_on(cause: &str) {
    MESSAGE.store(Box::leak(Box::new(format!("error: {cause}\n"))), Ordering::Release);
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGABRT] {
        // SAFETY: zeroes are a valid `sigaction`, and the handler makes only async-signal-safe calls.
        unsafe {
            let handler = report as extern "C" fn(c_int) as libc::sighandler_t;
            let action = libc::sigaction { sa_sigaction: handler, sa_flags: libc::SA_ONSTACK, ..mem::zeroed() };
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

extern "C" fn report(_signal: c_int) {
    static REPORTING: AtomicBool = AtomicBool::new(false);
    // SAFETY: a message is set before the handler, and never freed. Other threads that crash wait here until the first
    // has ended the process.
    unsafe {
        while REPORTING.swap(true, Ordering::Relaxed) {
            libc::pause();
        }
        let message = &*MESSAGE.load(Ordering::Acquire);
        libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
        if let Some(folder) = SCRATCH.get() {
            libc::rmdir(folder.as_ptr());
        }
        libc::_exit(1);
    }
}

//! On `cpu`, a kernel's stray pointer brings down this process. This makes that an error like any other.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{mem, ptr};

const MESSAGE: &str = "error: the kernel crashed on cpu, perhaps because a buffer is too short for it; \
                       `--device ptx-sim` shows the line\n";

pub fn report_from_now_on() {
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL] {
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
    // SAFETY: the message is static. Other threads that crash wait here until the first has ended the process.
    unsafe {
        while REPORTING.swap(true, Ordering::Relaxed) {
            libc::pause();
        }
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::_exit(1);
    }
}

//! How a failure reaches C: as a status, and as a text for each thread.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{self, AssertUnwindSafe};

use kernlift::{Error, Result};

#[repr(C)]
pub enum Status {
    Ok,
    Failed,
    Misuse,
    Unavailable,
    OutOfMemory,
    Fault,
}

thread_local! {
    static LAST: RefCell<CString> = RefCell::default();
}

#[unsafe(no_mangle)]
pub extern "C" fn kernlift_error() -> *const c_char {
    LAST.with_borrow(|text| text.as_ptr())
}

pub fn status_of(call: impl FnOnce() -> Result<()>) -> Status {
    let bug = |_| Err(Error::Driver("kernlift panicked; this is a bug in it".into()));
    let Err(error) = panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(bug) else { return Status::Ok };
    LAST.set(CString::new(error.to_string().replace('\0', "\\0")).expect("no zero is left"));
    match error {
        Error::UnknownDevice(_)
        | Error::NoSuchEntry(_)
        | Error::Argument { .. }
        | Error::ArgumentCount(_)
        | Error::Usage(_) => Status::Misuse,
        Error::Unavailable(_) => Status::Unavailable,
        Error::OutOfMemory { .. } => Status::OutOfMemory,
        Error::Fault(_) => Status::Fault,
        _ => Status::Failed,
    }
}

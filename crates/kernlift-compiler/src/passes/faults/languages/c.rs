//! The C library, and LLVM's own ways to stop.

use super::Says::*;
use super::{At, Ending, Printer, Says, ending, printer};

/// Called in place of a function value that is none of the program's functions.
pub const UNKNOWN_FUNCTION: &str = "kernlift.unknown_function";

/// Called in place of a function that needs a feature of the processor.
pub const ABSENT_FEATURE: &str = "kernlift.absent_feature";

/// Called, with a message, by the stub of a function that never returns.
pub const STUB_CALLED: &str = "kernlift.stub_called";

pub const OUT_OF_HEAP: &str = "out of heap: no room for ";

const ASSERTION: &[Says] = &[CString(3), Words(": Assertion `"), CString(0), Words("' failed.")];
const EXIT: &[Says] = &[Words("exited with status "), Signed(0)];

pub const ENDINGS: &[Ending] = &[
    ending("__assert_fail", At::FileAndLine(1, 2), ASSERTION),
    ending("__assertfail", At::FileAndLine(1, 2), ASSERTION),
    ending("__assert", At::FileAndLine(1, 2), &[Words("Assertion `"), CString(0), Words("' failed.")]),
    ending("abort", At::Call, &[Words("aborted")]),
    ending("exit", At::Call, EXIT),
    ending("_exit", At::Call, EXIT),
    ending("_Exit", At::Call, EXIT),
    ending("quick_exit", At::Call, EXIT),
    ending("errx", At::Call, &[Printf(1), Words(" (exited with status "), Signed(0), Words(")")]),
    ending("__stack_chk_fail", At::Call, &[Words("stack smashing detected")]),
    ending("llvm.trap", At::Call, &[Words("trapped")]),
    ending("llvm.debugtrap", At::Call, &[Words("trapped")]),
    ending("llvm.ubsantrap", At::Call, &[Words("trapped on undefined behaviour")]),
    ending(
        ABSENT_FEATURE,
        At::Call,
        &[Words("called a function that needs a processor feature, which a device lacks")],
    ),
    ending("kernlift.out_of_heap", At::Call, &[Words(OUT_OF_HEAP), Unsigned(0), Words(" bytes")]),
    ending("kernlift.fail_at", At::TrackedCaller, &[Printf(0)]),
    ending(STUB_CALLED, At::Call, &[CString(0)]),
    ending(UNKNOWN_FUNCTION, At::CallAlone, &[Words("called a pointer that is null or is no function of this type")]),
];

pub const STANDARD_ERROR: &[&str] = &["stderr"];

pub const PRINTERS: &[Printer] = &[
    printer("fprintf", Some(0), &[Printf(1)]),
    printer("__fprintf_chk", Some(0), &[Printf(2)]),
    printer("vfprintf", Some(0), &[Vprintf(1)]),
    printer("__vfprintf_chk", Some(0), &[Vprintf(2)]),
    printer("perror", None, &[CString(0), Words("\n")]),
    printer("fputs", Some(1), &[CString(0)]),
    printer("fwrite", Some(3), &[Elements(0)]),
    printer("putc", Some(1), &[Byte(0)]),
    printer("fputc", Some(1), &[Byte(0)]),
    printer("fflush", None, &[]),
];

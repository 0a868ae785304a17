//! Rust's standard library. Only the bottom of a panic is here: the functions that word one, such as
//! `panic_bounds_check`, are linked and read like the user's.

use super::Says::*;
use super::{At, Ending, Printer, ending, printer};

pub const ENDINGS: &[Ending] = &[
    ending("core::panicking::panic_fmt", At::TrackedCaller, &[Arguments(0)]),
    ending("core::panicking::panic_nounwind_fmt", At::TrackedCaller, &[Arguments(0)]),
    ending("std::panicking::begin_panic", At::TrackedCaller, &[Payload]),
    ending("std::panic::resume_unwind", At::Call, &[Words("a panic was resumed")]),
    ending(
        "core::str::slice_error_fail",
        At::TrackedCaller,
        &[
            Words("byte range "),
            Unsigned(2),
            Words(".."),
            Unsigned(3),
            Words(" is out of bounds or not on char boundaries in a string of "),
            Unsigned(1),
            Words(" bytes"),
        ],
    ),
    ending(
        "alloc::alloc::handle_alloc_error",
        At::Call,
        &[Words("memory allocation of "), Unsigned(1), Words(" bytes failed")],
    ),
    ending("std::process::abort", At::Call, &[Words("aborted")]),
    ending("std::process::exit", At::Call, &[Words("exited with status "), Signed(0)]),
];

pub const PRINTERS: &[Printer] = &[printer("std::io::stdio::_eprint", None, &[Arguments(0)])];

/// How the paths start of the functions that `format_args!` calls. Debug builds do not inline them.
pub const ARGUMENT_BUILDERS: [&str; 3] =
    ["core::fmt::rt::", "core::fmt::Arguments::new", "core::fmt::Arguments::from_str"];

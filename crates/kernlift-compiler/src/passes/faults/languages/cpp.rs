//! The C++ ABI, libstdc++ and libc++.

use super::Says::*;
use super::{At, Ending, Printer, ending, printer};

pub const ALLOCATE_EXCEPTION: &str = "__cxa_allocate_exception";
pub const THROW: &str = "__cxa_throw";
/// Ends the symbol of a constructor that takes just a `const char *`.
pub const TAKES_TEXT: &str = "EPKc";
/// Comes before the type in the demangled name of a `std::type_info`.
pub const TYPE_INFO: &str = "typeinfo for ";

/// A function that throws `$type`, whose `what()` is given or is the type's name.
macro_rules! throws {
    ($symbol:literal, $type:literal) => {
        throws!($symbol, $type, Words($type))
    };
    ($symbol:literal, $type:literal, $what:expr) => {
        ending(
            $symbol,
            At::Call,
            &[Words(concat!("terminate called after throwing an instance of '", $type, "'\n  what():  ")), $what],
        )
    };
}

pub const ENDINGS: &[Ending] = &[
    ending("_ZSt9terminatev", At::Call, &[Words("terminate called without an active exception")]),
    ending("__cxa_rethrow", At::Call, &[Words("terminate called without an active exception")]),
    ending("__cxa_pure_virtual", At::Call, &[Words("pure virtual method called")]),
    ending("__cxa_deleted_virtual", At::Call, &[Words("deleted virtual method called")]),
    ending(
        "_ZSt21__glibcxx_assert_failPKciS0_S0_",
        At::FileAndLine(0, 1),
        &[CString(2), Words(": Assertion '"), CString(3), Words("' failed.")],
    ),
    ending("_ZNSt3__122__libcpp_verbose_abortEPKcz", At::Call, &[Printf(0)]),
    throws!("__cxa_bad_cast", "std::bad_cast"),
    throws!("__cxa_bad_typeid", "std::bad_typeid"),
    throws!("__cxa_throw_bad_array_new_length", "std::bad_array_new_length"),
    throws!("_ZSt16__throw_bad_castv", "std::bad_cast"),
    throws!("_ZSt17__throw_bad_allocv", "std::bad_alloc"),
    throws!("_ZSt18__throw_bad_typeidv", "std::bad_typeid"),
    throws!("_ZSt21__throw_bad_exceptionv", "std::bad_exception"),
    throws!("_ZSt28__throw_bad_array_new_lengthv", "std::bad_array_new_length"),
    throws!("_ZSt25__throw_bad_function_callv", "std::bad_function_call", Words("bad_function_call")),
    throws!("_ZSt19__throw_logic_errorPKc", "std::logic_error", CString(0)),
    throws!("_ZSt19__throw_range_errorPKc", "std::range_error", CString(0)),
    throws!("_ZSt20__throw_domain_errorPKc", "std::domain_error", CString(0)),
    throws!("_ZSt20__throw_length_errorPKc", "std::length_error", CString(0)),
    throws!("_ZSt20__throw_out_of_rangePKc", "std::out_of_range", CString(0)),
    throws!("_ZSt20__throw_system_errori", "std::system_error", Signed(0)),
    throws!("_ZSt21__throw_runtime_errorPKc", "std::runtime_error", CString(0)),
    throws!("_ZSt22__throw_overflow_errorPKc", "std::overflow_error", CString(0)),
    throws!("_ZSt23__throw_underflow_errorPKc", "std::underflow_error", CString(0)),
    throws!("_ZSt24__throw_invalid_argumentPKc", "std::invalid_argument", CString(0)),
    throws!("_ZSt24__throw_out_of_range_fmtPKcz", "std::out_of_range", Printf(0)),
];

pub const STANDARD_ERROR: &[&str] = &["_ZSt4cerr", "_ZSt4clog"];

/// `operator<<`, which returns its stream.
pub const PRINTERS: &[Printer] = &[
    printer("_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", Some(0), &[CString(1)]),
    printer("_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c", Some(0), &[Byte(1)]),
    printer("_ZNSolsEs", Some(0), &[Signed(1)]),
    printer("_ZNSolsEi", Some(0), &[Signed(1)]),
    printer("_ZNSolsEl", Some(0), &[Signed(1)]),
    printer("_ZNSolsEx", Some(0), &[Signed(1)]),
    printer("_ZNSolsEt", Some(0), &[Unsigned(1)]),
    printer("_ZNSolsEj", Some(0), &[Unsigned(1)]),
    printer("_ZNSolsEm", Some(0), &[Unsigned(1)]),
    printer("_ZNSolsEy", Some(0), &[Unsigned(1)]),
    printer("_ZNSolsEf", Some(0), &[Float(1)]),
    printer("_ZNSolsEd", Some(0), &[Float(1)]),
    // Of `std::endl`.
    printer("_ZNSolsEPFRSoS_E", Some(0), &[Words("\n")]),
];

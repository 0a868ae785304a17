//! `std::exception` as the base of objects that are kept rather than thrown.

use core::ffi::c_char;

use super::type_info::TypeInfo;

#[unsafe(export_name = "__kernlift_lib__ZTISt9exception")]
static TYPE: TypeInfo = TypeInfo::without_bases(c"St9exception");

stand_in! {
    _ZNSt9exceptionD2Ev(_this: *mut u8) = ();
    _ZNKSt9exception4whatEv(_this: *const u8) -> *const c_char = c"std::exception".as_ptr();
    // A throw ends the item, so none is ever in flight.
    _ZSt18uncaught_exceptionv() -> bool = false;
    _ZSt19uncaught_exceptionsv() -> i32 = 0;
}

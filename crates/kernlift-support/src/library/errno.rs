//! `errno`.

pub const INVALID: i32 = 22;
pub const OUT_OF_RANGE: i32 = 34;

#[unsafe(export_name = "__kernlift_item_errno")]
static mut ERRNO: i32 = 0;

stand_in! {
    __errno_location() -> *mut i32 = &raw mut ERRNO;
}

pub fn set(code: i32) {
    // SAFETY: each item has its own, and no reference to it is made.
    unsafe { ERRNO = code }
}

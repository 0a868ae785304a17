//! The parts of the C and C++ libraries that call back, allocate or keep state. The compiler links these with the
//! program's own code, before its passes, so they may do all that a program may.
//!
//! `__kernlift_lib_NAME` stands in for the symbol `NAME`, and has its contract. In a signature, `u128` stands for
//! `long double`. Each item has its own copy of a variable named `__kernlift_item_NAME`.

/// Defines short functions under the names that the compiler looks for.
macro_rules! stand_in {
    ($($name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)? = $body:expr;)*) => {$(
        #[unsafe(export_name = concat!("__kernlift_lib_", stringify!($name)))]
        #[allow(non_snake_case, unsafe_op_in_unsafe_fn)]
        unsafe extern "C" fn $name($($arg: $type),*) $(-> $result)? {
            $body
        }
    )*};
}

mod big;
mod cursor;
mod cxx;
mod errno;
mod integers;
mod long_double;
mod mutex;
mod parse_float;
mod random;
mod sort;
mod strings;
mod wide_strings;

//! Math and other routines that kernlift links into kernels.
//!
//! `__kernlift_NAME` stands in for the library function `NAME`. Nothing here panics, recurses, calls through a
//! pointer or writes to a global, except in `library`.
#![no_std]

/// Defines functions that the compiler finds by name.
macro_rules! export {
    ($($name:ident($($arg:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $name($($arg: $type),*) -> $result {
            $body
        }
    )*};
}

mod ctype;
mod error_text;
mod extended;
mod half;
mod heap;
mod integer;
mod library;
mod math;
mod print;
mod string;

pub use ctype::*;
pub use error_text::*;
pub use extended::*;
pub use half::*;
pub use heap::*;
pub use integer::*;
pub use math::*;
pub use print::*;
pub use string::*;

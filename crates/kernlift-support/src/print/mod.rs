//! Printing to the console, and C's and C++'s formatting, with the text that glibc and libstdc++ give.

mod arguments;
mod decimal;
mod field;
mod float;
mod printf;
mod sink;
mod stream;

pub use printf::*;
pub use sink::__kernlift_print_text;
pub use stream::*;

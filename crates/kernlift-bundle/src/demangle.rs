//! The source names of C++ symbols.

use std::fmt;

pub use cpp_demangle::DemangleOptions;
use cpp_demangle::Symbol;

/// A mangled name can refer to its own parts, so that each few bytes of it double the text.
const MOST_BYTES: usize = 1 << 16;

/// `None` for any other symbol, and for a name that is too long.
pub fn demangle_cpp(symbol: &str, options: &DemangleOptions) -> Option<String> {
    // Without the prefix, a plain name such as `f` would be read as a mangled type.
    if !symbol.starts_with("_Z") || symbol.len() > MOST_BYTES {
        return None;
    }
    let mut name = Bounded(String::new());
    Symbol::new(symbol).ok()?.structured_demangle(&mut name, options).ok()?;
    Some(name.0)
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MOST_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

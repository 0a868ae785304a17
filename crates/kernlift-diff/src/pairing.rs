//! Finds each kernel of one file on the other side.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::{Build, Kernel, Measured, Status};

/// A short symbol can stand for a name of any length.
const LONGEST_NAME: usize = 1 << 16;

/// Kernels pair up by symbol and target. Where each side has one target, as from two compilers, it need not be the same.
pub fn pair(file: &str, old: Vec<Measured>, new: Vec<Measured>) -> Vec<Kernel> {
    let has_several = |side: &[Measured]| side.iter().map(|it| &it.build.target).collect::<BTreeSet<_>>().len() > 1;
    let by_target = has_several(&old) || has_several(&new);
    let mut pairs = BTreeMap::<_, [Option<Build>; 2]>::new();
    for (side, kernels) in [old, new].into_iter().enumerate() {
        for Measured { symbol, build } in kernels {
            let key = (symbol, by_target.then(|| build.target.clone()));
            pairs.entry(key).or_default()[side] = Some(build);
        }
    }
    let kernel = |((symbol, _), [old, new]): ((String, _), [Option<Build>; 2])| {
        let status = match (&old, &new) {
            (None, _) => Status::Added,
            (_, None) => Status::Removed,
            _ if old == new => Status::Identical,
            _ => Status::Changed,
        };
        Kernel { file: file.into(), name: source_name(&symbol), symbol, status, old, new }
    };
    pairs.into_iter().map(kernel).collect()
}

/// With its parameters, which tell overloads apart.
fn source_name(symbol: &str) -> String {
    let mut name = BoundedName(String::new());
    let parsed = cpp_demangle::Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"));
    let is_demangled = parsed.is_some_and(|parsed| parsed.structured_demangle(&mut name, &Default::default()).is_ok());
    if is_demangled { name.0 } else { symbol.into() }
}

struct BoundedName(String);

impl fmt::Write for BoundedName {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() <= LONGEST_NAME { Ok(()) } else { Err(fmt::Error) }
    }
}

//! Finds each kernel of one file on the other side.

use std::collections::{BTreeMap, BTreeSet};

use kernlift_bundle::demangle_cpp;

use crate::{Build, Kernel, Measured, Status};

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
    demangle_cpp(symbol, &Default::default()).unwrap_or(symbol.into())
}

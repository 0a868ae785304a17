//! Operations that take exactly one register, on vectors of any length.

use kernlift_llvm::{Builder, TypeKind, Value};

/// Applies `operation` to `lanes` of each of `args` at a time. Its result has their type.
pub fn map(builder: &Builder, args: &[Value], lanes: u32, operation: impl Fn(&[Value]) -> Value) -> Value {
    let TypeKind::Vector(_, length) = args[0].ty().kind() else { unreachable!("the arguments are vectors") };
    (0..length).step_by(lanes as usize).fold(args[0].ty().poison(), |result, first| {
        // A short vector repeats its last lane, since some values take much longer.
        let part = |&arg: &Value| builder.shuffle(arg, arg, (first..first + lanes).map(|at| Some(at.min(length - 1))));
        let part = operation(&args.iter().map(part).collect::<Vec<_>>());
        let whole = builder.shuffle(part, part, (0..length).map(|at| Some(at % lanes)));
        let is_new = |at| (first..first + lanes).contains(&at);
        builder.shuffle(result, whole, (0..length).map(|at| Some(if is_new(at) { length + at } else { at })))
    })
}

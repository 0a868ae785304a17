//! Generated code's access to the launcher's [`CpuContext`](kernlift_bundle::abi::CpuContext).

use kernlift_llvm::{Builder, Function, Inst, Place, Type, Value};

/// The offset of a field.
macro_rules! field {
    ($name:ident) => {
        std::mem::offset_of!(kernlift_bundle::abi::CpuContext, $name)
    };
}
pub(super) use field;

/// Marks the parameter that holds the context, so that it can be found after the optimiser has removed others.
const MARK: &str = "kernlift-context";

pub fn mark(function: Function, param: usize) {
    function.attributes().add(Place::Param(param), function.ty().context().string_attribute(MARK, ""));
}

/// The index of the parameter of `function` that holds the context.
pub fn param_of(function: Function) -> usize {
    find_param(function).expect("a function that may stop has a context")
}

pub fn find_param(function: Function) -> Option<usize> {
    let is_marked = |&index: &usize| {
        function.attributes().at(Place::Param(index)).into_iter().any(|mark| mark.key().as_deref() == Some(MARK))
    };
    (0..function.params().len()).find(is_marked)
}

/// Loads from memory that does not change during a call of an entry.
pub fn read(builder: &Builder, ty: Type, base: Value, offset: usize) -> Inst {
    let load = builder.load(ty, builder.offset(base, offset as i64));
    load.set_metadata("invariant.load", Some(ty.context().node(None, &[])));
    load
}

pub fn has_stopped(builder: &Builder, context: Value) -> Value {
    builder.is_nonzero(builder.load(builder.context().int(32), builder.offset(context, field!(stopped) as i64)).value())
}

pub fn set_stopped(builder: &Builder, context: Value, stopped: bool) {
    builder.store(builder.context().int(32).const_int(stopped.into()), builder.offset(context, field!(stopped) as i64));
}

//! The functions that constants hold, and which of them only vtables hold.

use std::collections::{HashMap, HashSet};

use kernlift_llvm::{Function, Global, Layout, Module, TypeKind, Value};

use crate::passes::constants::{Constant, leaves};

/// Rust's vtable starts with the type's `drop`, size and alignment.
const HEADER_BYTES: u64 = 24;

pub struct Tables {
    slots: HashMap<u64, HashSet<Function>>,
    /// Code can get one of these only by loading its slot, since no language gives other access to a vtable.
    methods: HashSet<Function>,
}

impl Tables {
    pub fn of(module: &Module) -> Self {
        let (layout, mut slots) = (module.layout(), HashMap::<_, HashSet<_>>::new());
        let constants = module.variables().into_iter().filter(|variable| variable.is_read_only());
        for (offset, leaf) in constants.filter_map(Global::initializer).flat_map(|value| leaves(layout, value)) {
            if let Some(function) = leaf.as_function() {
                slots.entry(offset).or_default().insert(function);
            }
        }
        let mut cpp_vtables = HashSet::new();
        for (vtable, functions) in module.variables().into_iter().flat_map(virtual_functions) {
            cpp_vtables.insert(vtable);
            for (function, offset) in functions.into_iter().zip((0..).step_by(8)) {
                slots.entry(offset).or_default().extend(function.as_function());
            }
        }
        let is_method = |function: &Function| {
            let holders = function.users().into_iter().filter(|&it| cpp_vtables.contains(&it) || is_vtable(layout, it));
            holders.count() + function.calls().len() == function.users().len()
        };
        let methods = slots.values().flatten().copied().filter(is_method).collect();
        Self { slots, methods }
    }

    pub fn holds(&self, offset: i64, function: Function) -> bool {
        self.slots.get(&(offset as u64)).is_some_and(|functions| functions.contains(&function))
    }

    pub fn is_only_a_method(&self, function: Function) -> bool {
        self.methods.contains(&function)
    }
}

/// Each vtable of a C++ class, with what follows its `type_info`. An object points there.
fn virtual_functions(variable: Global) -> Vec<(Value, Vec<Value>)> {
    let is_named = |value: &Value, start| value.as_global().is_some() && value.name().starts_with(start);
    let group = variable.initializer().filter(|_| is_named(&variable, "_ZTV") || is_named(&variable, "_ZTC"));
    let split = |vtable: Value| {
        let slots = vtable.operands();
        Some((vtable, slots[slots.iter().position(|slot| is_named(slot, "_ZTI"))? + 1..].to_vec()))
    };
    group.into_iter().flat_map(Value::operands).filter_map(split).collect()
}

/// By its form, since a release build gives it no name.
fn is_vtable(layout: Layout, value: Value) -> bool {
    let has_form = |variable: Value| {
        let bytes = Constant::at(layout, variable)?.bytes();
        let word = |at: usize| Some(u64::from_le_bytes(*bytes.get(8 * at..)?.first_chunk()?));
        let (size, align) = (word(1)?, word(2)?);
        let only_pointers_follow = bytes[HEADER_BYTES as usize..].iter().all(|&byte| byte == 0);
        Some(align.is_power_of_two() && size.is_multiple_of(align) && only_pointers_follow)
    };
    let is_untyped = |part: Value| part.ty().is_pointer() || matches!(part.ty().kind(), TypeKind::Array(..));
    value.is_constant()
        && value.ty().kind() == TypeKind::Struct
        && value.operands().into_iter().all(is_untyped)
        && value.users().into_iter().all(|user| user.as_global().is_some() && has_form(user) == Some(true))
}

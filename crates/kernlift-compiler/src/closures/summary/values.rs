//! The functions and vtables whose addresses a unit takes. The host may put any of them in a capture.

use std::collections::{BTreeMap, HashSet};

use kernlift_bundle::closures::{Family, Shape};
use kernlift_llvm::{Function, Global, Module, Value};
use serde::{Deserialize, Serialize};

use super::{Summary, symbol_number};
use crate::Result;
use crate::closures::shape::{self, Unfit};
use crate::passes::leaves;

#[derive(Serialize, Deserialize)]
pub struct Values {
    /// Symbols, which another unit may define.
    pub functions: Vec<String>,
    /// Of each function that this unit defines, by [`symbol_number`].
    pub families: BTreeMap<u64, Family>,
    pub vtables: Vec<Vtable>,
}

#[derive(Serialize, Deserialize)]
pub struct Vtable {
    pub symbol: String,
    /// The type's.
    pub name: String,
    pub family: Family,
    /// Offsets and [`symbol_number`]s.
    pub functions: Vec<(usize, u64)>,
    pub object: std::result::Result<Shape, Unfit>,
}

impl Summary for Values {
    const KIND: &str = "values";

    fn of(module: &Module) -> Result<Self> {
        let (mut vtables, mut tables) = (Vec::new(), HashSet::new());
        for variable in module.variables() {
            if let Some((name, family, ty)) = shape::of_vtable(variable) {
                tables.extend(variable.initializer());
                // The runtime makes a `dyn Fn` of each launch, for host threads.
                if !shape::is_runtimes(ty) {
                    let (symbol, functions) = (variable.name(), methods(module, variable));
                    // With no methods, nothing tells the object's type, and nothing reads it.
                    let object = if functions.is_empty() { Ok(shape::plain(ty)) } else { shape::of(ty) };
                    vtables.push(Vtable { symbol, name, family, functions, object });
                }
            }
        }
        let taken = module.functions().into_iter().filter(|&function| is_taken(function, &tables));
        let family = |function: Function| Some((symbol_number(&function.name()), shape::family_of(function)?));
        Ok(Self {
            functions: taken.map(|function| function.name()).collect(),
            families: module.definitions().into_iter().filter_map(family).collect(),
            vtables,
        })
    }
}

fn methods(module: &Module, vtable: Global) -> Vec<(usize, u64)> {
    let slots = vtable.initializer().into_iter().flat_map(|value| leaves(module.layout(), value));
    slots.filter_map(|(offset, slot)| Some((offset as usize, symbol_number(&slot.as_function()?.name())))).collect()
}

/// Being in a vtable, or being a function's personality, does not count.
fn is_taken(function: Function, vtables: &HashSet<Value>) -> bool {
    function.users().into_iter().any(|user| match user.as_inst() {
        Some(call) if call.is_call() => call.args().contains(&**function),
        Some(_) => true,
        None => user.as_function().is_none() && !vtables.contains(&user),
    })
}

//! Gives a fault deep inside a library the line of the user's that leads to it, if only one does.
//! Runs when every call is direct.

use indexmap::IndexSet;
use kernlift_bundle::{FaultSite, Location, Piece};
use kernlift_llvm::{Function, Inst, Module};

use super::languages::OUT_OF_HEAP;
use super::{record, site};
use crate::names;

pub fn find_users_lines(module: &Module, sites: &mut Vec<FaultSite>) {
    let recorders = module.functions().into_iter().filter(|function| function.name().starts_with(record::PREFIX));
    for call in recorders.flat_map(Function::calls).filter(|&call| site::is_in_library(call)) {
        let Some(old) = call.operand(0).as_uint().map(|number| &sites[number as usize]) else { continue };
        // A Rust panic keeps its native place.
        let is_ours = matches!(old.message.first(), Some(Piece::Literal(text)) if text.starts_with(OUT_OF_HEAP));
        if (is_ours || !names::is_rust(&call.function().name()))
            && site::location_of(call).as_ref() == Some(&old.location)
            && let Some(location) = only_line_into(call.function())
        {
            let new = FaultSite { location, message: old.message.clone() };
            call.set_operand(0, call.operand(0).ty().const_int(sites.len() as i64));
            sites.push(new);
        }
    }
}

fn only_line_into(function: Function) -> Option<Location> {
    let (mut library, mut next, mut found) = (IndexSet::from([function]), 0, None);
    while let Some(function) = library.get_index(next) {
        let is_inner = |call: &Inst| call.location().is_none() || site::is_in_library(*call);
        let (inner, users): (Vec<_>, Vec<_>) = function.calls().into_iter().partition(is_inner);
        for line in users.into_iter().filter_map(site::location_of) {
            if *found.get_or_insert_with(|| line.clone()) != line {
                return None;
            }
        }
        library.extend(inner.into_iter().map(Inst::function));
        next += 1;
    }
    found
}

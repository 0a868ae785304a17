//! Writes `__host__ __device__`, or only `__device__` where the host could not compile the function.

use std::collections::{HashMap, HashSet};

use super::nim;
use super::program::{Declaration, EntityId, FunctionId, Kind, Pass, Program, Target};
use super::reach::Reach;
use crate::edits::Edits;
use crate::flags::Dialect;
use crate::source::Place;

pub fn write(program: &Program, reach: &Reach, edits: &mut Edits) {
    let device_only = device_only(program, reach);
    let kinds: HashMap<_, _> =
        reach.functions.iter().filter_map(|&id| Some((program.entity_of(id)?, program.functions[id].kind))).collect();
    let mut done = HashSet::new();
    // Where several share a spot, those that the host needs come first.
    let (narrow, wide): (Vec<EntityId>, Vec<_>) = reach.unmarked.iter().partition(|id| device_only.contains(id));
    for id in wide.into_iter().chain(narrow) {
        let entity = &program.entities[id];
        let is_for_host = entity.spaces().host || !device_only.contains(&id);
        for Declaration { spot, spaces, .. } in &entity.declarations {
            let Some(spot) = spot.as_ref().filter(|&spot| !spaces.device && done.insert(spot)) else { continue };
            let words = if is_for_host && !spaces.host { "__host__ __device__" } else { "__device__" };
            match kinds.get(&id) {
                Some(Kind::Constant(_)) => nim::copy_to_device(spot, edits),
                Some(Kind::Lambda { .. }) => edits.insert(spot, format!(" {words}")),
                _ => edits.insert(&past_host(spot), format!("{words} ")),
            }
        }
        nim::write_stub(entity, edits);
    }
    // To clang, a declaration without the marks of an earlier one is another function.
    for entity in kinds.keys().map(|&id| &program.entities[id]).filter(|entity| entity.dialect == Dialect::Hip) {
        let (marked, bare): (Vec<_>, Vec<_>) =
            entity.declarations.iter().partition(|it| it.spaces.device || it.spaces.host);
        if marked.iter().any(|it| it.spaces.device && it.spaces.host) {
            let spots = bare
                .iter()
                .flat_map(|it| &it.spot)
                .filter(|&spot| marked.iter().all(|it| it.spot.as_ref() != Some(spot)));
            spots.filter(|&spot| done.insert(spot)).for_each(|spot| edits.insert(spot, "__host__ __device__ "));
        }
    }
}

fn past_host(spot: &Place) -> Place {
    let (source, token) = (&spot.source, spot.source.token_at(spot.offset));
    let is_followed =
        source.tokens().get(token + 1).is_some_and(|next| next.directive == source.tokens()[token].directive);
    if source.spelling(token) == b"__host__" && is_followed { source.place_of(token + 1) } else { spot.clone() }
}

/// Those that use the device's own functions or variables even in the host's pass, and that the host does not call.
fn device_only(program: &Program, reach: &Reach) -> HashSet<EntityId> {
    let on_host = || (0..program.functions.len()).filter(|&id| program.functions[id].pass != Pass::Device);
    let gets_mark = |id: FunctionId| program.entity_of(id).is_some_and(|entity| reach.unmarked.contains(&entity));
    let is_host_code = |&id: &FunctionId| !program.spaces_of(id).kernel && !program.spaces_of(id).is_device_only();

    let is_plain =
        |&id: &FunctionId| matches!(program.functions[id].kind, Kind::Written(_)) && !program.functions[id].is_generic;
    let mut pending: Vec<_> = on_host().filter(is_plain).filter(is_host_code).filter(|&id| !gets_mark(id)).collect();
    let mut called: HashSet<_> = pending.iter().copied().collect();
    while let Some(caller) = pending.pop() {
        pending
            .extend(program.functions[caller].callees().filter(is_host_code).filter(|&callee| called.insert(callee)));
    }
    let called: HashSet<_> = called.into_iter().filter_map(|id| program.entity_of(id)).collect();

    // The compiler gives implicit functions and lambdas the spaces that they need, so the need passes through them.
    let follows_callees = |&id: &FunctionId| match program.functions[id].kind {
        Kind::Implicit | Kind::Lambda { .. } => true,
        _ => gets_mark(id) && program.entity_of(id).is_some_and(|entity| !called.contains(&entity)),
    };
    let candidates: Vec<_> = on_host().filter(follows_callees).collect();
    let (mut functions, mut entities) = (HashSet::new(), HashSet::new());
    loop {
        let is_narrow = |id: FunctionId| {
            functions.contains(&id)
                || program.spaces_of(id).is_device_only()
                || program.entity_of(id).is_some_and(|it| entities.contains(&it))
        };
        let needs_device = |target: &Target| match *target {
            Target::Function(callee) => is_narrow(callee),
            Target::Lambda(lambda) => functions.contains(&lambda),
            _ => *target == Target::DeviceOnly,
        };
        let is_new = |id: &&FunctionId| {
            !functions.contains(*id) && program.functions[**id].uses.iter().any(|it| needs_device(&it.target))
        };
        let found: Vec<_> = candidates.iter().filter(is_new).copied().collect();
        if found.is_empty() {
            return entities;
        }
        entities.extend(found.iter().filter_map(|&id| program.entity_of(id)));
        functions.extend(found);
    }
}

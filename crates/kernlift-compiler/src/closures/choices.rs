//! The functions and `dyn` objects that the host may choose at run time and put in a capture: all of a fitting type
//! whose address the program takes anywhere.

use std::collections::HashSet;

use indexmap::IndexSet;
use kernlift_bundle::closures::{self, Family};

use super::crates::{Crates, Node};
use super::fingerprint::Reach;
use super::{Launch, places, shape, symbol_number};
use crate::Result;
use crate::names::SourcePath;
use crate::passes::closures::{is_entry, is_for_the_host};

pub struct Choice {
    pub described: closures::Choice,
    /// From the function or the vtable.
    pub reach: Reach,
    /// Why it cannot run, if that is known without compiling it.
    pub refusal: Option<String>,
}

pub fn find(crates: &Crates, launches: &[Launch]) -> Result<Vec<Choice>> {
    let mut families: IndexSet<_> = launches.iter().flat_map(|launch| shape::families(&launch.captures)).collect();
    let (mut choices, mut next) = (Vec::new(), 0);
    // An object may hold further ones.
    while next < families.len() {
        let found = of_families(crates, &families[next..].iter().copied().collect())?;
        next = families.len();
        families.extend(found.iter().flat_map(|choice| &choice.described.object).flat_map(shape::families));
        choices.extend(found);
    }
    Ok(choices)
}

/// Those that a launch's captures may hold and that may run, with their indices.
pub fn open_to<'a>(launch: &Launch, choices: &'a [Choice]) -> impl Iterator<Item = (usize, &'a Choice)> + use<'a> {
    let mut families: IndexSet<_> = shape::families(&launch.captures).collect();
    let mut next = 0;
    while let Some(&family) = families.get_index(next) {
        let members = choices.iter().filter(|choice| choice.described.family == family);
        families.extend(members.flat_map(|choice| &choice.described.object).flat_map(shape::families));
        next += 1;
    }
    choices.iter().enumerate().filter(move |(_, it)| it.refusal.is_none() && families.contains(&it.described.family))
}

fn of_families(crates: &Crates, families: &HashSet<Family>) -> Result<Vec<Choice>> {
    let (mut choices, mut seen) = (Vec::new(), HashSet::new());
    for unit in crates.users_units() {
        let values = crates.values(unit)?;
        for name in &values.functions {
            let functions = vec![(0, symbol_number(name))];
            if let Some(family) = family_of(crates, unit, name)?.filter(|family| families.contains(family))
                && seen.insert((family, functions.clone(), 0))
                && SourcePath::of(name).within_crate() != ["main"]
                && let Some(reach) = reach_unless_launching(crates, crates.definition(unit, name)?)?
            {
                choices.push(Choice {
                    described: closures::Choice { family, functions, object: None },
                    reach,
                    refusal: None,
                });
            }
        }
        for vtable in values.vtables.iter().filter(|vtable| families.contains(&vtable.family)) {
            let (family, functions, object) = (vtable.family, vtable.functions.clone(), vtable.object.clone().ok());
            if seen.insert((family, functions.clone(), object.as_ref().map_or(0, |shape| shape[0].size)))
                && let Some(reach) = reach_unless_launching(crates, crates.definition(unit, &vtable.symbol)?)?
            {
                let refuse = |unfit| places::refuse_object(crates, &reach, &vtable.name, unfit);
                let refusal = vtable.object.as_ref().err().map(refuse).transpose()?;
                choices.push(Choice { described: closures::Choice { family, functions, object }, reach, refusal });
            }
        }
    }
    Ok(choices)
}

fn family_of(crates: &Crates, unit: usize, name: &str) -> Result<Option<Family>> {
    let in_unit = |unit| Ok(crates.values(unit)?.families.get(&symbol_number(name)).copied());
    match in_unit(unit)? {
        None => crates.exporter(name)?.map_or(Ok(None), in_unit),
        found => Ok(found),
    }
}

/// What launches closures is the host's, and may lead to all of the program.
fn reach_unless_launching(crates: &Crates, root: Option<Node>) -> Result<Option<Reach>> {
    let launches = |symbol: &str| is_entry(symbol) || is_for_the_host(symbol);
    root.map_or(Ok(None), |root| Reach::unless(crates, root, launches))
}

//! The built-in functions of OpenCL C 1.2. They have some 10,000 overloads, so only the names in use are compiled.

use std::collections::BTreeSet;

use kernlift_llvm::{Module, Session};

use crate::Result;
use crate::input::c::{self, Language};
use crate::input::ir;
use crate::link::{Role, Unit};

const LIBRARY: &str = concat!(
    include_str!("forms.cl"),
    include_str!("math.cl"),
    include_str!("integers.cl"),
    include_str!("conversions.cl"),
    include_str!("work_groups.cl"),
);

/// Some built-ins call others, so each unit has those that the one before it calls.
pub fn called_by(session: &Session, caller: &Module) -> Result<Vec<Unit>> {
    let (mut units, mut defined, mut wanted) = (Vec::new(), BTreeSet::new(), expansions(caller));
    while !wanted.is_empty() {
        let text = [LIBRARY].into_iter().chain(wanted.iter().map(String::as_str)).collect::<Vec<_>>().join("\n");
        let module = ir::parse(session, "kernlift", &c::compile_text("builtins.cl", &text, Language::OpenCl)?)?;
        // A message should show the line that calls a built-in.
        module.strip_debug_info();
        super::forget_convergence(&module);
        units.push(Unit::of(&module, "kernlift".into(), Role::Standard));
        defined.append(&mut wanted);
        wanted = &expansions(&module) - &defined;
    }
    Ok(units)
}

/// The macros that define what `module` declares.
fn expansions(module: &Module) -> BTreeSet<String> {
    let declared = module.functions().into_iter().filter(|function| function.is_declaration());
    let overloads = declared.map(|function| function.name()).filter(|symbol| symbol.starts_with("_Z"));
    overloads.filter_map(|symbol| expansion(source_name(&symbol)?)).collect()
}

/// Read from `_Z`, a length and the name, since demanglers do not know OpenCL's types.
fn source_name(symbol: &str) -> Option<&str> {
    let rest = symbol[2..].trim_start_matches(|character: char| character.is_ascii_digit());
    rest.get(..symbol[2..symbol.len() - rest.len()].parse().ok()?)
}

fn expansion(name: &str) -> Option<String> {
    if LIBRARY.contains(&format!("#define B_{name} ")) {
        return Some(format!("B_{name}"));
    }
    let is_rounding = |(_, mode): &(&str, &str)| ["rte", "rtz", "rtp", "rtn"].contains(mode);
    let (rest, rounding) = name.rsplit_once('_').filter(is_rounding).unwrap_or((name, "unstated"));
    let (rest, saturates) = rest.strip_suffix("_sat").map_or((rest, 0), |rest| (rest, 1));
    let stem = rest.trim_end_matches(|character: char| character.is_ascii_digit());
    let width = &rest[stem.len()..];
    let is_known =
        LIBRARY.contains(&format!("#define FAMILY_{stem}(")) && ["", "2", "3", "4", "8", "16"].contains(&width);
    is_known.then(|| format!("FAMILY_{stem}({name}, {width}, {saturates}, {rounding})"))
}

//! Nim files, through Nim's C back end and clang. Together they make one unit, in which nothing of Nim's runtime is
//! left that the passes do not know from C.

mod compile;
mod entries;
mod failures;
mod flag;
mod lines;
mod names;
mod params;
mod runtime;
mod start_up;
mod tracing;

use std::path::Path;

use indexmap::IndexSet;
use kernlift_llvm::{Function, Linkage, Module, Session};

pub use compile::find_nim;
pub use names::TOP_LEVEL;
pub use params::{NimParam, NimRole};
pub use runtime::LIBRARY_FOLDER;

use super::ir;
use crate::link::{self, Role, Unit};
use crate::{Error, Result, Sources};
use flag::Flag;

const CONSTRUCTOR_PRIORITY: u64 = 65535;

/// Nim's code, then the C that it has compiled with it. `requests` are the names of the entries, in any language.
pub fn compile(session: &Session, paths: &[&Path], sources: &Sources, requests: &[&str]) -> Result<Vec<Unit>> {
    let (origin, compiled) = (paths[0].display().to_string(), compile::run(paths, sources, requests)?);
    let module = link::empty_module(session);
    for bitcode in &compiled.modules {
        let linked = module.link(Module::parse(session, &origin, bitcode)?);
        linked.map_err(|error| Error::Input(format!("cannot link {origin}: {error}")))?;
    }
    runtime::link(&module)?;
    names::run(&module);
    tracing::run(&module);
    let flag = Flag::expose(&module);

    module.definitions().into_iter().filter(|&it| runtime::is_users(it)).for_each(params::mark);
    let found = entries::find(&module, requests)?;
    let entries: Vec<_> = found.iter().map(|&(_, function)| function).collect();
    let is_alone = paths.len() == sources.paths.len() && compiled.foreign.is_empty();
    let exported = module.definitions().into_iter().filter(|&it| !is_alone && is_for_other_languages(it));
    let mut roots = Vec::from_iter(exported.chain(entries.clone()).collect::<IndexSet<_>>());
    let variables = module.variables().into_iter().filter(|&it| !is_alone && names::is_exported(it));
    let used: Vec<_> = roots.iter().map(|root| **root).chain(variables).collect();
    let constructor = start_up::run(&module, flag, &used, &entries)?;
    roots.extend(constructor);

    keep_only(&module, |function| roots.contains(&function) || is_ours(function))?;
    module.definitions().into_iter().for_each(lines::hide_library);
    failures::run(&module, flag, &roots);
    keep_only(&module, |function| roots.contains(&function))?;
    for function in module.definitions().into_iter().filter(|&it| is_ours(it)) {
        function.set_name(&function.name().replace(runtime::OWN, "kernlift.nim."));
    }
    runtime::freeze_settings(&module);
    module.verify()?;

    let mut unit = Unit::of(&module, origin, Role::File);
    unit.constructors.extend(constructor.map(|function| (CONSTRUCTOR_PRIORITY, function.name())));
    entries::list(&mut unit, &found, requests, paths)?;
    let foreign =
        compiled.foreign.iter().map(|(path, it)| ir::read(session, path.display().to_string(), it, Role::Member));
    [Ok(unit)].into_iter().chain(foreign).collect()
}

fn is_ours(function: Function) -> bool {
    function.name().starts_with(runtime::OWN)
}

fn is_for_other_languages(function: Function) -> bool {
    names::is_exported(*function) && !is_ours(function) && !runtime::is_scaffolding(function)
}

fn keep_only(module: &Module, is_root: impl Fn(Function) -> bool) -> Result<()> {
    module
        .definitions()
        .into_iter()
        .filter(|&it| !is_root(it))
        .for_each(|it| it.set_linkage(Linkage::LLVMInternalLinkage));
    Ok(module.run_passes("function(unreachableblockelim),globaldce", None)?)
}

//! Compiles a set of launches into one bundle.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use indexmap::IndexSet;
use kernlift_bundle::closures::{CHOICES_ENTRY, Slot};
use kernlift_bundle::{Bundle, Entry, EntryKind};
use kernlift_llvm::{Builder, Function, Module, Opcode};

use super::choices::{self, Choice};
use super::crates::{Crates, Node};
use super::fingerprint::Reach;
use super::selection::Selection;
use super::{Launch, Recipe, phases, symbol_number};
use crate::entries::{Chosen, Form, Loaded};
use crate::link::{self, Formatters, Role, Unit};
use crate::names::SourcePath;
use crate::pipeline::{self, Linked};
use crate::{Error, Result, input, passes};

pub struct Batch {
    /// Its entries are in the order of the launches.
    pub bundle: Bundle,
    pub keys: Vec<u64>,
    /// By the digest of each choice's reach.
    pub slots: BTreeMap<u64, Slot>,
}

pub fn run(crates: &Crates, launches: &[&Launch], choices: &[Choice], recipe: &Recipe) -> Result<Batch> {
    let wanted: BTreeMap<_, _> = launches.iter().flat_map(|launch| choices::open_to(launch, choices)).collect();
    let (mut wanted, mut slots) = (Vec::from_iter(wanted.into_values()), BTreeMap::new());
    let linked = loop {
        let linked = link(crates, launches, &wanted, recipe)?;
        let Some(refused) = (!wanted.is_empty()).then(|| linked.check(&linked.entries).err()).flatten() else {
            break linked;
        };
        // The host may never choose the ones that cannot run, so the rest is tried without them.
        let (blamed, count) = (blame(&linked, &wanted), wanted.len());
        wanted.retain(|choice| {
            let refusal = choice.described.functions.iter().find_map(|(_, number)| blamed.get(number));
            slots.extend(refusal.map(|refusal| (choice.reach.digest, Slot::Refused(refusal.clone()))));
            refusal.is_none()
        });
        if wanted.len() == count {
            return Err(refused);
        }
    };
    slots.extend(wanted.iter().enumerate().map(|(item, choice)| (choice.reach.digest, Slot::At(item))));
    phases::check(&linked)?;
    passes::closures::allow_inlining(&linked.module);
    let bundle = linked.finish(&recipe.options)?.bundle(&recipe.targets)?;
    Ok(Batch { bundle, keys: keys(crates, launches)?, slots })
}

fn link(crates: &Crates, launches: &[&Launch], choices: &[&Choice], recipe: &Recipe) -> Result<Linked> {
    let reaches = launches.iter().map(|launch| &launch.reach).chain(choices.iter().map(|choice| &choice.reach));
    let selection = Selection::of(crates, reaches);
    let choose = |launch: &&Launch| {
        Ok(Chosen {
            symbol: selection.name_of(launch.entry)?,
            path: launch.path.clone(),
            form: Form::map_if(launch.is_map),
        })
    };
    let mut chosen = launches.iter().map(choose).collect::<Result<Vec<_>>>()?;
    let mut table = None;
    if !choices.is_empty() {
        table = Some(table_of(crates, choices.iter().map(|choice| choice.reach.nodes[0]), &selection)?);
        chosen.push(Chosen { symbol: CHOICES_ENTRY.into(), path: SourcePath::of(CHOICES_ENTRY), form: Form::Map });
    }
    let library = selection.library(table, input::standard_library)?;
    pipeline::link_chosen(crates.session()?, library, chosen, &recipe.options)
}

/// A unit that defines [`CHOICES_ENTRY`].
fn table_of(crates: &Crates, nodes: impl Iterator<Item = Node>, selection: &Selection) -> Result<Unit> {
    let (mut text, mut values) = (String::new(), Vec::new());
    for node in nodes {
        let name = selection.name_of(node)?;
        let name = format!("@\"{}\"", String::from_iter(name.bytes().map(|byte| format!("\\{byte:02x}"))));
        let _ = match crates.symbol(node)?.body().is_function {
            true => writeln!(text, "declare void {name}()"),
            false => writeln!(text, "{name} = external constant i8"),
        };
        values.push(format!("ptr {name}"));
    }
    let _ = write!(
        text,
        "@kernlift.choices = internal constant [{} x ptr] [{}]
        define void @{CHOICES_ENTRY}(i64 %item, ptr %values) {{
            %from = getelementptr ptr, ptr @kernlift.choices, i64 %item
            %to = getelementptr ptr, ptr %values, i64 %item
            %value = load ptr, ptr %from, align 8
            store ptr %value, ptr %to, align 8
            ret void
        }}",
        values.len(),
        values.join(", ")
    );
    Ok(Unit::of(&Module::parse(crates.session()?, "choices", text.as_bytes())?, "kernlift".into(), Role::File))
}

/// The refusal of each function of `choices` that cannot run, by its number. This spoils the module.
fn blame(linked: &Linked, choices: &[&Choice]) -> HashMap<u64, String> {
    let numbers: IndexSet<_> = choices.iter().flat_map(|choice| &choice.described.functions).map(|it| it.1).collect();
    let is_chosen = |function: &Function| numbers.contains(&symbol_number(&function.name()));
    let functions: Vec<_> = linked.module.definitions().into_iter().filter(is_chosen).collect();
    // One that may call another is not to blame for it.
    for function in &functions {
        let nothing = linked.module.add_function("kernlift.nothing", function.signature());
        Builder::at_end(nothing.add_block("")).unreachable();
        function.calls().into_iter().for_each(|call| call.set_callee(nothing));
    }
    let refusal = |function: Function| {
        let (symbol, kind) = (function.name(), EntryKind::Kernel);
        let entry = Ok(Entry::new(symbol.clone(), String::new(), kind, Vec::new()));
        let path = super::places::path_of(function);
        let refusal = linked.check(&[Loaded { path, symbol, form: Form::Kernel, entry }]).err()?;
        Some((symbol_number(&function.name()), refusal.to_string()))
    };
    functions.into_iter().filter_map(refusal).collect()
}

/// Evaluates each launch's key function.
fn keys(crates: &Crates, launches: &[&Launch]) -> Result<Vec<u64>> {
    let reaches = launches.iter().map(|launch| Reach::from(crates, launch.key)).collect::<Result<Vec<_>>>()?;
    let selection = Selection::of(crates, &reaches);
    let module = link::empty_module(crates.session()?);
    let signature = module.context().int(64).function(&[]);
    let mut callers = Vec::new();
    for launch in launches {
        let caller = module.add_function("kernlift.key", signature);
        let builder = Builder::at_end(caller.add_block(""));
        builder.ret(Some(*builder.call(module.declare(&selection.name_of(launch.key)?, signature), &[])));
        callers.push(caller);
    }
    selection.bare_library()?.link(&module, Formatters::Defer)?;
    module.strip_debug_info();
    link::internalise(&module)?;
    passes::closures::make_evaluable(&module);
    module.run_passes("default<O2>", None)?;
    let result = |caller: Function| {
        let ret = caller.insts().into_iter().find(|inst| inst.is(Opcode::LLVMRet));
        let key = ret.and_then(|ret| ret.operand(0).as_uint());
        key.ok_or_else(|| Error::Internal(format!("a closure's key is no constant:\n{:?}", **caller)))
    };
    callers.into_iter().map(result).collect()
}

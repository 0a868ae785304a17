//! Module-level variables get their values from the top-level code of their modules, which also holds the host's
//! program. The statements that bear on the entries' variables become a static constructor, and the rest is dropped.

mod effects;
mod statements;

use indexmap::IndexSet;
use kernlift_llvm::{Builder, Function, Global, Linkage, Module, Value};

use super::flag::Flag;
use super::runtime::{MAIN, is_scaffolding, is_top_level_code};
use crate::Result;
use crate::passes::ir::holds_pointer;
use crate::references::{is_shared_state, reached_from};
use effects::Effect;
use statements::Statement;

const CONSTRUCTOR: &str = "kernlift.nim_modules";

/// `used` has the symbols that are used from outside. Returns the constructor.
pub fn run(module: &Module, flag: Flag, used: &[Global], entries: &[Function]) -> Result<Option<Function>> {
    let mut statements = Vec::new();
    for function in module.function(MAIN).map(modules_below).unwrap_or_default() {
        statements.extend(statements::split(module, flag, function)?);
    }
    let used = used.iter().flat_map(|&global| reached_from(global)).filter(|&global| is_shared_state(global));
    let kept = choose(&statements, used.map(|variable| *variable).collect(), entries);
    let mut functions = IndexSet::new();
    for (statement, is_kept) in statements.iter().zip(kept) {
        if is_kept {
            functions.insert(statement.function());
        } else {
            statement.skip();
        }
    }
    if functions.is_empty() {
        return Ok(None);
    }
    let constructor = module.add_function(CONSTRUCTOR, module.context().void().function(&[]));
    let builder = Builder::at_end(constructor.add_block(""));
    for function in functions {
        function.set_linkage(Linkage::LLVMInternalLinkage);
        builder.call(function, &[]);
    }
    builder.ret(None);
    Ok(Some(constructor))
}

/// In the order in which they run.
fn modules_below(function: Function) -> Vec<Function> {
    if is_top_level_code(function) {
        return vec![function];
    }
    function
        .insts()
        .into_iter()
        .filter_map(|inst| inst.called_function())
        .filter(|&it| is_scaffolding(it))
        .flat_map(modules_below)
        .collect()
}

/// `lasting` has the variables whose final values matter. What a chosen statement uses matters only up to there, unless
/// the statement makes two variables share memory.
fn choose(statements: &[Statement], mut lasting: IndexSet<Value>, entries: &[Function]) -> Vec<bool> {
    loop {
        let (mut needed, mut kept, known) = (lasting.clone(), vec![false; statements.len()], lasting.len());
        for (at, statement) in statements.iter().enumerate().rev() {
            let is_host_program = entries.iter().any(|entry| statement.reached.contains(&**entry));
            let least = if is_host_program { Effect::Assigns } else { Effect::Writes };
            let effects = |variable: &Value| effects::of(statement, *variable);
            if needed.iter().any(|variable| effects(variable).iter().any(|&effect| effect >= least)) {
                kept[at] = true;
                let variables = statement.variables();
                let globals = || variables.iter().filter(|variable| variable.as_global().is_some());
                let is_shared = |it: &&Value| effects(it).iter().any(|it| matches!(it, Effect::Lends | Effect::Shares));
                if globals().any(|variable| is_shared(&variable)) {
                    lasting
                        .extend(globals().filter(|it| is_shared(it) || holds_address(it) && !effects(it).is_empty()));
                }
                needed.extend(variables);
            }
        }
        if lasting.len() == known {
            return kept;
        }
    }
}

fn holds_address(variable: &Value) -> bool {
    variable.as_global().is_some_and(|global| holds_pointer(global.value_type()))
}

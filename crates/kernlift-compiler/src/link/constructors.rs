//! Code that would run before `main`. Only what bears on the variables of the entries is linked.

use std::collections::HashSet;

use indexmap::IndexSet;
use kernlift_llvm::{Builder, Function, Global, Module, Opcode, Type, TypeKind, Value};

use super::{Formatters, Library};
use crate::Result;
use crate::passes::CONSTRUCTORS;
use crate::references::{is_shared_state, reached_from};

const DEFAULT_PRIORITY: u64 = 65535;

/// Each with its priority.
pub fn of(module: &Module) -> Vec<(u64, Function)> {
    let mut found = Vec::new();
    for variable in module.variables() {
        let (Some(list), section) = (variable.initializer(), variable.section()) else { continue };
        if variable.name() == "llvm.global_ctors" {
            let read = |row: Value| Some((row.element(0)?.as_uint()?, row.element(1)?.as_function()?));
            found.extend(list.operands().into_iter().filter_map(read));
        } else if let Some(suffix) = section.strip_prefix(".init_array").or(section.strip_prefix(".ctors")) {
            let priority = suffix.trim_start_matches('.').parse().unwrap_or(DEFAULT_PRIORITY);
            found.extend(functions_in(list).into_iter().map(|function| (priority, function)));
        }
    }
    found
}

fn functions_in(constant: Value) -> Vec<Function> {
    match constant.as_global() {
        Some(global) => global.as_function().into_iter().collect(),
        None => constant.operands().into_iter().flat_map(functions_in).collect(),
    }
}

/// A constructor, with the variables that it reaches.
struct Constructor {
    function: Function,
    used: Vec<String>,
    written: Vec<String>,
    is_needed: bool,
}

impl Library {
    /// Defines [`CONSTRUCTORS`], if `module` needs any. What that calls is yet to be linked.
    /// Returns the variables of those that cannot run, because they take the program's arguments.
    pub fn add_constructors(&mut self, module: &Module) -> Result<HashSet<String>> {
        let variables = module.variables().into_iter().filter(|&variable| is_shared_state(variable));
        let mut needed: HashSet<_> = variables.map(|variable| variable.name()).collect();
        if needed.is_empty() {
            return Ok(HashSet::new());
        }
        let scratch = super::empty_module(module.session());
        let mut all: Vec<_> = self.link_constructors(&scratch)?.into_iter().map(Constructor::of).collect();
        while let Some(next) =
            all.iter_mut().find(|it| !it.is_needed && it.written.iter().any(|it| needed.contains(it)))
        {
            next.is_needed = true;
            needed.extend(next.used.iter().cloned());
        }
        let (runnable, others): (Vec<_>, Vec<_>) =
            all.into_iter().filter(|it| it.is_needed).partition(|it| it.function.params().is_empty());
        if !runnable.is_empty() {
            let caller = module.add_function(CONSTRUCTORS, module.context().void().function(&[]));
            let builder = Builder::at_end(caller.add_block(""));
            for Constructor { function, .. } in runnable {
                builder.call(module.declare(&function.name(), function.signature()), &[]);
            }
            builder.ret(None);
        }
        Ok(others.into_iter().flat_map(|constructor| constructor.written).collect())
    }

    /// In the order in which they run.
    fn link_constructors(&mut self, scratch: &Module) -> Result<Vec<Function>> {
        let mut known = 0;
        // Linking one may bring in a unit that has more.
        while known < self.constructors.len() {
            known = self.constructors.len();
            for name in self.constructors.values() {
                scratch.declare(name, scratch.context().void().function(&[]));
            }
            self.link_declared(scratch, Formatters::Load)?;
        }
        Ok(self.constructors.values().filter_map(|name| scratch.function(name)).flat_map(parts).collect())
    }
}

/// clang's constructor of a file only calls that of each variable, and most of those concern the host alone.
fn parts(constructor: Function) -> Vec<Function> {
    let steps = constructor.insts().into_iter().filter(|inst| !inst.is(Opcode::LLVMRet));
    let callees: Option<Vec<_>> = steps.map(|inst| inst.called_function().filter(|_| inst.args().is_empty())).collect();
    callees.filter(|_| constructor.name().starts_with("_GLOBAL__")).unwrap_or(vec![constructor])
}

impl Constructor {
    fn of(function: Function) -> Self {
        let reached = reached_from(*function);
        let used = || reached.iter().filter(|&&global| is_shared_state(global));
        let written = used().filter(|&&variable| !is_only_read(*variable, &reached));
        let name = |variable: &Global| variable.name();
        Self { function, used: used().map(name).collect(), written: written.map(name).collect(), is_needed: false }
    }
}

/// By the code in `reached`. Reading a pointer counts as a write, since what it points to may be written.
fn is_only_read(address: Value, reached: &IndexSet<Global>) -> bool {
    address.users().into_iter().all(|user| match user.operation() {
        _ if user.as_inst().is_some_and(|inst| !reached.contains(&*inst.function())) => true,
        Some(Opcode::LLVMLoad) => is_number(user.ty()),
        Some(Opcode::LLVMGetElementPtr) => is_only_read(user, reached),
        _ => false,
    })
}

fn is_number(ty: Type) -> bool {
    !matches!(ty.scalar().kind(), TypeKind::Pointer { .. } | TypeKind::Struct | TypeKind::Array(..))
}

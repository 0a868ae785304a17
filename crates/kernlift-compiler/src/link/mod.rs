//! Links only what the entries reach.
//!
//! Every definition is linked as `linkonce_odr`, which LLVM reads only when something needs it, and only once. Local
//! symbols get unique names and that linkage too, so a unit can be linked again without duplicating its statics.

mod constructors;
mod conventions;
mod library;
mod marks;
mod symbols;
mod unit;

use kernlift_llvm::{Function, Linkage, Module, Session};

pub use library::{Library, ReadUnits, local_name};
pub use symbols::{resolve_aliases, withdraw};
pub use unit::{Binding, KERNEL_CONVENTION, Role, Symbol, SymbolKind, Unit, is_from_rust, name_the_unnamed};

use crate::names;
use crate::{Error, Result, passes, printing, support};

pub const HOST_TRIPLE: &str = "x86_64-unknown-linux-gnu";
const HOST_LAYOUT: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

/// What to do with the definitions that [`passes::is_deferred`] names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Formatters {
    Defer,
    Load,
}

pub fn empty_module(session: &Session) -> Module {
    let module = Module::new(session, "kernlift");
    module.set_target(HOST_TRIPLE, HOST_LAYOUT);
    module
}

impl Library {
    /// Defines whatever `module` declares and some unit has. Returns whether there was any.
    pub fn link(&mut self, module: &Module, formatters: Formatters) -> Result<bool> {
        let is_new = self.link_declared(module, formatters)?;
        // What the passes never saw may use math. The first round's entries are such code.
        if is_new || formatters == Formatters::Defer {
            self.declare_own_math(module);
            self.link_declared(module, formatters)?;
        }
        conventions::run(module);
        Ok(is_new)
    }

    /// Links the function `symbol`, but not yet what it needs from other units.
    pub fn load(&mut self, module: &Module, symbol: &str) -> Result<Option<Function>> {
        let context = module.context();
        if !self.expected.is_empty() {
            self.link_declared(module, Formatters::Defer)?;
        }
        let declaration =
            module.global(symbol).unwrap_or_else(|| *module.declare(symbol, context.void().function(&[])));
        // Linking replaces the declaration, perhaps by a function of another name. An initialiser follows that.
        let holder = module.add_variable("kernlift.wanted", declaration.ty(), 0);
        holder.set_initializer(*declaration);
        let held = || holder.initializer().and_then(|value| value.as_function());
        // An alias may name a function that another unit overrides, which takes a second turn.
        for _ in 0..2 {
            if let Some(function) = held().filter(|function| function.is_declaration())
                && let Some(unit) = self.provider(&function.name())?
            {
                self.link_unit(module, unit, Formatters::Defer)?;
            }
        }
        let function = held().filter(|function| !function.is_declaration());
        holder.erase();
        Ok(function)
    }

    fn link_declared(&mut self, module: &Module, formatters: Formatters) -> Result<bool> {
        for name in std::mem::take(&mut self.expected) {
            if !is_left_out(&name, formatters) && module.global(&name).is_none() {
                module.declare(&name, module.context().void().function(&[]));
            }
        }
        let mut is_new = false;
        loop {
            let mut wanted = Vec::new();
            let declarations = module.globals().into_iter().filter(|global| global.is_declaration());
            for name in declarations.map(|global| global.name()) {
                if !is_left_out(&name, formatters) && !self.not_delivered.contains(&name) {
                    wanted.extend(self.provider(&name)?.map(|unit| (unit, name)));
                }
            }
            // Units come before those that they depend on, so this order reads each one least often.
            let Some(&(first, _)) = wanted.iter().min() else { return Ok(is_new) };
            self.link_unit(module, first, formatters)?;
            is_new = true;
            let still_declared = |name: &String| module.global(name).is_some_and(|global| global.is_declaration());
            let asked = wanted.into_iter().filter(|(unit, _)| *unit == first).map(|(_, name)| name);
            self.not_delivered.extend(asked.filter(still_declared));
        }
    }

    fn link_unit(&mut self, module: &Module, index: usize, formatters: Formatters) -> Result<()> {
        let origin = self.units()[index].origin.clone();
        let failed = |error| Error::Input(format!("cannot link {origin}: {error}"));
        let bitcode = self.units()[index].bitcode.as_deref().expect("a provider has bitcode");
        let source = Module::parse_lazily(module.session(), &origin, bitcode).map_err(failed)?;
        source.set_target(HOST_TRIPLE, HOST_LAYOUT);
        source.relax_flags();
        self.assembly.insert(index, source.assembly());
        source.set_assembly("");
        name_the_unnamed(&source);
        let constructors = constructors::of(&source);
        self.offer_definitions(&source, index, formatters);
        for (at, (priority, function)) in constructors.into_iter().enumerate() {
            self.constructors.entry((priority, index, at)).or_insert(function.name());
        }
        resolve_aliases(&source, module);
        for ifunc in source.globals().into_iter().filter(|global| symbols::is_ifunc(*global)) {
            self.chosen_by_loader.insert(withdraw(&source, ifunc).name());
        }
        module.link(source).map_err(failed)?;
        self.reject_duplicates(module)
    }

    fn offer_definitions(&self, source: &Module, index: usize, formatters: Formatters) {
        for global in source.globals().into_iter().filter(|global| !global.is_declaration()) {
            let (name, binding) = (global.name(), Binding::of(global));
            if global.linkage() == Linkage::LLVMAppendingLinkage {
                global.erase();
                continue;
            }
            if binding == Binding::Local {
                global.set_name(&local_name(&name, index));
            }
            global.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
            let is_overridden = binding != Binding::Local && self.is_overridden(&name, index);
            if is_overridden || is_left_out(&global.name(), formatters) {
                withdraw(source, global);
            }
        }
    }

    /// A program's own `exp` must be at hand when a pass lowers `llvm.exp.f64`.
    fn declare_own_math(&self, module: &Module) {
        let intrinsics = module.functions().into_iter().filter_map(|function| function.intrinsic_name());
        // `fmod` stands for the `frem` instruction.
        for stem in intrinsics.map(|name| name.replace("llvm.", "")).chain(["fmod".into()]) {
            for name in [format!("{stem}f"), stem] {
                if self.has_bitcode_for(&name) && module.global(&name).is_none() && is_math(&name) {
                    module.declare(&name, module.context().void().function(&[]));
                }
            }
        }
    }
}

fn is_math(name: &str) -> bool {
    support::defines(&format!("{}{name}", support::PREFIX))
}

fn is_left_out(symbol: &str, formatters: Formatters) -> bool {
    let is_deferred = formatters == Formatters::Defer && passes::is_deferred(names::without_local_mark(symbol));
    is_deferred || is_rust_backtrace(symbol) || passes::is_cut(symbol) || printing::is_cut(symbol)
}

/// Its code reads the program's own debug info, which takes minutes to link only to be refused.
fn is_rust_backtrace(symbol: &str) -> bool {
    symbol.contains("3std9backtrace")
        && matches!(&names::SourcePath::of(symbol).segments[..], [root, _, ty, name]
            if root == "std" && ty == "Backtrace" && ["create", "fmt"].contains(&name.as_str()))
}

/// Ends linking. A plain name gets a suffix, so that it is taken neither for an entry nor for a library's function.
pub fn internalise(module: &Module) -> Result<()> {
    for global in module.globals().into_iter().filter(|global| global.linkage() == Linkage::LLVMLinkOnceODRLinkage) {
        let name = global.name();
        let name = names::without_local_mark(&name);
        global.set_name(&if names::is_mangled(name) { name.to_owned() } else { format!("{name}.local") });
        global.set_linkage(Linkage::LLVMInternalLinkage);
    }
    Ok(module.run_passes("globaldce", None)?)
}

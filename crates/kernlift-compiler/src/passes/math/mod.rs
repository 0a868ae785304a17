//! Gives math one form: an intrinsic where the result is exact, else a call of `__kernlift_NAME`, which each target
//! binds. Runs before any of LLVM's passes that fold constants, since those would use the host's libm.

mod complex;
pub mod exact;
mod functions;
mod intrinsics;
mod long_double;
mod next_toward;

use kernlift_llvm::{Function, Module};

use super::library_call::replace;
use crate::{Error, Options, Result};
use functions::MathFunction;

/// Ends the name of a program's own definition, so that LLVM does not take it for the library's.
const OWN: &str = ".own";

pub fn run(module: &Module, options: &Options) -> Result<()> {
    let context = module.context();
    let is_known = |name: &&str| MathFunction::named(context, name).is_some() || exact::is_known(context, name);
    if let Some(name) = options.math.named_functions().find(|name| !is_known(name)) {
        return Err(Error::Input(format!(
            "`{name}` in `--math` is not a math function\n  = help: use its name in C, such as `log` or `logf`"
        )));
    }
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let Some(math) = MathFunction::declared_as(context, &function.name()) else { continue };
        match own_definition(module, &math) {
            Some(own) if own.name() == function.name() + OWN => function.replace_uses_with(own.value()),
            _ => replace(module, function, math.signature, |builder, args| math.call(module, builder, args)),
        }
    }
    complex::run(module);
    next_toward::run(module);
    intrinsics::run(module);
    long_double::run(module);
    exact::run(module, options.fast_math);
    for function in module.definitions() {
        if MathFunction::named(context, &function.name()).is_some() {
            function.set_name(&(function.name() + OWN));
        }
    }
    Ok(())
}

/// The C name of the math that a call of `function` computes, after this pass. Signs and comparisons are no math.
pub fn name_in_c(function: Function) -> Option<String> {
    const ROUNDED: [&str; 9] = ["ceil", "floor", "fma", "nearbyint", "rint", "round", "roundeven", "sqrt", "trunc"];
    let (symbol, result) = (function.name(), function.signature().result());
    if let Some(name) = symbol.strip_prefix(crate::support::PREFIX) {
        return Some(MathFunction::named(result.context(), name)?.name);
    }
    let stem = symbol.strip_prefix("llvm.")?.split('.').next().filter(|stem| ROUNDED.contains(stem))?;
    Some(if result.scalar() == result.context().double() { stem.into() } else { format!("{stem}f") })
}

fn own_definition(module: &Module, math: &MathFunction) -> Option<Function> {
    let named = [math.name.clone() + OWN, math.name.clone()].into_iter().filter_map(|name| module.function(&name));
    named.into_iter().find(|function| !function.is_declaration() && function.signature() == math.signature)
}

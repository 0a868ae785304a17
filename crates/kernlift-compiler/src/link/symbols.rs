//! Redirects the uses of a symbol, also in function bodies that have not been read yet.

use kernlift_llvm::{Global, Linkage, Module, TypeKind, Value};

use crate::names;

/// A declaration of the same kind and type as `model`.
fn declare_like(module: &Module, name: &str, model: Global) -> Global {
    let ty = model.value_type();
    if ty.kind() == TypeKind::Function {
        let function = module.add_function(name, ty);
        if let Some(model) = model.as_function() {
            function.set_calling_convention(model.calling_convention());
        }
        return *function;
    }
    let space = if let TypeKind::Pointer { space } = model.ty().kind() { space } else { 0 };
    let variable = module.add_variable(name, ty, space);
    variable.set_thread_local(model.is_thread_local());
    variable
}

/// Gives the name and the uses of `definition` to a declaration.
pub fn withdraw(module: &Module, definition: Global) -> Global {
    let name = definition.name();
    definition.set_name("");
    definition.set_linkage(Linkage::LLVMPrivateLinkage);
    let declaration = declare_like(module, &name, definition);
    definition.replace_uses_with(*declaration);
    declaration
}

/// Both modules come to use the aliased symbol itself. LLVM would link a second copy of it for the alias.
pub fn resolve_aliases(source: &Module, module: &Module) {
    for alias in source.globals() {
        let chain = std::iter::successors(Some(alias), |&link| {
            link.aliasee().map_or_else(|| default_version(source, link), Value::as_global)
        });
        let Some(target) = chain.skip(1).last() else { continue };
        alias.replace_uses_with(*target);
        if let Some(declaration) = module.global(&alias.name()).filter(|global| global.is_declaration()) {
            let name = target.name();
            declaration.replace_uses_with(*module.global(&name).unwrap_or_else(|| declare_like(module, &name, target)));
            declaration.erase();
        }
    }
}

pub fn is_ifunc(global: Global) -> bool {
    global.as_function().is_none() && !global.is_variable() && global.aliasee().is_none()
}

/// Of a function with `target_clones`, the version that needs no particular processor.
fn default_version(source: &Module, global: Global) -> Option<Global> {
    let name = Some(global).filter(|&global| is_ifunc(global))?.name();
    let start = format!("{}.default", names::without_local_mark(&name).trim_end_matches(".ifunc"));
    source.functions().into_iter().find(|function| function.name().starts_with(&start)).map(|function| *function)
}

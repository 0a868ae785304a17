//! Runs the static constructors at build time where LLVM can, which spares the entries from waiting for them.

use kernlift_llvm::{Builder, Global, Linkage, Module};

use super::runtime::CONSTRUCTORS;
use crate::Result;
use crate::builtins::SHARED_SECTION;

const LIST: &str = "llvm.global_ctors";

/// Either all of them are evaluated, and removed, or none.
pub fn evaluate_constructors(module: &Module) -> Result<()> {
    let Some(constructors) = module.function(CONSTRUCTORS) else { return Ok(()) };
    // `globalopt` does nothing else to external symbols, and takes the value of none that is weak for final.
    let definitions = module.globals().into_iter().filter(|global| !global.is_declaration());
    let linkages: Vec<_> = definitions.map(|global| (global, global.linkage())).collect();
    for &(global, _) in &linkages {
        global.set_linkage(if is_one_of_many(global) {
            Linkage::LLVMWeakAnyLinkage
        } else {
            Linkage::LLVMExternalLinkage
        });
    }

    let (context, builder) = (module.context(), Builder::at_start(constructors.entry_block()));
    let row_type = context.struct_of(&[context.int(32), context.pointer(), context.pointer()]);
    // On constants the builder only folds.
    let row = builder.insert_value(row_type.zero(), constructors.value(), 1);
    let list = module.add_variable(LIST, row_type.array(1), 0);
    list.set_linkage(Linkage::LLVMAppendingLinkage);
    list.set_initializer(builder.insert_value(list.value_type().zero(), row, 0));
    module.run_passes("globalopt", None)?;

    linkages.into_iter().for_each(|(global, linkage)| global.set_linkage(linkage));
    let list = module.global(LIST).expect("LLVM only shortens the list");
    let is_evaluated = list.value_type() == row_type.array(0);
    list.erase();
    if is_evaluated {
        constructors.erase();
    }
    Ok(module.run_passes("globaldce", None)?)
}

fn is_one_of_many(global: Global) -> bool {
    global.is_thread_local() || global.section() == SHARED_SECTION
}

//! Gives procs and variables the names that they have in Nim. Runs before `tracing`, whose frames hold those names.

use std::path::Path;

use kernlift_llvm::{Function, Global, Linkage, Module, Opcode};

use super::runtime::{self, FRAME_NAME, is_users};
use crate::names::LOCAL_MARK;

pub const TOP_LEVEL: &str = "top-level code";

/// A proc of the library is called like `strutils.parseInt`. What `exportc` named keeps its symbol.
pub fn run(module: &Module) {
    for (number, global) in module.globals().into_iter().filter(|it| !it.is_declaration()).enumerate() {
        let function = global.as_function();
        // Linking numbers the copies of an inline proc.
        let symbol = function.and_then(Function::subprogram).map_or_else(|| global.name(), |scope| scope.source_name());
        let identifier = runtime::identifier(&symbol);
        let mut name = function.and_then(name_in_frame).unwrap_or_else(|| identifier.unwrap_or(&symbol).to_owned());
        if let Some((function, scope)) = function.and_then(|it| Some((it, it.subprogram()?))) {
            let (_, file) = scope.start().file().unwrap_or_default();
            if runtime::is_top_level_code(function) {
                name = TOP_LEVEL.to_owned();
            } else if !is_users(function) && !runtime::is_scaffolding(function) {
                let stem = Path::new(&file).file_stem().filter(|_| !file.contains("system/") && file.ends_with(".nim"));
                name = format!("{}.{name}", stem.unwrap_or("system".as_ref()).display());
                function.set_linkage(Linkage::LLVMInternalLinkage);
            }
            scope.set_source_name(&name);
        }
        if identifier.is_some() {
            global.set_name(&format!("{name}{LOCAL_MARK}{number}"));
            global.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
}

/// The name of a proc of Nim's library, without its module.
pub fn in_library(function: Function) -> Option<String> {
    let scope = function.subprogram().filter(|_| !function.is_declaration() && !is_users(function))?;
    Some(scope.source_name().split_once('.')?.1.to_owned())
}

/// Whether other languages can call or read it.
pub fn is_exported(global: Global) -> bool {
    !global.is_declaration() && !global.is_local() && global.as_function().is_none_or(is_users)
}

fn name_in_frame(function: Function) -> Option<String> {
    let mut stores = function.entry_block().insts().into_iter().filter(|inst| inst.is(Opcode::LLVMStore));
    text_at(stores.find(|store| store.operand(1).name() == FRAME_NAME)?.operand(0))
}

pub fn text_at(c_string: kernlift_llvm::Value) -> Option<String> {
    let bytes = c_string.as_global()?.initializer()?.as_bytes()?;
    Some(String::from_utf8_lossy(bytes.strip_suffix(&[0])?).into_owned())
}

//! `print!`, `eprint!`, and writing to `stdout()` and `stderr()`.

use kernlift_llvm::{Linkage, Module};

use crate::link::resolve_aliases;
use crate::{Result, input, names};

/// It is compiled when it is needed, since its symbols must be those of the toolchain at hand.
const SOURCE: &str = include_str!("rust_console.rs");

/// Whether the linker must leave out this definition. Its code leads only to a `write` that could be to any file.
pub fn is_cut(symbol: &str) -> bool {
    stand_in(symbol).is_some()
}

/// The name in [`SOURCE`] of what replaces `symbol`.
fn stand_in(symbol: &str) -> Option<String> {
    let path = symbol.contains("3std2io5stdio").then(|| names::demangled(symbol))?;
    let path = path.replace("std::io::stdio::", "").replace(" as std::io::Write", "").replace(['<', '>', '&'], "");
    let name = match path.split_once("::").unwrap_or(("", &path)) {
        ("", "_print") => "1.print".into(),
        ("", "_eprint") => "2.print".into(),
        ("", "stdout" | "stderr") => "open".into(),
        (owner, method) => {
            let stream = match owner {
                "Stdout" | "StdoutLock" => 1,
                "Stderr" | "StderrLock" => 2,
                _ => return None,
            };
            match method {
                "lock" | "flush" => method.into(),
                "write" | "write_all" | "write_fmt" | "write_vectored" => format!("{stream}.{method}"),
                _ => return None,
            }
        }
    };
    Some(format!("kernlift.print.{name}"))
}

pub fn link(module: &Module) -> Result<()> {
    let declared = module.functions().into_iter().filter(|function| function.is_declaration() && function.is_used());
    let replaced: Vec<_> = declared.filter_map(|function| Some((function, stand_in(&function.name())?))).collect();
    if replaced.is_empty() {
        return Ok(());
    }
    for (function, name) in replaced {
        function.replace_uses_with(module.declare(&name, function.signature()).value());
        function.erase();
    }
    let source = Module::parse(module.session(), "kernlift", &input::compile_rust_text("kernlift_console", SOURCE)?)?;
    source.strip_debug_info();
    source.relax_flags();
    resolve_aliases(&source, module);
    for global in source.globals().into_iter().filter(|global| !global.is_declaration() && !global.is_local()) {
        global.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
    }
    Ok(module.link(source)?)
}

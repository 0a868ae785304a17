//! `stdio.h`.

use kernlift_llvm::{Inst, Module, TypeKind};

use crate::call_graph::instructions;

const IR: &str = include_str!("c.ll");
/// What takes a `FILE`.
const STREAMS_IR: &str = include_str!("c_streams.ll");

/// Each with its parameters before the format, those that `_FORTIFY_SOURCE` adds, and the start of what it calls.
const FORMATTERS: [(&str, &str, &str, &str); 5] = [
    ("printf", "", "i32, ", "to_stream(ptr inttoptr (i64 1 to ptr)"),
    ("sprintf", "ptr %string, ", "i32, i64, ", "to_string(ptr %string, i64 -1"),
    ("snprintf", "ptr %string, i64 %size, ", "i32, i64, ", "to_string(ptr %string, i64 %size"),
    ("asprintf", "ptr %result, ", "i32, ", "to_heap(ptr %result"),
    ("fprintf", "ptr %stream, ", "i32, ", "to_stream(ptr %stream"),
];

pub fn definitions(module: &Module) -> String {
    // Otherwise a `FILE` is not the console, and what writes to it is refused.
    let has_streams = ["stdout", "stderr"].iter().any(|name| module.global(name).is_some());
    let mut text = [IR, if has_streams { STREAMS_IR } else { "" }].concat();
    for (name, params, checks, call) in FORMATTERS.into_iter().filter(|row| has_streams || row.0 != "fprintf") {
        let end = format!("%count = call i32 @kernlift.print.{call}, ptr %format, ptr %list)\n  ret i32 %count");
        for (before, after, checks) in [("", "", ""), ("__", "_chk", checks)] {
            text += &format!(
                "define i32 @{before}v{name}{after}({params}{checks}ptr %format, ptr %list) {{\n  {end}\n}}
                define i32 @{before}{name}{after}({params}{checks}ptr %format, ...) {{
                  %list = alloca {{ i32, i32, ptr, ptr }}
                  call void @llvm.va_start.p0(ptr %list)
                  {end}\n}}\n"
            );
        }
    }
    text
}

/// Formatting one takes 5 KB of stack, which a GPU sets aside for every thread.
pub fn note_long_doubles(module: &Module) {
    let Some(flag) = module.global("kernlift.print.has_long_double") else { return };
    let passes_one = |call: Inst| {
        call.is_call()
            && call.called_signature().is_variadic()
            && call.args().iter().any(|arg| arg.ty().kind() == TypeKind::Extended)
    };
    flag.set_initializer(flag.value_type().const_int(instructions(module).into_iter().any(passes_one).into()));
}

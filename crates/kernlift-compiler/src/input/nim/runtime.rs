//! What kernlift knows of Nim's runtime, and of the C that Nim writes. `runtime.c` has the messages of its failures.

use kernlift_llvm::{DebugLoc, Function, Global, Module, Opcode, Value};

use crate::Result;
use crate::input::{c, ir};

/// Where debug info says that Nim's standard library is, and the code that has no line of its own.
pub const LIBRARY_FOLDER: &str = "/nim-stdlib/";

/// The local variable that holds a proc's frame of the stack trace, and its field with the proc's name.
pub const FRAME: &str = "FR_";
pub const FRAME_NAME: &str = "procname";

/// The procs that trace without naming that variable, and the one that asks whether printing failed, which it cannot.
pub const DROPPED: [&str; 4] = ["popFrame", "rawWriteStackTrace", "auxWriteStackTrace", "checkErr"];

/// Returns the address of the flag that is set while an exception propagates.
pub const FLAG_ADDRESS: &str = "nimErrorFlag";
/// Starts the names of the locals in which a `finally` keeps that flag, before it clears it as an `except` does.
pub const SAVED_FLAG: &str = "oldNimErrFin";

pub const FLAG: &str = "kernlift_nim_is_raising";
/// How the symbols of Nim's variables start, and what `runtime.c` calls them.
const VARIABLES: [(&str, &str); 2] = [("nimInErrorMode__", FLAG), ("currException__", "kernlift_nim_exception")];

/// What a `raise` statement calls.
pub const RAISE: &str = "raiseExceptionEx";
/// The failures that no `except` catches.
pub const FINAL: [&str; 2] = ["quit", "reportUnhandledError"];

/// What only a method's dispatcher calls, which has the line of the base method.
pub const DISPATCH_CHECK: &str = "chckNilDisp";

/// Starts the names of the functions of `runtime.c`.
pub const OWN: &str = "kernlift_nim_";
pub const STOP: &str = "kernlift_nim_stop_";
pub const NOTE_RAISE: &str = "kernlift_nim_note_raise";
pub const STOP_IF_RAISING: &str = "kernlift_nim_stop_if_raising";

/// Calls the top-level code of each module.
pub const MAIN: &str = "NimMain";

/// What only reads the memory that it is given, counts references to it, or gives it up.
pub const HARMLESS: [&str; 15] = [
    "fprintf",
    "fputs",
    "free",
    "fwrite",
    "memchr",
    "memcmp",
    "printf",
    "strcmp",
    "strlen",
    "strstr",
    COUNTS_REFERENCE,
    "nimDecRefIsLast",
    "nimDestroyAndDispose",
    "=destroy",
    "eqdestroy_",
];
pub const COUNTS_REFERENCE: &str = "nimIncRef";
/// Each takes the destination first.
pub const COPIES: &str = "eqcopy_";
pub const COPIES_TEXT: &str = "nimAsgnStrV2";

/// How the names start of the runtime's type descriptions and hooks, which change only by plain assignment.
pub const SETTINGS: [&str; 6] = [
    "NTI",
    "errorMessageWriter.",
    "globalRaiseHook.",
    "onUnhandledException.",
    "outOfMemHook.",
    "unhandledExceptionHook.",
];

pub fn link(module: &Module) -> Result<()> {
    for (start, name) in VARIABLES {
        module.variables().into_iter().filter(|it| it.name().starts_with(start)).for_each(|it| it.set_name(name));
    }
    let bitcode = c::compile_text("runtime.c", include_str!("runtime.c"), c::Language::C)?;
    let own = ir::parse(module.session(), "kernlift", &bitcode)?;
    own.strip_debug_info();
    Ok(module.link(own)?)
}

/// Makes constants of the [`SETTINGS`] that nothing assigns, so that no entry waits for top-level code for them.
pub fn freeze_settings(module: &Module) {
    fn is_assigned(address: Value) -> bool {
        address.users().into_iter().any(|user| match user.operation() {
            Some(Opcode::LLVMGetElementPtr) => is_assigned(user),
            Some(Opcode::LLVMStore) => user.operand(1) == address,
            Some(Opcode::LLVMCall) => user.operand(0) == address,
            _ => false,
        })
    }
    let is_setting = |it: &Global| !it.is_declaration() && SETTINGS.iter().any(|start| it.name().starts_with(start));
    let settings = module.variables().into_iter().filter(is_setting);
    settings.filter(|setting| !is_assigned(**setting)).for_each(|setting| setting.set_read_only(true));
}

pub fn is_top_level_code(function: Function) -> bool {
    let name = function.name();
    name == "NimMainModule" || name.ends_with("Init000")
}

/// Whether it is how a program starts or ends, rather than a proc.
pub fn is_scaffolding(function: Function) -> bool {
    let starts = [MAIN, "PreMain", "NimDestroyGlobals"];
    is_top_level_code(function) || starts.iter().any(|start| function.name().starts_with(start))
}

/// The identifier in a symbol such as `area__shapes_u11`. `None` for a name that was given, as by `exportc`.
pub fn identifier(symbol: &str) -> Option<&str> {
    let (name, number) = symbol.split('.').next()?.rsplit_once("_u")?;
    number.parse::<u64>().ok()?;
    // An operator's name ends in `_`.
    let end = name.find("___").map(|at| at + 1).or(name.find("__"))?;
    Some(&name[..end])
}

/// A parameter's name and position, and whether it is the length of an `openArray`: `data_p1Len_0`.
pub fn parameter(in_c: &str) -> Option<(&str, usize, bool)> {
    let array = in_c.strip_suffix("Len_0");
    let (name, position) = array.unwrap_or(in_c).rsplit_once("_p")?;
    Some((name, position.parse().ok()?, array.is_some()))
}

pub fn is_in_library(location: DebugLoc) -> bool {
    location.file().is_none_or(|(folder, name)| format!("{folder}/{name}").contains(LIBRARY_FOLDER))
}

pub fn is_users(function: Function) -> bool {
    function.subprogram().is_some_and(|scope| !is_in_library(scope.start()))
}

//! Binds C's `string.h` and `ctype.h`, and the compiler's own library, to intrinsics and to the support's routines.

use kernlift_llvm::{Builder, Module, Value};

use super::ir::{fill, transfer};
use super::library_call::{Access, call_routine, replace, signature};

/// Each with its signature.
const ROUTINES: [(&str, &str, Access); 18] = [
    ("abs", "ii", Access::None),
    ("labs", "ll", Access::None),
    ("llabs", "ll", Access::None),
    ("bcmp", "ippl", Access::ReadsArguments),
    ("memchr", "ppil", Access::ReadsArguments),
    ("memcmp", "ippl", Access::ReadsArguments),
    ("memrchr", "ppil", Access::ReadsArguments),
    ("strchr", "ppi", Access::ReadsArguments),
    ("strcmp", "ipp", Access::ReadsArguments),
    ("strlen", "lp", Access::ReadsArguments),
    ("strncmp", "ippl", Access::ReadsArguments),
    ("strnlen", "lpl", Access::ReadsArguments),
    ("strrchr", "ppi", Access::ReadsArguments),
    ("strstr", "ppp", Access::ReadsArguments),
    ("strcat", "ppp", Access::WritesArguments),
    ("strcpy", "ppp", Access::WritesArguments),
    ("strncpy", "pppl", Access::WritesArguments),
    ("__xpg_strerror_r", "iipl", Access::WritesArguments),
];

const CHARACTER_FUNCTIONS: [&str; 16] = [
    "isalnum", "isalpha", "isascii", "isblank", "iscntrl", "isdigit", "isgraph", "islower", "isprint", "ispunct",
    "isspace", "isupper", "isxdigit", "toascii", "tolower", "toupper",
];
/// What glibc's macros of the same names call.
const CHARACTER_TABLES: [&str; 3] = ["__ctype_b_loc", "__ctype_tolower_loc", "__ctype_toupper_loc"];

const COMPLEX_ROUTINES: [&str; 4] = ["__mulsc3", "__muldc3", "__divsc3", "__divdc3"];

type Expansion = fn(&Builder, &[Value]) -> Value;

const COPIES: [(&str, &str, Expansion); 6] = [
    ("memcpy", "pppl", |builder, args| transfer(builder, "llvm.memcpy", args[0], args[1], args[2])),
    ("memmove", "pppl", |builder, args| transfer(builder, "llvm.memmove", args[0], args[1], args[2])),
    ("bcopy", "vppl", |builder, args| transfer(builder, "llvm.memmove", args[1], args[0], args[2])),
    ("memset", "ppil", |builder, args| fill(builder, args[0], args[1], args[2])),
    ("bzero", "vpl", |builder, args| fill(builder, args[0], builder.context().int(8).zero(), args[1])),
    ("mempcpy", "pppl", |builder, args| {
        builder.index(builder.context().int(8), transfer(builder, "llvm.memcpy", args[0], args[1], args[2]), &args[2..])
    }),
];

pub fn run(module: &Module) {
    let functions = CHARACTER_FUNCTIONS.map(|name| (name, "ii", Access::None));
    let tables = CHARACTER_TABLES.map(|name| (name, "p", Access::None));
    for (name, letters, access) in ROUTINES.into_iter().chain(functions).chain(tables) {
        let result = signature(letters, module.context().float()).result();
        bind(module, name, letters, |builder, args| call_routine(module, builder, name, result, args, access));
    }
    for (name, letters, expand) in COPIES {
        bind(module, name, letters, expand);
    }
    for name in COMPLEX_ROUTINES {
        if let Some(function) = module.function(name).filter(|function| function.is_declaration()) {
            let result = function.signature().result();
            replace(module, function, function.signature(), |builder, args| {
                call_routine(module, builder, name, result, args, Access::None)
            });
        }
    }
}

/// Also binds the form of `_FORTIFY_SOURCE`, which takes the destination's size last.
fn bind(module: &Module, name: &str, letters: &str, expand: impl Fn(&Builder, &[Value]) -> Value) {
    for (symbol, all_letters) in
        [(name.to_owned(), letters.to_owned()), (format!("__{name}_chk"), format!("{letters}l"))]
    {
        if let Some(function) = module.function(&symbol).filter(|function| function.is_declaration()) {
            let signature = signature(&all_letters, module.context().float());
            replace(module, function, signature, |builder, args| expand(builder, &args[..letters.len() - 1]));
        }
    }
}

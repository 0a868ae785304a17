//! The functions of `math.h` that the support has.

use kernlift_llvm::{Builder, Context, Module, Type, Value};

use crate::passes::library_call::{Access, call_routine, signature};

/// Each signature, and the `double` functions that have it.
const FUNCTIONS: [(&str, &[&str]); 11] = [
    (
        "xx",
        &[
            "acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "cos", "cosh", "erf", "erfc", "exp", "exp10",
            "exp2", "expm1", "j0", "j1", "lgamma", "log", "log10", "log1p", "log2", "logb", "sin", "sinh", "tan",
            "tanh", "tgamma", "y0", "y1",
        ],
    ),
    ("xxx", &["atan2", "fdim", "fmod", "hypot", "nextafter", "pow", "remainder"]),
    ("xxi", &["ldexp", "powi", "scalbn"]),
    ("xxl", &["scalbln"]),
    ("xix", &["jn", "yn"]),
    ("ix", &["ilogb"]),
    ("lx", &["llrint", "llround", "lrint", "lround"]),
    ("xp", &["nan"]),
    ("xxp", &["frexp", "lgamma_r", "modf"]),
    ("xxxp", &["remquo"]),
    ("vxpp", &["sincos"]),
];

/// Older names, and those of the compiler's own library.
const SYNONYMS: [(&str, &str); 8] = [
    ("drem", "remainder"),
    ("dremf", "remainderf"),
    ("gamma", "lgamma"),
    ("gammaf", "lgammaf"),
    ("pow10", "exp10"),
    ("pow10f", "exp10f"),
    ("__powidf2", "powi"),
    ("__powisf2", "powif"),
];

pub struct MathFunction {
    /// As in C.
    pub name: String,
    pub signature: Type,
}

impl MathFunction {
    pub fn named(context: Context, name: &str) -> Option<Self> {
        spellings(context, name).into_iter().find_map(|(stem, float)| Self::of(&stem, float))
    }

    /// The function that a symbol of the C library stands for.
    pub fn declared_as(context: Context, symbol: &str) -> Option<Self> {
        let name = without_finite_mark(symbol);
        let name = SYNONYMS.iter().find(|(synonym, _)| *synonym == name).map_or(name, |(_, name)| name);
        // The C library has no `powi`.
        Self::named(context, name).filter(|_| !symbol.starts_with("powi"))
    }

    /// The `float` or `double` form of the function `stem`.
    pub fn of(stem: &str, float: Type) -> Option<Self> {
        let (letters, _) = FUNCTIONS.iter().find(|(_, stems)| stems.contains(&stem))?;
        let name = match stem.strip_suffix("_r") {
            _ if float == float.context().double() => stem.to_owned(),
            Some(start) => format!("{start}f_r"),
            None => format!("{stem}f"),
        };
        Some(Self { name, signature: signature(letters, float) })
    }

    pub fn call(&self, module: &Module, builder: &Builder, args: &[Value]) -> Value {
        let access = match args.iter().position(|arg| arg.ty().is_pointer()) {
            None => Access::None,
            Some(0) => Access::ReadsArguments,
            Some(_) => Access::WritesArguments,
        };
        call_routine(module, builder, &self.name, self.signature.result(), args, access)
    }
}

/// The ways to read a C name as a stem and a type: `erf` is also `er` for `float`.
pub fn spellings(context: Context, name: &str) -> Vec<(String, Type)> {
    let single = name.strip_suffix("f_r").map(|start| format!("{start}_r")).or(name.strip_suffix('f').map(Into::into));
    [(name.to_owned(), context.double())].into_iter().chain(single.map(|stem| (stem, context.float()))).collect()
}

/// Old glibc has `-ffinite-math-only` call `__exp_finite` for `exp`.
pub fn without_finite_mark(symbol: &str) -> &str {
    symbol.strip_prefix("__").and_then(|name| name.strip_suffix("_finite")).unwrap_or(symbol)
}

//! `--math vendor`: glibc's vector functions. Until the vectoriser has run, each is a call on single numbers.

use std::path::{Path, PathBuf};

use kernlift_bundle::CpuLevel;
use kernlift_llvm::{Builder, Function, Linkage, Module, Place, TypeKind, Value};
use object::{Object, ObjectSymbol};

use super::registers;
use crate::explain::MathSource;
use crate::remarks::{self, Remark};
use crate::{Error, MathMode, MathModes, Result, input, support};

/// Starts each symbol of the library.
pub const SYMBOLS: &str = "_ZGV";
/// Starts those of the calls on single numbers.
const PREFIX: &str = "kernlift.libmvec.";

const FOLDERS: [&str; 4] = ["/lib/x86_64-linux-gnu", "/lib64", "/usr/lib64", "/usr/lib"];

pub fn path() -> Result<PathBuf> {
    let found = FOLDERS.iter().map(|folder| Path::new(folder).join("libmvec.so.1")).find(|path| path.exists());
    let help = "install glibc 2.22 or later, or use `--math software`";
    found.ok_or_else(|| Error::Input(format!("`--math vendor` needs libmvec.so.1 on the CPU\n  = help: {help}")))
}

/// What the library lacks stays with the software. It gained most of its functions in glibc 2.35.
pub fn bind(module: &Module, modes: &MathModes) -> Result<()> {
    let is_vectorisable = |function: &Function| {
        let (result, params) = (function.signature().result(), function.signature().params());
        matches!(result.kind(), TypeKind::Float | TypeKind::Double) && params.iter().all(|&param| param == result)
    };
    let declared = module.functions().into_iter().filter(|it| it.is_declaration() && it.is_used());
    let named = declared
        .filter(is_vectorisable)
        .filter_map(|it| Some((it, it.name().strip_prefix(support::PREFIX)?.to_owned())));
    let wanted: Vec<_> = named.filter(|(_, name)| modes.of(name) == MathMode::Vendor).collect();
    if wanted.is_empty() {
        return Ok(());
    }
    let (path, bytes) = path().and_then(|path| Ok((path.clone(), input::read_file(&path)?)))?;
    let library = object::File::parse(&*bytes)
        .map_err(|error| Error::Input(format!("cannot read {}: {error}", path.display())))?;
    for (function, name) in wanted {
        let symbol = symbol(&name, function, CpuLevel::Sse).0;
        if library.dynamic_symbols().any(|it| it.name() == Ok(&symbol)) {
            function.set_name(&format!("{PREFIX}{name}"));
            mark_pure(function);
            remarks::record(None, || Remark::Math { name, source: MathSource::Libmvec });
        }
    }
    Ok(())
}

pub fn is_bound(function: Function) -> bool {
    function.name().starts_with(PREFIX)
}

fn mark_pure(function: Function) {
    function.attributes().set(&["nounwind", "willreturn", "nosync", "nofree"]);
    function.attributes().add(Place::Function, function.ty().context().attribute("memory", 0));
}

/// By x86's vector function ABI, with the number of lanes.
fn symbol(name: &str, scalar: Function, level: CpuLevel) -> (String, u32) {
    let (letter, bytes) = match level {
        CpuLevel::Sse => ('b', 16),
        CpuLevel::Avx2 => ('d', 32),
        _ => ('e', 64),
    };
    let lanes = bytes / if scalar.signature().result().kind() == TypeKind::Float { 4 } else { 8 };
    (format!("{SYMBOLS}{letter}N{lanes}{}_{name}", "v".repeat(scalar.params().len())), lanes)
}

/// Calls the bound function `scalar` on vectors of any length, a register at a time.
pub fn call(module: &Module, builder: &Builder, scalar: Function, args: &[Value], level: CpuLevel) -> Value {
    let (symbol, lanes) = symbol(&scalar.name()[PREFIX.len()..], scalar, level);
    let register = scalar.signature().result().vector(lanes);
    let wide = module.declare(&symbol, register.function(&vec![register; args.len()]));
    mark_pure(wide);
    registers::map(builder, args, lanes, |args| *builder.call(wide, args))
}

/// Defines the calls that stayed single, so that a result does not depend on the lanes.
pub fn define_singles(module: &Module, level: CpuLevel) {
    for function in module.functions().into_iter().filter(|&function| is_bound(function)) {
        let builder = Builder::at_end(function.add_block(""));
        let args: Vec<_> = function.params().into_iter().map(|param| builder.splat(param, 1)).collect();
        let result = call(module, &builder, function, &args, level);
        builder.ret(Some(builder.extract_element(result, module.context().int(32).zero())));
        function.set_linkage(Linkage::LLVMInternalLinkage);
    }
}

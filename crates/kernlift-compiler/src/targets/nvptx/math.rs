//! `--math vendor`, which is libdevice, and `--math approx`. What they lack stays with the software.

use std::env;
use std::path::PathBuf;

use kernlift_llvm::{Function, Linkage, Module, Place};

use crate::explain::MathSource;
use crate::remarks::{self, Remark};
use crate::{Error, MathMode, MathModes, Result, support};

const APPROX_PREFIX: &str = "approx.";
const VENDOR_PREFIX: &str = "__nv_";
const LIBDEVICE: &str = "nvvm/libdevice/libdevice.10.bc";

pub fn bind(module: &Module, modes: &MathModes) -> Result<()> {
    let wanted = |mode| -> Vec<(Function, String)> {
        let declared =
            module.functions().into_iter().filter(|function| function.is_declaration() && function.is_used());
        let named =
            declared.filter_map(|function| Some((function, function.name().strip_prefix(support::PREFIX)?.to_owned())));
        named
            .filter(|(_, name)| support::defines(&format!("{}{name}", support::PREFIX)) && modes.of(name) == mode)
            .collect()
    };
    let approx = wanted(MathMode::Approx);
    if !approx.is_empty() {
        let library = Module::parse(module.session(), "approx.ll", include_bytes!("approx.ll"))?;
        take_from(module, library, APPROX_PREFIX, &approx)?;
    }
    let vendor = wanted(MathMode::Vendor);
    if !vendor.is_empty() {
        let path = find_libdevice()?;
        let unreadable =
            |cause: &dyn std::fmt::Display| Error::Input(format!("cannot read {}: {cause}", path.display()));
        let bitcode = std::fs::read(&path).map_err(|error| unreadable(&error))?;
        let library =
            Module::parse_lazily(module.session(), "libdevice", &bitcode).map_err(|error| unreadable(&error))?;
        take_from(module, library, VENDOR_PREFIX, &vendor)?;
    }
    Ok(())
}

fn take_from(module: &Module, library: Module, prefix: &str, wanted: &[(Function, String)]) -> Result<()> {
    library.set_target(&module.triple(), &module.layout_text());
    let mut defined = Vec::new();
    for function in library.definitions() {
        function.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
        function.attributes().remove_string(Place::Function, "target-features");
        defined.push(function.name());
    }
    for (function, name) in wanted {
        let symbol = format!("{prefix}{name}");
        if library.function(&symbol).is_some_and(|theirs| theirs.signature() == function.signature()) {
            let source =
                if prefix == VENDOR_PREFIX { MathSource::Libdevice } else { MathSource::ApproximateInstruction };
            remarks::record(None, || Remark::Math { name: name.clone(), source });
            function.set_name(&symbol);
        }
    }
    module.link(library)?;
    for function in defined.iter().filter_map(|name| module.function(name)) {
        function.set_linkage(Linkage::LLVMInternalLinkage);
    }
    Ok(())
}

fn find_libdevice() -> Result<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let programs = env::split_paths(&path).flat_map(|folder| ["nvcc", "ptxas"].map(|name| folder.join(name)));
    let beside = programs.filter_map(|program| Some(program.canonicalize().ok()?.parent()?.parent()?.to_owned()));
    let toolkits = env::var_os("CUDA_HOME").map(PathBuf::from).into_iter().chain(beside);
    toolkits.map(|toolkit| toolkit.join(LIBDEVICE)).find(|library| library.is_file()).ok_or_else(|| {
        Error::Input(format!(
            "`--math vendor` needs NVIDIA's libdevice, and none was found\n  = help: set CUDA_HOME to the folder that \
             holds {LIBDEVICE}, or put its nvcc or ptxas on PATH"
        ))
    })
}

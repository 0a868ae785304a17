//! PTX, for NVIDIA's GPUs.

mod address_spaces;
mod builtins;
mod busy_callees;
mod copies;
mod crowded_bases;
mod inline_ptx;
mod interleaving;
mod math;
mod odd_params;

use std::borrow::Cow;

use kernlift_llvm::{FileKind, Module, TargetMachine};

use super::gpu::{self, entries, item_loop, padding};
use super::{Launch, Platform};
use crate::{Error, Options, Result};
pub use math::find_libdevice;

/// Each compute capability, with the oldest PTX version that knows it, since a driver refuses PTX newer than
/// itself. None is below 7.3, which brought `alloca`.
const VERSIONS: [(u32, u32); 12] = [
    (75, 73),
    (80, 73),
    (86, 73),
    (87, 74),
    (88, 90),
    (89, 78),
    (90, 78),
    (100, 86),
    (103, 88),
    (110, 90),
    (120, 87),
    (121, 88),
];

/// A block may declare this much. More must be dynamic.
const MAX_SHARED_BYTES: u32 = 48 * 1024;

pub fn capabilities() -> impl Iterator<Item = u32> {
    VERSIONS.into_iter().map(|(capability, _)| capability)
}

pub struct Nvptx {
    capability: u32,
    version: u32,
}

impl Nvptx {
    /// PTX runs on later GPUs too, so one that LLVM does not know gets that of the last one before it.
    pub fn new(wanted: u32) -> Result<Self> {
        let known = VERSIONS.into_iter().rfind(|&(capability, _)| capability <= wanted);
        let (capability, version) =
            known.ok_or_else(|| Error::Input(format!("sm_{wanted} is too old; sm_75 is the oldest")))?;
        Ok(Self { capability, version })
    }
}

impl Platform for Nvptx {
    fn machine(&self) -> Result<TargetMachine> {
        Ok(TargetMachine::new(
            "nvptx64-nvidia-cuda",
            &format!("sm_{}", self.capability),
            &format!("+ptx{}", self.version),
        )?)
    }

    fn bind_math(&self, module: &Module, options: &Options) -> Result<()> {
        math::bind(module, &options.math)
    }

    fn lower(&self, module: &Module, entries: &mut [Launch]) -> Result<()> {
        if let Some(launch) = entries.iter().find(|launch| launch.needs.shared_bytes > MAX_SHARED_BYTES) {
            return Err(Error::Refused(format!(
                "error: `{}` cannot run on an NVIDIA GPU: it declares {} bytes of shared memory, over the limit of \
                 {MAX_SHARED_BYTES}\n  = help: use dynamic shared memory, whose size the launch gives\n",
                launch.entry.name, launch.needs.shared_bytes
            )));
        }
        inline_ptx::run(module)?;
        entries::add(module, entries, 0);
        builtins::lower(module);
        Ok(())
    }

    fn optimise(
        &self,
        module: &mut Module,
        machine: &TargetMachine,
        entries: &mut [Launch],
        _: &Options,
    ) -> Result<()> {
        gpu::optimise(module, machine)?;
        interleaving::run(module, entries);
        item_loop::add_all(module, entries, item_loop::Entrances::Two);
        builtins::replace_calls(module);
        odd_params::run(module)?;
        address_spaces::run(module);
        module.run_passes("globaldce,function(infer-address-spaces,early-cse,dce)", Some(machine))?;
        copies::run(module);
        padding::run(module);
        crowded_bases::run(module);
        super::indices::shield(module);
        *module = with_line_directives_only(module)?;
        Ok(())
    }

    fn emit(&self, module: Module, machine: &TargetMachine) -> Result<Vec<u8>> {
        busy_callees::run(&module);
        let ptx = String::from_utf8_lossy(&machine.emit(module, FileKind::Assembly)?).into_owned();
        match ptx.lines().find(|line| line.starts_with(".extern") && !line.contains(".shared")) {
            Some(line) => Err(Error::Internal(format!("the PTX does not stand alone: {line}"))),
            None => Ok(ptx.split_inclusive('\n').map(with_quotes_in_octal).collect::<String>().into_bytes()),
        }
    }
}

/// ptxas ends a file's name at a quote, even at one that is escaped.
fn with_quotes_in_octal(line: &str) -> Cow<'_, str> {
    if line.starts_with("\t.file") {
        line.replace(r"\\", r"\134").replace(r#"\""#, r"\042").into()
    } else {
        line.into()
    }
}

/// Any other kind of debug info marks the PTX as `debug`, which ptxas will not optimise. The C API cannot change a
/// unit's kind, so this goes through text.
fn with_line_directives_only(module: &Module) -> Result<Module> {
    let mut text = String::new();
    for line in module.to_string().split_inclusive('\n') {
        match line.rsplit_once("emissionKind: ").filter(|_| line.starts_with('!') && line.contains("!DICompileUnit(")) {
            Some((before, after)) => {
                text.extend([
                    before,
                    "emissionKind: DebugDirectivesOnly",
                    after.trim_start_matches(char::is_alphabetic),
                ]);
            }
            None => text += line,
        }
    }
    Ok(Module::parse(module.session(), "kernlift", text.as_bytes())?)
}

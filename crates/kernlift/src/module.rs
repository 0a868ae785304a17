//! Code that is loaded onto a device.

use std::fmt;
use std::sync::Arc;

use kernlift_bundle::{Bundle, Entry, LaunchNeeds, Manifest, Target};

use crate::console::Printer;
use crate::instance::Instance;
use crate::{Device, Error, Kernel, Result};

/// A bundle's entries, ready to run on one device. Clones are cheap and share the code's global variables.
#[derive(Clone)]
pub struct Module(pub(crate) Arc<Loaded>);

pub(crate) struct Loaded {
    pub instance: Instance,
    pub device: Device,
    pub target: Target,
    pub manifest: Manifest,
    pub needs: Vec<LaunchNeeds>,
}

impl Device {
    /// Loads the bundle's best code for this device: that of the highest target which it runs.
    ///
    /// # Safety
    /// CPU code becomes part of this process, so the bundle must be as kernlift's compiler made it.
    pub unsafe fn load(&self, bundle: &Bundle) -> Result<Module> {
        let runnable = bundle.code.iter().filter(|code| self.driver.runs(code.target));
        let code = runnable.max_by_key(|code| code.target).ok_or_else(|| self.no_code_in(bundle))?;
        if code.needs.len() != bundle.manifest.entries.len() {
            return Err(Error::Load(format!("the code for {} does not match the bundle's entries", code.target)));
        }
        Ok(Module(Arc::new(Loaded {
            // SAFETY: the caller vouches for the code.
            instance: unsafe { Instance::load(self, &code.bytes, bundle.manifest.heap_bytes) }?,
            device: self.clone(),
            target: code.target,
            manifest: bundle.manifest.clone(),
            needs: code.needs.clone(),
        })))
    }

    /// Loads PTX from kernlift or from any other compiler.
    pub fn load_ptx(&self, ptx: impl AsRef<[u8]>) -> Result<Module> {
        // SAFETY: the bundle has no CPU code, and loading PTX runs none of it.
        unsafe { self.load(&Bundle::from_ptx(ptx.as_ref())?) }
    }

    fn no_code_in(&self, bundle: &Bundle) -> Error {
        let info = self.info();
        let targets = listed(bundle.code.iter().map(|code| code.target.to_string()));
        let has_ptx = bundle.code.iter().any(|code| matches!(code.target, Target::Nvidia(_)));
        let has_cpu = bundle.code.iter().any(|code| matches!(code.target, Target::Cpu(_)));
        let (wanted, other) = match info.target {
            Target::Cpu(_) => ("cpu".into(), if has_ptx { ", or use the device ptx-sim or cuda" } else { "" }),
            Target::OpenCl => ("opencl".into(), ""),
            target => (target.to_string(), if has_ptx || !has_cpu { "" } else { ", or use the device cpu" }),
        };
        Error::Load(format!("{} cannot run code built for {targets}; build with `--target {wanted}`{other}", info.name))
    }
}

impl Module {
    /// All that can be launched.
    pub fn entries(&self) -> &[Entry] {
        &self.0.manifest.entries
    }

    /// The target of the code that was chosen.
    pub fn target(&self) -> Target {
        self.0.target
    }

    /// Finds an entry by its path in the source, by its symbol, or by the end of its path.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let tail = format!("::{name}");
        let rules: [&dyn Fn(&Entry) -> bool; 3] =
            [&|entry| entry.name == name, &|entry| entry.symbol == name, &|entry| entry.name.ends_with(&tail)];
        let entries = self.entries();
        for rule in rules {
            match (0..entries.len()).filter(|&index| rule(&entries[index])).collect::<Vec<_>>()[..] {
                [] => {}
                [index] => return Ok(Kernel { module: self.clone(), index, printer: Printer::default() }),
                ref several => {
                    let symbols = listed(several.iter().map(|&index| format!("`{}`", entries[index].symbol)));
                    return Err(Error::NoSuchEntry(format!(
                        "several entries are named `{name}`; use one of {symbols}"
                    )));
                }
            }
        }
        let names = listed(entries.iter().map(|entry| format!("`{}`", entry.name)));
        Err(Error::NoSuchEntry(format!("no entry is named `{name}`; the code has {names}")))
    }
}

fn listed(names: impl Iterator<Item = String>) -> String {
    names.reduce(|list, name| list + ", " + &name).unwrap_or_else(|| "none".into())
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("device", &self.0.device).field("target", &self.target()).finish_non_exhaustive()
    }
}

//! The code that `cargo kernlift` added to this program, if it was built that way.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};
use std::{ptr, slice};

use kernlift_bundle::closures::{self, Embedded, Table};

use crate::drivers::{cpu, cuda, hip, opencl, ordinal, ptx_sim};
use crate::{Bundle, Device, Error, Result, Target};

/// Makes the section exist, and with it the two symbols, in a program that plain cargo built.
#[used]
#[unsafe(link_section = "kernlift_closures")]
static EMPTY: u8 = 0;

unsafe extern "C" {
    static __start_kernlift_closures: u8;
    static __stop_kernlift_closures: u8;
}

pub struct Program {
    pub table: Table,
    /// Each launch's index, by its key.
    launches: HashMap<u64, usize>,
    /// Each function's number, by its address.
    functions: HashMap<usize, u64>,
    bundles: Vec<(&'static [u8], OnceLock<Result<Bundle>>)>,
}

pub fn program() -> Result<Option<&'static Program>> {
    static PROGRAM: LazyLock<Result<Option<Program>>> = LazyLock::new(Program::read);
    PROGRAM.as_ref().map(Option::as_ref).map_err(Error::clone)
}

pub fn not_built_for(device: &str) -> Error {
    Error::Unavailable(format!(
        "this program's closures cannot run on {device}, since plain cargo built it\n  = help: use `cargo kernlift` \
         in place of `cargo`, as in `cargo kernlift run --release`; the crate kernlift-cli installs it"
    ))
}

impl Program {
    fn read() -> Result<Option<Self>> {
        let (start, stop) = ((&raw const __start_kernlift_closures), (&raw const __stop_kernlift_closures));
        let start = ptr::with_exposed_provenance::<u8>(std::hint::black_box(start.expose_provenance()));
        // SAFETY: the linker puts these symbols around the section, which nothing writes.
        let section = unsafe { slice::from_raw_parts(start, stop.addr() - start.addr()) };
        let Some(first) = section.iter().position(|&byte| byte != EMPTY) else { return Ok(None) };
        let Embedded { table, functions, bundles } = Embedded::read(&section[first..])?;
        let address = |distance: i64| (start.addr() + first).wrapping_add_signed(distance as isize);
        Ok(Some(Self {
            launches: table.launches.iter().enumerate().map(|(index, launch)| (launch.key, index)).collect(),
            functions: functions.into_iter().map(|(distance, number)| (address(distance), number)).collect(),
            bundles: bundles.into_iter().map(|bytes| (bytes, OnceLock::new())).collect(),
            table,
        }))
    }

    pub fn launch(&self, key: u64) -> Result<&closures::Launch> {
        let missing = || Error::Load("`cargo kernlift` did not find this closure when it linked the program".into());
        self.launches.get(&key).map(|&index| &self.table.launches[index]).ok_or_else(missing)
    }

    pub fn function_at(&self, address: usize) -> Option<u64> {
        self.functions.get(&address).copied()
    }

    pub fn bundle(&self, index: usize) -> Result<&Bundle> {
        let (bytes, bundle) = &self.bundles[index];
        bundle.get_or_init(|| Ok(Bundle::from_bytes(bytes)?)).as_ref().map_err(Error::clone)
    }

    fn has_code_for(&self, gpu: Target) -> bool {
        let runs = |target: Target| target.runs_on(gpu);
        !self.bundles.is_empty() && self.bundle(0).is_ok_and(|bundle| bundle.code.iter().any(|code| runs(code.target)))
    }
}

impl Device {
    /// The device for this program's closures: the one that `KERNLIFT_DEVICE` names, else the first GPU that
    /// `cargo kernlift` compiled them for, else `cpu`.
    ///
    /// In a program that plain cargo built, only `cpu` runs closures, so naming another device is an error.
    #[expect(clippy::should_implement_trait, reason = "opening a device can fail")]
    pub fn default() -> Result<Self> {
        match (Self::named_in_environment(), program()?) {
            (Some(name), None)
                if name == ptx_sim::NAME
                    || [cuda::NAME, hip::NAME, opencl::NAME].iter().any(|kind| ordinal(&name, kind).is_some()) =>
            {
                Err(not_built_for(&name))
            }
            (Some(name), _) => Self::open(&name),
            (None, None) => Self::open(cpu::NAME),
            (None, Some(program)) => {
                let gpu = crate::device::own_gpu(|gpu| program.has_code_for(gpu.target));
                Self::open(gpu.as_ref().map_or(cpu::NAME, |gpu| &gpu.name))
            }
        }
    }
}

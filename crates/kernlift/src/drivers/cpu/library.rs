//! Loads a shared object from memory.

use std::error::Error as StdError;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::atomic::{AtomicU64, Ordering};

use kernlift_bundle::abi::{CPU_ENTRY_SUFFIX, CpuEntry};
use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};

use crate::{Error, Result};

pub struct Library(unix::Library);

impl Library {
    /// # Safety
    /// `elf` is sound to load, and its entries are [`CpuEntry`] functions.
    pub unsafe fn load(elf: &[u8]) -> Result<Self> {
        let open = || -> std::result::Result<_, Box<dyn StdError>> {
            let mut file = memory_file()?;
            file.write_all(elf)?;
            // SAFETY: the caller vouches for the code.
            Ok(unsafe { unix::Library::open(Some(unique_path(&file)), RTLD_NOW | RTLD_LOCAL) }?)
        };
        open().map(Self).map_err(|error| Error::Load(format!("cpu cannot load the code: {error}")))
    }

    pub fn address_of(&self, symbol: &str) -> Option<u64> {
        // SAFETY: only the symbol's address is taken.
        let symbol = unsafe { self.0.get::<*mut u8>(format!("{symbol}\0").as_bytes()) };
        symbol.ok().map(|symbol| symbol.into_raw().expose_provenance() as u64)
    }

    /// The result may be called only while `self` lives.
    pub fn entry(&self, symbol: &str) -> Result<CpuEntry> {
        // SAFETY: `load`'s caller promised the type.
        let entry = unsafe { self.0.get::<CpuEntry>(format!("{symbol}{CPU_ENTRY_SUFFIX}\0").as_bytes()) };
        entry.map(|entry| *entry).map_err(|error| Error::Load(format!("the CPU code lacks `{symbol}`: {error}")))
    }
}

fn memory_file() -> io::Result<File> {
    // SAFETY: the name is a C string.
    match unsafe { libc::memfd_create(c"kernlift".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, so nothing else owns it.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
    }
}

/// `dlopen` returns the library that it already knows by a path, and descriptors get reused. So each load spells
/// the path in its own way: a serial number's bits become `./` and `/`, which both lead nowhere else.
fn unique_path(file: &File) -> String {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    let detour = format!("{:b}", SERIAL.fetch_add(1, Ordering::Relaxed)).replace('0', "/").replace('1', "./");
    format!("/proc/self/fd/{detour}{}", file.as_raw_fd())
}

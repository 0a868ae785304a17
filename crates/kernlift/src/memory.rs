//! An allocation on a device, which buffers and queued launches share.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::{fmt, ptr, slice};

use crate::drivers::{Driver, lock};
use crate::host_bytes::HostBytes;
use crate::queue::{Failure, Queue};
use crate::spares::{Allocation, Spares};
use crate::{Device, Result};

/// Of every allocation.
pub const ALIGN: usize = 256;

pub struct Memory {
    pub driver: Arc<dyn Driver>,
    /// Only launches on this queue may still be waiting to use it.
    pub queue: Arc<Queue>,
    pub address: u64,
    pub bytes: usize,
    /// With where it goes next, unless it is another library's.
    owned: Option<(Allocation, Weak<Spares>)>,
    /// Of the launch that should have written it.
    failure: Mutex<Option<Arc<Failure>>>,
    has_failed: AtomicBool,
    /// Whether code that kernlift does not follow may write it.
    is_exposed: AtomicBool,
    /// What the host reads, where it cannot read the device's memory.
    mirror: Mutex<Option<HostBytes>>,
}

impl Memory {
    pub fn allocate(device: &Device, bytes: usize) -> Result<Self> {
        // Drivers refuse an empty allocation, and a kernel's slice must not be null.
        let (spares, size) = (&device.launcher.spares, bytes.max(1));
        let allocation = spares.take(size).map_or_else(|| Allocation::new(&device.driver, size), Ok).or_else(|_| {
            // Queued launches may hold memory that nothing else does.
            device.queue().drain();
            spares.free_all();
            Allocation::new(&device.driver, size)
        })?;
        Ok(Self::new(device, allocation.address, bytes, Some((allocation, Arc::downgrade(spares)))))
    }

    /// Memory that another library owns.
    pub fn at(device: &Device, address: u64, bytes: usize) -> Self {
        Self::new(device, address, bytes, None)
    }

    fn new(device: &Device, address: u64, bytes: usize, owned: Option<(Allocation, Weak<Spares>)>) -> Self {
        let (driver, queue) = (Arc::clone(&device.driver), Arc::clone(device.queue()));
        let (failure, has_failed, mirror) = Default::default();
        Self { driver, queue, address, bytes, is_exposed: owned.is_none().into(), owned, failure, has_failed, mirror }
    }

    pub fn is_owned(&self) -> bool {
        self.owned.is_some()
    }

    pub fn is_on(&self, driver: &dyn Driver) -> bool {
        self.driver.address_space() == driver.address_space()
    }

    pub fn failure(&self) -> Option<Arc<Failure>> {
        self.has_failed.load(Ordering::Acquire).then(|| lock(&self.failure).clone())?
    }

    pub fn set_failure(&self, failure: Option<Arc<Failure>>) {
        let mut held = lock(&self.failure);
        self.has_failed.store(failure.is_some(), Ordering::Release);
        *held = failure;
    }

    /// Waits for queued launches, and fails if one of them left the contents unknown.
    pub fn settle(&self) -> Result<()> {
        self.queue.drain();
        self.failure().map_or(Ok(()), |failure| Err(failure.report()))
    }

    /// The compiler must see the call, to refuse it in a closure.
    #[inline(never)]
    pub fn expose(&self) {
        self.is_exposed.store(true, Ordering::Relaxed);
    }

    /// # Safety
    /// No result of [`Self::on_host`] is in use.
    pub unsafe fn forget_mirror(&self) {
        *lock(&self.mirror) = None;
    }

    /// # Safety
    /// `to` has room for all of it, and nothing writes it meanwhile.
    pub unsafe fn read(&self, to: *mut u8) -> Result<()> {
        self.settle()?;
        if self.bytes == 0 {
            return Ok(());
        }
        // SAFETY: the caller vouches for both sides.
        unsafe { self.driver.read(self.address, slice::from_raw_parts_mut(black_box(to), self.bytes)) }
    }

    /// Where the host can read the contents. It must have settled.
    pub fn on_host(&self) -> Result<*const u8> {
        if self.driver.is_host_memory() {
            return Ok(ptr::with_exposed_provenance(self.address as usize));
        }
        let mut mirror = lock(&self.mirror);
        if let Some(mirror) = mirror.as_ref().filter(|_| !self.is_exposed.load(Ordering::Relaxed)) {
            return Ok(mirror.as_slice().as_ptr());
        }
        let mut fresh = HostBytes::new(self.bytes);
        // SAFETY: it has the same size, and whoever writes the memory borrows it exclusively.
        unsafe { self.read(fresh.as_mut_ptr()) }?;
        Ok(match &mut *mirror {
            Some(mirror) => {
                // If it is still borrowed then nothing may have changed, and it is left alone.
                if mirror.as_slice() != fresh.as_slice() {
                    mirror.write(0, fresh.as_slice());
                }
                mirror.as_slice().as_ptr()
            }
            none => none.insert(fresh).as_slice().as_ptr(),
        })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // Another library may still be using exposed memory, and only freeing it waits for that.
        if let Some((allocation, spares)) = self.owned.take().filter(|_| !*self.is_exposed.get_mut())
            && let Some(spares) = spares.upgrade()
        {
            spares.keep(allocation);
        }
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes at {:#x} on {}", self.bytes, self.address, self.driver.info().name)
    }
}

//! How the back ends order instructions. LLVM has one setting for the whole process, so threads that want different
//! ones take turns.

use std::ffi::CStr;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::library::set_option;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheduling {
    /// LLVM's default, which finishes one chain of operations before the next where registers are scarce.
    ForRegisters,
    /// Keeps independent chains interleaved, even if that spills.
    ForLatency,
}

static CURRENT: RwLock<Scheduling> = RwLock::new(Scheduling::ForRegisters);

impl Scheduling {
    /// It stays in force until the guard is dropped.
    pub(crate) fn hold(self) -> RwLockReadGuard<'static, Self> {
        if let Ok(current) = CURRENT.read()
            && *current == self
        {
            return current;
        }
        let mut current = CURRENT.write().unwrap_or_else(PoisonError::into_inner);
        set_option(self.option());
        *current = self;
        RwLockWriteGuard::downgrade(current)
    }

    fn option(self) -> &'static CStr {
        match self {
            Self::ForRegisters => c"-misched-regpressure=true",
            Self::ForLatency => c"-misched-regpressure=false",
        }
    }
}

//! Functions that the compiler replaces in a closure's device copy. It knows them by this module's path.
//!
//! The host's code and the device's come from the same bitcode, so this is the only way in which they differ.

/// True in the device's copy.
#[inline(never)]
pub fn is_device() -> bool {
    false
}

/// Keeps `work` out of the device's copy, which must not get here.
#[inline(never)]
pub fn host_only<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Whether this copy of the code is PTX.
#[inline(never)]
pub fn takes_ptx() -> bool {
    false
}

macro_rules! builtins {
    ($(fn $name:ident($($param:ty),*) $(-> $result:ty)?;)*) => {$(
        #[inline(never)]
        pub fn $name($(_: $param),*) $(-> $result)? {
            unreachable!("only a device has `{}`", stringify!($name))
        }
    )*};
}

// The compiler's `builtins.rs` describes each.
builtins! {
    fn thread_index_x() -> u32;
    fn thread_index_y() -> u32;
    fn thread_index_z() -> u32;
    fn block_index_x() -> u32;
    fn barrier();
    fn dynamic_shared() -> *mut u8;
    fn warp_shuffle(u32, u32, u32) -> u32;
    fn warp_ballot(u32, u32) -> u32;
}

//! What a device offers, as ordinary functions. Each also runs on the host.

use std::sync::atomic::{self, Ordering};

/// Orders the caller's earlier memory accesses before its later ones, as all threads of the device see them.
pub fn fence() {
    atomic::fence(Ordering::SeqCst);
}

/// Lets other threads run for about so many nanoseconds, as in a loop that waits. A device may return at once.
pub fn sleep(nanoseconds: u32) {
    // SAFETY: the instruction only pauses the thread.
    unsafe { crate::ptx!("nanosleep.u32 %0;" (nanoseconds) else { std::hint::spin_loop() }) }
}

/// Inline PTX, with the code to run wherever the target is not PTX. It needs an `unsafe` block.
///
/// The variables in parentheses are the operands, and the fallback's value, if it has one, is the result. As in
/// CUDA, `%0` is the result and the operands follow; with no result, `%0` is the first operand.
///
/// ```
/// let device = kernlift::Device::default()?;
/// let reversed = device.map(&[1u32, 6], |x| {
///     // SAFETY: the instruction only writes its result.
///     unsafe { kernlift::ptx!("brev.b32 %0, %1;" (x) else { x.reverse_bits() }) }
/// })?;
/// assert_eq!(reversed.to_vec()?, [0x8000_0000, 0x6000_0000]);
/// # Ok::<(), kernlift::Error>(())
/// ```
///
/// # Safety
/// The PTX is valid for the targets, and does nothing that Rust code in its place could not soundly do.
///
/// ```compile_fail,E0133
/// kernlift::ptx!("nanosleep.u32 0;" else {});
/// ```
#[macro_export]
macro_rules! ptx {
    ($code:literal $(($($operand:ident),* $(,)?))? else $fallback:block) => {
        if $crate::__takes_ptx() {
            // The compiler knows this function by its name, and puts the PTX in place of the call.
            #[inline(never)]
            #[allow(unused_variables, clippy::too_many_arguments)]
            unsafe fn kernlift_inline_ptx<R: $crate::PtxResult>(
                _: &'static str,
                $($($operand: impl $crate::PtxOperand),*)?
            ) -> R {
                ::core::unreachable!()
            }
            kernlift_inline_ptx($code, $($($operand),*)?)
        } else $fallback
    };
}

/// What [`ptx!`] can pass in a register: an integer of 16 to 64 bits, a float or a raw pointer.
pub trait PtxOperand: Sealed {}

/// What [`ptx!`] can give: a [`PtxOperand`], or `()`.
pub trait PtxResult: Sealed {}

pub trait Sealed {}

macro_rules! operands {
    ($($(<$pointee:ident>)? for $operand:ty),*) => {$(
        impl$(<$pointee>)? Sealed for $operand {}
        impl$(<$pointee>)? PtxOperand for $operand {}
    )*};
}
operands!(for u16, for u32, for u64, for usize, for i16, for i32, for i64, for isize, for f32, for f64);
operands!(<T> for *const T, <T> for *mut T);

impl Sealed for () {}
impl PtxResult for () {}
impl<T: PtxOperand> PtxResult for T {}

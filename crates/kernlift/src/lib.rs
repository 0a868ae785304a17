//! Launches ordinary Rust closures on GPUs and SIMD CPUs. It needs neither LLVM nor a vendor's SDK.
//!
//! ```
//! fn weight(x: f32, sigma: f32) -> f32 {
//!     (-x * x / (2.0 * sigma * sigma)).exp()
//! }
//!
//! let device = kernlift::Device::default()?;
//! let (input, sigma) = (device.upload(&[0.0, 1.0, 2.0])?, 1.5);
//! let out = device.map(&input, move |x| weight(x, sigma))?;
//! assert_eq!(out.to_vec()?[0], 1.0);
//! # Ok::<(), kernlift::Error>(())
//! ```
//!
//! `cargo kernlift run` compiles each launched closure, and all that it calls, for the devices. Under plain
//! `cargo run` the same program runs on host threads. Start at [`Device::map`], [`Device::for_each`] and [`Items`].
//! [`Device::reduce`] and [`Device::scan`] combine values, and [`Device::map_blocks`] has shared memory and warps.
//!
//! The crate also launches the bundles that `kernlift build` makes from Rust, C or C++:
//!
//! ```no_run
//! use kernlift::{Bundle, Device};
//!
//! // Made by `kernlift build scale.rs --map scale -o scale.klb`, from
//! // `fn scale(i: usize, input: &[f32], gain: f32, output: &mut [f32])`.
//! let bundle = Bundle::from_file("scale.klb")?;
//! let device = Device::open_default()?;
//! let input = device.upload(&[1.0f32, 2.0, 3.0])?;
//! let output = device.zeroed::<f32>(3)?;
//! // SAFETY: the bundle is our own, and each item writes only its own element.
//! unsafe {
//!     let scale = device.load(&bundle)?.kernel("scale")?;
//!     scale.launch_map(3, &[(&input).into(), 0.5.into(), (&output).into()])?;
//! }
//! assert_eq!(output.to_vec()?, [0.5, 1.0, 1.5]);
//! # Ok::<(), kernlift::Error>(())
//! ```
//!
//! A closure's launch is queued. Every other call returns once the device has done the work. Devices, buffers and
//! modules can be shared between threads.

#![warn(missing_docs)]

mod argument;
mod buffer;
mod closures;
mod console;
mod device;
mod drivers;
mod error;
mod grid;
mod heap;
mod host_bytes;
mod instance;
mod kernel;
mod memory;
mod module;
mod number;
mod queue;
mod spares;
mod structs;

pub use argument::Arg;
pub use buffer::{Buffer, Plain};
pub use bytemuck::Pod;
#[doc(hidden)]
pub use closures::on_device::takes_ptx as __takes_ptx;
pub use closures::{
    AtomicBuffer, AtomicElement, AtomicF32, AtomicF64, Atomics, Block, BlockMemory, BlockResult, ChunksMut, Items,
    NewShared, Private, PtxOperand, PtxResult, Shared, Thread, WARP_SIZE, fence, shared, sleep,
};
pub use console::Stream;
pub use device::{Device, DeviceInfo};
pub use error::{Error, Result};
pub use grid::Grid;
pub use kernel::Kernel;
pub use kernlift_bundle::{
    Bundle, CpuLevel, Element, Entry, EntryKind, Fault, Param, ParamKind, ReadError, Scalar, SourceLocation, Target,
    Wave,
};
pub use module::Module;
pub use structs::Struct;

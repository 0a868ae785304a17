//! Launches kernlift's kernels on GPUs and SIMD CPUs. It needs neither LLVM nor a vendor's SDK.
//!
//! ```no_run
//! use kernlift::{Bundle, Device};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! // Made by `kernlift build scale.rs --map scale -o scale.klb`, from
//! // `fn scale(i: usize, input: &[f32], gain: f32, output: &mut [f32])`.
//! let bundle = Bundle::from_bytes(&std::fs::read("scale.klb")?)?;
//! let device = Device::open_default()?;
//! let input = device.upload(&[1.0f32, 2.0, 3.0])?;
//! let output = device.zeroed::<f32>(3)?;
//! // SAFETY: the bundle is our own, and each item writes only its own element.
//! unsafe {
//!     let scale = device.load(&bundle)?.kernel("scale")?;
//!     scale.launch_map(3, &[(&input).into(), 0.5.into(), (&output).into()])?;
//! }
//! assert_eq!(output.to_vec()?, [0.5, 1.0, 1.5]);
//! # Ok(())
//! # }
//! ```
//!
//! Every call returns once the device has done the work. All types can be shared between threads.

#![warn(missing_docs)]

mod argument;
mod buffer;
mod console;
mod device;
mod drivers;
mod error;
mod heap;
mod instance;
mod kernel;
mod module;
mod number;

pub use argument::Arg;
pub use buffer::Buffer;
pub use bytemuck::Pod;
pub use console::Stream;
pub use device::{Device, DeviceInfo};
pub use error::{Error, Result};
pub use kernel::{Grid, Kernel};
pub use kernlift_bundle::{
    Bundle, CpuLevel, Element, Entry, EntryKind, Fault, Param, ParamKind, ReadError, Scalar, SourceLocation, Target,
};
pub use module::Module;

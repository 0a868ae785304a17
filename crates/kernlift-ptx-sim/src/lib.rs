//! Executes PTX on the CPU, strictly: what a GPU would get wrong in silence is an [`Error`] with a source line.
//!
//! The API is shaped like a driver's. A [`Device`] owns an address space, loads a [`Module`] from PTX text and
//! launches its entries.
//!
//! ```
//! use kernlift_ptx_sim::{Device, ErrorKind, Launch};
//!
//! let mut device = Device::new();
//! let module = device.load(
//!     ".version 8.0 .target sm_75 .address_size 64
//!      .entry count(.param .u64 out) {
//!          .reg .b64 %out;
//!          ld.param.u64 %out, [out];
//!          red.global.add.u32 [%out], 1;
//!      }",
//! )?;
//! let counter = device.allocate(4)?;
//! device.write(counter, &[0; 4])?;
//! let launch = Launch { grid: [3, 1, 1], block: [50, 1, 1], shared_bytes: 0 };
//! device.launch(&module, "count", launch, &counter.to_le_bytes())?;
//! let mut bytes = [0; 4];
//! device.read(counter, &mut bytes)?;
//! assert_eq!(u32::from_le_bytes(bytes), 150);
//!
//! let overrun = device.launch(&module, "count", launch, &(counter + 4).to_le_bytes());
//! assert_eq!(overrun.unwrap_err().kind(), ErrorKind::OutOfBounds);
//! # Ok::<(), kernlift_ptx_sim::Error>(())
//! ```

// Text passes through `syntax`, then `load` and `decode`, to become a `program`, which `run` executes on `memory`.
mod decode;
mod device;
mod error;
mod float;
mod lanes;
mod limits;
mod load;
mod memory;
mod module;
mod program;
mod run;
mod syntax;
mod types;

pub use device::{Device, Launch};
pub use error::{Error, ErrorKind, SourceLocation};
pub use module::{Entry, Global, Module, Parameter};
pub use types::Type;

//! Executes PTX on the CPU, strictly: what a GPU would get wrong in silence is an [`Error`] with a source line.
//!
//! The API is shaped like a driver's. A [`Device`] owns an address space, loads a [`Module`] from PTX text and
//! launches its entries.

mod device;
mod error;
mod global_memory;
mod module;

pub use device::{Device, Launch};
pub use error::{Error, ErrorKind, SourceLocation};
pub use module::{Entry, Global, Module, Parameter, Type};

//! Lifts ordinary functions to code for NVIDIA's and AMD's GPUs, for OpenCL and for SIMD CPUs.
//!
//! [`Program::lift`] reads the inputs and does everything that is the same for all targets. The program then
//! emits code for any number of them.

pub mod annotator;
mod builtins;
mod call_graph;
pub mod cargo_build;
mod check;
mod closures;
mod entries;
mod error;
pub mod explain;
mod frame;
mod input;
mod link;
mod loops;
mod names;
mod options;
mod passes;
mod pipeline;
mod printing;
mod program;
pub mod progress;
mod references;
mod remarks;
mod stubs;
mod support;
mod targets;
pub mod tools;

pub use error::{Error, Result};
pub use options::{ByteSize, EntryRequest, FastMath, MathMode, MathModes, Options, Sources, TargetRequest};
pub use program::Program;

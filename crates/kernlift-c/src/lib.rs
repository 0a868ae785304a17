//! The functions of `include/kernlift_host.h`, which documents them.
//!
//! Each is unsafe as C is: a pointer must be null, or lead to what the header says.
#![allow(clippy::missing_safety_doc)]

mod buffers;
mod handles;
mod launches;
mod pointers;
mod status;

//! `cargo kernlift`, on packages outside the checkout. All share one build of the runtime.
//!
//! The ignored tests need further builds of it. `cargo xtask closures` runs them.

mod building;
mod cache;
mod examples;
mod opencl;
mod package;
mod refusals;
mod variants;

const DEVICES: [&str; 2] = ["cpu", "ptx-sim"];

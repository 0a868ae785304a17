//! Launching closures. `docs/closures.md` is the manual, and `docs/architecture.md` tells how the compiler finds them.

mod atomics;
mod block;
mod builtins;
mod compiled;
mod embedded;
mod fold;
pub mod host;
mod items;
mod launch;
mod map;
pub mod on_device;
mod snapshot;

pub use atomics::{AtomicBuffer, AtomicElement, AtomicF32, AtomicF64};
pub use block::{Atomics, Block, BlockMemory, BlockResult, NewShared, Private, Shared, Thread, WARP_SIZE, shared};
pub use builtins::{PtxOperand, PtxResult, fence, sleep};
pub use compiled::Launcher;
pub use items::{ChunksMut, Items};

//! Stands in for `libcuda.so.1` in tests, and executes on `kernlift-ptx-sim`.
//!
//! It takes no liberty that `cuda.h` does not grant. Queued work runs only when it is waited for, a handle is good
//! only in its own context, new memory holds junk, and a crash ruins the context.
//!
//! | Variable | What it pretends | Default |
//! |---|---|---|
//! | `KERNLIFT_STAND_IN_VERSION` | the driver's version | `13000` |
//! | `KERNLIFT_STAND_IN_GPUS` | each GPU's compute capability, such as `75,90`; may be empty | `90` |
//! | `KERNLIFT_STAND_IN_MEMORY` | each GPU's bytes of memory | 8 GiB |
//! | `KERNLIFT_STAND_IN_BLOCK_THREADS` | the most threads that any kernel has registers for | `1024` |

mod context;
mod driver;
mod exports;
mod modules;
mod status;
mod streams;

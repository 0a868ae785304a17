//! The crates that the cases beside this file use.

pub use aes;
pub use common::*;
pub use glam;
pub use ryu;
pub use sha2;
pub use smallvec;

//! The crates that the cases beside this file use.

pub use ahash;
pub use base64;
pub use bitvec;
pub use blake3;
pub use cgmath;
pub use chacha20;
pub use chrono;
pub use common::*;
pub use crc32fast;
pub use fixed;
pub use indexmap;
pub use k256;
pub use memchr;
pub use miniz_oxide;
pub use noise;
pub use nom;
pub use num_bigint;
pub use petgraph;
pub use rust_decimal;
pub use sha3;
pub use wide;

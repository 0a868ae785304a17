//! The crates that the cases beside this file use.

pub use common::*;
pub use curve25519_dalek;
pub use half;
pub use hashbrown;
pub use itertools;
pub use libm;
pub use nalgebra;
pub use num_complex;
pub use rand;
pub use rand_chacha;
pub use rand_distr;
pub use regex_lite;
pub use serde;
pub use serde_json;
pub use statrs;

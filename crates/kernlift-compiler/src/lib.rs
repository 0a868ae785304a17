//! Lifts ordinary Rust, C and C++ functions to PTX and to SIMD CPU code.

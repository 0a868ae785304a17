//! One test program, so that each `.cu` file is compiled once.

mod gpu;
mod kernels;
mod llvm;

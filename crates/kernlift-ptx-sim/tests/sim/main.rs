//! One test program, so that each `.cu` file is compiled once.

mod checks;
mod device;
mod gpu;
mod instructions;
mod kernels;
mod limits;
mod llvm;
mod mutations;
mod real_gpu;
mod rounding;

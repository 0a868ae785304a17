//! A small safe layer over LLVM's C API, loaded at run time.

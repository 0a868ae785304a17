//! Binds `malloc`, `new` and Rust's allocator to the device heap. Runs before `faults`, which words running out.

use kernlift_llvm::{Builder, Module};

use super::library_call::{replace, signature};
use super::runtime;
use crate::Result;

const IR: &str = include_str!("heap.ll");

/// Each function of `heap.ll` with its signature, and the symbols that it stands for. Those may have further
/// parameters, such as a sized `delete`'s size or `std::nothrow`.
const C_AND_CPP: [(&str, &str, &str); 8] = [
    ("malloc", "pl", "malloc _Znwm _Znam _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t"),
    (
        "allocate",
        "pll",
        "_ZnwmSt11align_val_t _ZnamSt11align_val_t _ZnwmSt11align_val_tRKSt9nothrow_t _ZnamSt11align_val_tRKSt9nothrow_t",
    ),
    ("calloc", "pll", "calloc"),
    ("realloc", "ppl", "realloc"),
    ("reallocarray", "ppll", "reallocarray"),
    ("memalign", "pll", "aligned_alloc memalign"),
    ("posix_memalign", "ipll", "posix_memalign"),
    (
        "free",
        "vp",
        "free free_sized free_aligned_sized _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvSt11align_val_t _ZdaPvSt11align_val_t \
         _ZdlPvmSt11align_val_t _ZdaPvmSt11align_val_t _ZdlPvRKSt9nothrow_t _ZdaPvRKSt9nothrow_t \
         _ZdlPvSt11align_val_tRKSt9nothrow_t _ZdaPvSt11align_val_tRKSt9nothrow_t",
    ),
];

const RUST: [(&str, &str, &str); 5] = [
    ("allocate", "pll", "__rustc::__rust_alloc"),
    ("zeroed", "pll", "__rustc::__rust_alloc_zeroed"),
    ("resize", "pplll", "__rustc::__rust_realloc"),
    ("free", "vp", "__rustc::__rust_dealloc"),
    ("nothing", "v", "__rustc::__rust_no_alloc_shim_is_unstable_v2"),
];

/// A `#[global_allocator]` defines these, and is the host's concern.
pub fn is_cut(symbol: &str) -> bool {
    RUST.iter().any(|(_, _, path)| runtime::is_named(symbol, path))
}

pub fn run(module: &Module) -> Result<()> {
    let mut is_used = false;
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let symbol = function.name();
        let is_listed = |paths: &str| paths.split(' ').any(|path| runtime::is_named(&symbol, path));
        let Some((name, letters, _)) = C_AND_CPP.into_iter().chain(RUST).find(|row| is_listed(row.2)) else { continue };
        let (declared, needed) = (function.signature(), signature(letters, module.context().float()));
        if declared.result() == needed.result() && declared.params().starts_with(&needed.params()) {
            let ours = module.declare(&format!("kernlift.heap.{name}"), needed);
            replace(module, function, declared, |builder: &Builder, args| {
                *builder.call(ours, &args[..needed.params().len()])
            });
            is_used = true;
        }
    }
    if is_used { runtime::link(module, IR) } else { Ok(()) }
}

//! Gives hash tables fixed seeds in place of those from the system's randomness, its clock and addresses. An item's
//! tables then have the same order on every device and in every launch. No other use of randomness is touched.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Function, Inst, Linkage, Module, Place, Value};

use super::constants::add_constant;
use super::ir::{end_block_at, transfer};
use super::runtime::is_named;
use crate::call_graph::instructions;
use crate::names;

/// These return nothing but random bits. rustc does not inline them, for their size or since a vtable leads to them.
const SEEDERS: [&str; 3] = [
    "std::sys::random::*::hashmap_random_keys",
    "foldhash::seed::global::generate_global_seed",
    "ahash::random_state::DefaultRandomSource::gen_hasher_seed",
];

/// foldhash mixes an address with a counter, in code that may be inlined.
const FOLDHASH_MIXER: &str = "foldhash::seed::gen_per_hasher_seed";
const FOLDHASH_COUNTER: &str = "foldhash::seed::gen_per_hasher_seed::PER_HASHER_NONDETERMINISM";

/// ahash keeps a pointer to its seeds, and runs a closure while that is null.
const AHASH_SEEDS: &str = "ahash::random_state::get_fixed_seeds::SEEDS";
const AHASH_FILLER: &str = "ahash::random_state::get_fixed_seeds::{";

/// More than any of them takes.
const SEED_WORDS: u64 = 16;

/// Whether the linker must leave out this definition.
pub fn is_cut(symbol: &str) -> bool {
    SEEDERS.iter().any(|path| is_named(symbol, path))
}

pub fn run(module: &Module) {
    for function in module.functions().into_iter().filter(|it| it.is_declaration() && is_cut(&it.name())) {
        return_seeds(module, function);
    }
    let variable = |path| module.variables().into_iter().filter(move |variable| is_named(&variable.name(), path));
    for counter in variable(FOLDHASH_COUNTER).filter(|counter| !counter.is_declaration()) {
        counter.set_thread_local(true);
    }
    for pointer in variable(AHASH_SEEDS).filter(|it| it.initializer().is_some_and(Value::is_zero)) {
        let filled = module.add_variable("kernlift.ahash_seeds", pointer.ty(), 0);
        filled.set_initializer(seeds(module));
        filled.set_linkage(Linkage::LLVMInternalLinkage);
        pointer.replace_uses_with(*filled);
    }
    if !module.globals().iter().any(|global| ["foldhash", "ahash"].iter().any(|name| global.name().contains(name))) {
        return;
    }
    // Splitting a block replaces phis, so none may be among these.
    let mut suspects = instructions(module);
    suspects.retain(|inst| inst.is(LLVMPtrToInt) || inst.is_call());
    for inst in suspects {
        if inst.is(LLVMPtrToInt) && is_named(&source_functions(inst)[0], FOLDHASH_MIXER) {
            inst.replace_with(inst.ty().const_int(seed_word(0) as i64));
        } else if inst.is_call() && source_functions(inst).iter().any(|symbol| fills_ahash_seeds(symbol)) {
            end_block_at(inst);
        }
    }
}

/// The symbol of the function that `inst` was written in, then of those that it was inlined into.
fn source_functions(inst: Inst) -> Vec<String> {
    let places = std::iter::successors(inst.location(), |inner| inner.inlined_at());
    places.filter_map(|place| place.scope().linkage_name()).chain([inst.function().name()]).collect()
}

fn fills_ahash_seeds(symbol: &str) -> bool {
    symbol.contains("get_fixed_seeds") && names::demangled(symbol).starts_with(AHASH_FILLER)
}

/// Odd, and with the high bits set that foldhash wants.
fn seed_word(at: u64) -> u64 {
    (at + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23).wrapping_mul(0xbf58_476d_1ce4_e5b9)
        | 1 << 63
        | 1 << 31
        | 1
}

fn seeds(module: &Module) -> Value {
    let bytes: Vec<_> = (0..SEED_WORDS).flat_map(|at| seed_word(at).to_le_bytes()).collect();
    let table = add_constant(module, "kernlift.hash_seeds", module.context().const_bytes(&bytes));
    table.set_align(16);
    *table
}

fn return_seeds(module: &Module, function: Function) {
    function.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
    let (builder, result) = (Builder::at_end(function.add_block("start")), function.signature().result());
    if let Some(ty) = function.attributes().get(Place::Param(0), "sret").and_then(|attribute| attribute.ty()) {
        let bytes = module.context().int(64).const_int(module.layout().size(ty) as i64);
        transfer(&builder, "llvm.memcpy", function.params()[0], seeds(module), bytes);
    }
    builder.ret((!result.is_void()).then(|| *builder.load(result, seeds(module))));
}

//! Answers each test of the processor with "absent", and removes the code that waits behind such tests.

use std::collections::HashSet;

use kernlift_llvm::{Builder, Function, Inst, Linkage, Module, Opcode, Place, TypeKind, Value};

use super::faults::ABSENT_FEATURE;
use super::runtime::{self, calls_of, is_named};
use crate::Result;
use crate::call_graph::{instructions, with_callers};
use crate::references::reached_from;

/// Called wherever a test was, until linking ends.
const TEST_MARKER: &str = "kernlift.feature_test";

/// Keeps a function's `target-features` beyond the baseline.
const FEATURES: &str = "kernlift-features";
const BASELINE: [&str; 7] = ["+cmov", "+cx8", "+fxsr", "+mmx", "+sse", "+sse2", "+x87"];

pub const RUST_CACHE: &str = "std_detect::detect::cache::CACHE";
pub const RUST_DETECT: &str = "std_detect::detect::cache::detect_and_initialize";

/// Where Rust's library and the C compilers' keep what they found.
const FINDINGS: [&str; 3] = [RUST_CACHE, "__cpu_model", "__cpu_features2"];
const DETECTORS: [&str; 3] = [RUST_DETECT, "__cpu_indicator_init", "llvm.x86.xgetbv"];

const QUERIES: [&str; 2] = ["cpuid", "xgetbv"];
/// What assembly around a query does to keep `rbx`, or to choose the leaf.
const REGISTER_MOVES: [&str; 5] = ["mov", "xchg", "push", "pop", "xor"];

/// Runs before `host`, which drops the attribute that names a function's features.
pub fn answer_tests(module: &Module) {
    module.definitions().into_iter().for_each(keep_features);
    let mark = |inst| {
        crate::remarks::stubbed(inst, "cpuid", crate::explain::StubAction::AnswersAbsent);
        Builder::before(inst).call(module.declare(TEST_MARKER, module.context().void().function(&[])), &[])
    };
    for variable in module.variables().into_iter().filter(|variable| variable.is_declaration()) {
        if FINDINGS.iter().any(|path| is_named(&variable.name(), path)) {
            variable.set_initializer(variable.value_type().zero());
            variable.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
            variable.set_read_only(true);
        }
    }
    let findings = module.variables().into_iter().filter(|it| FINDINGS.iter().any(|path| is_named(&it.name(), path)));
    findings.flat_map(|variable| loads_from(*variable)).for_each(|load| _ = mark(load));
    let queries = instructions(module).into_iter().filter(|&inst| is_query(inst));
    for call in DETECTORS.iter().flat_map(|path| calls_of(module, path)).chain(queries).collect::<Vec<_>>() {
        mark(call);
        if call.is_used() {
            call.replace_uses_with(call.ty().zero());
        }
        call.erase();
    }
}

fn keep_features(function: Function) {
    if let Some(all) = function.attributes().string("target-features") {
        let extra: Vec<_> = all.split(',').filter(|it| it.starts_with('+') && !BASELINE.contains(it)).collect();
        if !extra.is_empty() {
            function.attributes().set_string(FEATURES, &extra.join(","));
        }
    }
}

fn loads_from(address: Value) -> Vec<Inst> {
    let of_user = |user: Value| match user.operation() {
        Some(Opcode::LLVMLoad) => user.as_inst().into_iter().collect(),
        Some(Opcode::LLVMGetElementPtr) => loads_from(user),
        _ => Vec::new(),
    };
    address.users().into_iter().flat_map(of_user).collect()
}

/// Whether this is assembly that only asks the processor about itself, and has its results in registers.
fn is_query(inst: Inst) -> bool {
    let Some(code) = inst.is(Opcode::LLVMCall).then(|| inst.callee().as_assembly()).flatten() else { return false };
    let statements: Vec<_> = code.split(['\n', ';']).map(str::trim).filter(|it| !it.is_empty()).collect();
    let asks = |statement: &&str| QUERIES.contains(statement);
    statements.iter().any(asks)
        && statements.iter().all(|it| asks(it) || REGISTER_MOVES.iter().any(|start| it.starts_with(start)))
        && inst.args().iter().all(|arg| matches!(arg.ty().kind(), TypeKind::Int(_)))
}

/// Spares the other passes what [`remove_guarded_code`] would remove after them, which can be most of a library.
/// Runs after `sse`.
pub fn remove_guarded_code_early(module: &Module) -> Result<()> {
    let Some(marker) = module.function(TEST_MARKER) else { return Ok(()) };
    cut_guarded_calls(module, |entry| reached_from(*entry).contains(&*marker))
}

/// Runs after `function_values`. Returns whether there was any test.
pub fn remove_guarded_code(module: &Module) -> Result<bool> {
    let Some(marker) = module.function(TEST_MARKER) else { return Ok(false) };
    let testing = with_callers([marker]);
    marker.calls().into_iter().for_each(Inst::erase);
    module.run_passes("function(sroa,sccp,instsimplify,simplifycfg)", None)?;
    cut_guarded_calls(module, |entry| testing.contains(&entry))?;
    module.definitions().into_iter().for_each(|it| it.attributes().remove_string(Place::Function, FEATURES));
    Ok(true)
}

/// Answers are often cached in variables, so folding alone cannot tell what they guard. But only a test can make it
/// right to call a function that needs more features than its caller. Where every entry that gets there has a test,
/// and the function cannot run on a device, the call becomes a fault.
fn cut_guarded_calls(module: &Module, has_test: impl Fn(Function) -> bool) -> Result<()> {
    let untested = runtime::entries(module).into_iter().filter(|&entry| !has_test(entry));
    let unguarded: HashSet<_> = untested.flat_map(|entry| reached_from(*entry)).collect();
    let tied = with_callers(instructions(module).into_iter().filter(|&it| is_tied_to_x86(it)).map(Inst::function));
    for callee in tied {
        let needed = features(callee);
        let is_guarded = |call: &Inst| {
            let is_plain = call.is(Opcode::LLVMCall) && !unguarded.contains(&*call.function());
            is_plain && !needed.is_empty() && !needed.is_subset(&features(call.function()))
        };
        callee.calls().into_iter().filter(is_guarded).for_each(|call| fault_instead(module, call));
    }
    // Those that could run are kept, but are unlikely to, so no time should go into widening them.
    for function in
        module.definitions().into_iter().filter(|it| !unguarded.contains(&**it) && !features(*it).is_empty())
    {
        if function.calls().into_iter().any(|call| features(call.function()).is_empty()) {
            function.attributes().set(&["cold"]);
        }
    }
    Ok(module.run_passes("function(unreachableblockelim),globaldce", None)?)
}

fn is_tied_to_x86(inst: Inst) -> bool {
    inst.is_call() && (inst.callee().as_assembly().is_some() || inst.callee().name().starts_with("llvm.x86."))
}

fn features(function: Function) -> HashSet<String> {
    function.attributes().string(FEATURES).iter().flat_map(|all| all.split(',').map(str::to_owned)).collect()
}

fn fault_instead(module: &Module, call: Inst) {
    let (builder, block) = (Builder::before(call), call.block());
    call.split_block_before();
    builder.move_to_end(block);
    builder.call(module.declare(ABSENT_FEATURE, module.context().void().function(&[])), &[]);
    builder.unreachable();
}

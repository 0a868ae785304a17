//! Spells a legalised module in OpenCL C.

mod atomics;
mod body;
mod calls;
mod flow;
mod image;
mod integers;
mod kernels;
mod memory;
mod names;
mod pointers;
mod routines;
mod sharing;
mod unit;
mod values;
mod variables;

use indexmap::IndexSet;
use kernlift_bundle::opencl::{Description, Need, STACK_MACRO, VIA_DOUBLES_MACRO};
use kernlift_llvm::{Function, Inst, Module};

use crate::targets::spaces;
use crate::{Error, Result};
use unit::Unit;

const DEFAULT_STACK_BYTES: u32 = 16 << 10;

pub fn source(module: &Module) -> Result<String> {
    let entries = super::entries(module);
    let accesses = spaces::separate(module, &entries);
    let mut functions = IndexSet::new();
    entries.iter().for_each(|&entry| add_after_callees(entry, &mut functions));
    if functions.is_empty() {
        return Ok(Description::default().to_line());
    }

    let mut unit = Unit::new(module, &entries, &functions, accesses);
    let mut code = String::new();
    for &function in &functions {
        let (text, written) = body::function(&unit, function);
        code += &text;
        unit.written.insert(function, written);
    }
    let mut description = Description::default();
    for &entry in &entries {
        let (text, kernel) = kernels::kernel(&unit, entry);
        code += &text;
        description.kernels.push(kernel);
    }
    code += &kernels::set_up(&unit, &mut description);

    if let Some(problem) = unit.problem.take() {
        return Err(Error::Refused(format!("error: the code cannot be written in OpenCL C: {problem}\n")));
    }
    description.needs = unit.needs.take();
    let declarations: String = unit.declarations.take().into_values().map(|text| text + "\n").collect();
    let offsets = unit.variables.offsets();
    Ok(format!("{}\n{offsets}{declarations}{code}{}", prelude(&description), description.to_line()))
}

/// C wants a function before its callers, and none is recursive any more.
fn add_after_callees(function: Function, functions: &mut IndexSet<Function>) {
    if !function.is_declaration() && !functions.contains(&function) {
        let callees = function.insts().into_iter().filter_map(Inst::called_function);
        callees.for_each(|callee| add_after_callees(callee, functions));
        functions.insert(function);
    }
}

fn prelude(description: &Description) -> String {
    let mut text = String::from("// OpenCL C 1.2, written by kernlift. It needs a device with 64-bit addresses.\n");
    if description.needs.contains(&Need::ExactDivision) {
        text += &format!("// Build it with -cl-fp32-correctly-rounded-divide-sqrt, or else -D{VIA_DOUBLES_MACRO}.\n");
    }
    text += "\n#pragma OPENCL FP_CONTRACT OFF\n";
    for (need, extension) in [(Need::Doubles, "cl_khr_fp64"), (Need::LongAtomics, "cl_khr_int64_base_atomics")] {
        if description.needs.contains(&need) {
            text += &format!("#pragma OPENCL EXTENSION {extension} : enable\n");
        }
    }
    text += concat!("\n", include_str!("prelude.cl"));
    if description.needs.contains(&Need::ExactDivision) {
        text += concat!("\n", include_str!("exact.cl"));
    }
    if description.kernels.iter().any(|kernel| kernel.has_stack) {
        text += &format!("#ifndef {STACK_MACRO}\n#define {STACK_MACRO} {DEFAULT_STACK_BYTES}\n#endif\n");
    }
    text
}

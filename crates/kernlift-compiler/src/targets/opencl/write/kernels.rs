//! The `__kernel` functions: one for each entry, and one that gives variables their first values.

use kernlift_bundle::abi::{CONSOLE_GLOBAL, HEAP_GLOBAL};
use kernlift_bundle::opencl::{
    CONSOLE_OFFSET, Description, HEAP_OFFSET, Kernel, POINTERS_TABLE, SET_UP_KERNEL, VALUES_TABLE, VARIABLES_OFFSET,
};
use kernlift_llvm::Function;

use super::image::Image;
use super::memory::{narrow_type, typedef};
use super::unit::Unit;
use crate::targets::opencl::{ENTRY, MAP};

/// Of a pointer to `ulong16`.
const LOCAL_ALIGN: u64 = 128;

const WORDS_IN_LINE: usize = 6;

pub fn kernel(unit: &Unit, entry: Function) -> (String, Kernel) {
    let written = &unit.written[&entry];
    let mut kernel = Kernel::default();
    (kernel.symbol, kernel.name) = (entry.name(), unit.kernels[&entry].clone());
    (kernel.private_bytes, kernel.has_stack) = (written.private_bytes, written.has_stack);
    let slack = Some(unit.variables.align(true)).filter(|&align| align > LOCAL_ALIGN).map(|align| align - 1);
    kernel.local_bytes = unit.variables.local_bytes.get(&entry).map(|bytes| bytes + slack.unwrap_or(0));

    let is_map = entry.attributes().string(ENTRY).is_some_and(|kind| kind == MAP);
    let (mut params, mut args, mut types) = (Vec::new(), Vec::new(), entry.signature().params());
    // The item.
    types.pop();
    for (at, (ty, name)) in types.into_iter().zip(&written.params).enumerate() {
        let (name, arg) = if is_map && at == 0 { ("kl_items", "kl_index") } else { (&**name, &**name) };
        if ty.is_pointer() {
            kernel.buffers.push(at);
            params.push(format!("__global void *{name}"));
        } else {
            params.push(format!("{} {name}", narrow_type(unit, ty)));
        }
        args.push(arg.to_owned());
    }
    args.push(if is_map { "kl_index".into() } else { unit.helper("kl_item", "") + "()" });
    params.push("__global uchar *kl_state".into());
    args.extend(written.uses.state.then(|| "kl_state".into()));
    let skipped = slack.map(|mask| format!(" + (-(ulong)kl_shared & {mask})")).unwrap_or_default();
    args.extend(written.uses.shared.then(|| format!("(__local uchar *)kl_shared{skipped}")));
    let mut text = String::new();
    if let Some(bytes) = kernel.local_bytes {
        params.push("__local ulong16 *kl_shared".into());
        text += &format!("// kl_shared needs {bytes} bytes, and those of dynamic shared memory.\n");
    }

    if written.tags_private {
        text += "// Intel's vectoriser gets private addresses wrong once they are numbers. This hint turns it off.\n";
        text += "__attribute__((vec_type_hint(ulong2)))\n";
    }
    text += &format!("__kernel void {}({}) {{\n", kernel.name, params.join(", "));
    if is_map {
        text +=
            "    for (ulong kl_index = get_global_id(0); kl_index < kl_items; kl_index += get_global_size(0))\n    ";
    }
    (text + &format!("    {}({});\n}}\n\n", unit.functions[&entry], args.join(", ")), kernel)
}

/// Empty if a buffer of zeros is all that the code needs.
pub fn set_up(unit: &Unit, description: &mut Description) -> String {
    let (variables, image) = (&unit.variables, Image::of(unit));
    let has = |name| variables.places.keys().any(|variable| variable.name() == name);
    (description.has_heap, description.has_console) = (has(HEAP_GLOBAL), has(CONSOLE_GLOBAL));
    (description.state_bytes, description.state_align) = (variables.state_bytes, variables.align(false));
    let word = |align| format!("*(__global {} *)", typedef(unit, "ulong", 8, align));
    let (mut tables, mut work) = (String::new(), String::new());

    let words = image.bytes[VARIABLES_OFFSET as usize..].as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
    if words.len() > 0 {
        work += &format!(
            "    for (uint i = 0; i < {}; i++) {}(kl_state + {VARIABLES_OFFSET} + 8 * i) = kl_first_values[i];\n",
            words.len(),
            word(8)
        );
        tables += &table(VALUES_TABLE, &words.collect::<Vec<_>>());
    }
    if let count @ 1.. = image.pointers.len() {
        work += &format!(
            "    for (uint i = 0; i < {count}; i++) {}(kl_state + kl_pointers[i]) += (ulong)kl_state;\n",
            word(1)
        );
        tables += &table(POINTERS_TABLE, &image.pointers);
    }
    let buffers = [("heap", description.has_heap, HEAP_OFFSET), ("console", description.has_console, CONSOLE_OFFSET)];
    for (name, _, offset) in buffers.into_iter().filter(|buffer| buffer.1) {
        work += &format!("    if (kl_{name}) {}(kl_state + {offset}) = (ulong)kl_{name};\n", word(8));
    }
    description.has_set_up = !work.is_empty();
    if work.is_empty() {
        return work;
    }
    format!(
        "{tables}// Run this once, as one work-item, on {} bytes of zeros. The other buffers may be null.\n\
         __kernel void {SET_UP_KERNEL}(__global uchar *kl_state, __global void *kl_heap, __global void *kl_console) {{\n\
         {work}}}\n\n",
        description.state_bytes
    )
}

fn table(start: &str, numbers: &[u64]) -> String {
    let line = |numbers: &[u64]| numbers.iter().map(|number| format!(" {number:#x},")).collect::<String>();
    let lines: String = numbers.chunks(WORDS_IN_LINE).map(|numbers| format!("   {}\n", line(numbers))).collect();
    format!("{start}\n{lines}}};\n\n")
}

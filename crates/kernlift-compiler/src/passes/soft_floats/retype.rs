//! Replaces the types, once their values are only moved. LLVM cannot change a type in place, so this goes through text.

use kernlift_llvm::{Builder, FastMath, Inst, Module, Opcode, Place, Type, TypeKind, Value};

use super::holds_soft_float;
use crate::Result;
use crate::call_graph::instructions;

/// Stands for a bit cast to or from `long double`, which is about to grow by its padding. NVPTX's back end mislays
/// integers of 80 bits in tables and in parameters.
const RESIZE: &str = "kernlift.resize.";

pub fn retype(module: Module) -> Result<Module> {
    let insts = instructions(&module);
    let locals = insts.iter().filter(|inst| inst.is(Opcode::LLVMAlloca)).map(|alloca| alloca.allocated_type());
    let values = insts.iter().flat_map(|inst| inst.operands().into_iter().chain([**inst])).map(|value| value.ty());
    if !module.globals().iter().map(|global| global.value_type()).chain(locals).chain(values).any(holds_soft_float) {
        return Ok(module);
    }
    let calls = insts.iter().filter(|inst| inst.is_call()).map(|call| (call.attributes(), call.args().len()));
    for (attributes, count) in module.definitions().iter().map(|it| (it.attributes(), it.params().len())).chain(calls) {
        (0..count).map(Place::Param).chain([Place::Result]).for_each(|place| attributes.remove(place, &["nofpclass"]));
    }
    insts.into_iter().for_each(|inst| leave_out_padding(&module, inst));
    let text: String = module.to_string().split_inclusive('\n').map(retype_line).collect();
    let module = Module::parse(module.session(), "kernlift", text.as_bytes())?;
    for function in module.functions().into_iter().filter(|function| function.name().starts_with(RESIZE)) {
        for call in function.calls() {
            call.replace_with(Builder::before(call).resize(call.operand(0), call.ty(), false));
        }
        function.erase();
    }
    Ok(module)
}

/// Makes an instruction that sees the bits of a `long double` keep to 80 of them.
fn leave_out_padding(module: &Module, inst: Inst) {
    let (builder, bits) = (Builder::before(inst), module.context().int(80));
    let is_extended = |value: Value| value.ty().kind() == TypeKind::Extended;
    let resize = |value: Value, to: Type| {
        let name = format!("{RESIZE}{}", if to == bits { "down" } else { "up" });
        *builder.call(module.declare(&name, to.function(&[value.ty()])), &[value])
    };
    match inst.opcode() {
        Opcode::LLVMStore | Opcode::LLVMBitCast if is_extended(inst.operand(0)) && !is_extended(*inst) => {
            inst.set_operand(0, resize(inst.operand(0), bits));
        }
        Opcode::LLVMBitCast if is_extended(*inst) && !is_extended(inst.operand(0)) => {
            inst.replace_with(resize(builder.bitcast(inst.operand(0), bits), inst.ty()));
        }
        Opcode::LLVMLoad if is_extended(*inst) => {
            let load = builder.load(bits, inst.operand(0));
            load.set_align(inst.align());
            load.set_volatile(inst.is_volatile());
            inst.replace_with(resize(*load, inst.ty()));
        }
        _ => {}
    }
}

fn retype_line(line: &str) -> String {
    let words = words(line);
    let retyped: Vec<_> = words.iter().map(|word| as_integer(word)).collect();
    if retyped.iter().all(Option::is_none) {
        return line.to_owned();
    }
    let kept = words.iter().zip(&retyped).filter(|(word, _)| FastMath::named(word).is_none());
    kept.map(|(word, retyped)| retyped.as_deref().unwrap_or(word)).collect()
}

/// Parts that add up to `line`. Text in quotes is one part, and so are a name with its sigil and a label with its
/// colon.
fn words(line: &str) -> Vec<&str> {
    let is_in_word = |character: char| character.is_alphanumeric() || "_.$-%@!#:".contains(character);
    let (mut words, mut rest) = (Vec::new(), line);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => rest[1..].find('"').map(|inner| inner + 2),
            _ if is_in_word(first) => rest.find(|character| !is_in_word(character)),
            _ => Some(first.len_utf8()),
        };
        let (word, after) = rest.split_at(length.unwrap_or(rest.len()));
        words.push(word);
        rest = after;
    }
    words
}

/// Of a type or a constant.
fn as_integer(word: &str) -> Option<String> {
    match word {
        "half" | "bfloat" => Some("i16".into()),
        "x86_fp80" => Some("i128".into()),
        _ => Some(format!("u0x{}", ["0xH", "0xR", "0xK"].iter().find_map(|prefix| word.strip_prefix(prefix))?)),
    }
}

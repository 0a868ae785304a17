//! Restates each `%v` of `printf`, which prints a whole vector, as one conversion of C's for each component.

use kernlift_llvm::Opcode::LLVMFPExt;
use kernlift_llvm::{Builder, Function, Inst, Module, Place, Type, Value};

use crate::passes::add_constant;

/// The error tells of a conversion that is malformed, or that has no such vector.
pub fn restate(module: &Module) -> Result<(), String> {
    for call in module.function("printf").map(Function::calls).unwrap_or_default() {
        restate_call(module, call).map_err(|conversion| {
            let line = call.location().map_or(0, |location| location.line());
            format!(
                "`%{conversion}` on line {line} does not fit its argument\n  \
                 = help: give the vector's size and then `hh`, `h`, `hl` or `l`, as in `%v4hlf` for a `float4`"
            )
        })?;
    }
    Ok(())
}

fn restate_call(module: &Module, call: Inst) -> Result<(), String> {
    let Some(format) = call.operand(0).as_global().and_then(|format| format.initializer()?.as_bytes()) else {
        return Ok(());
    };
    let (mut rest, mut given) = (&format[..], 1..call.args().len());
    let (mut text, mut args) = (Vec::new(), Vec::new());
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        text.extend(&rest[..start]);
        rest = &rest[start + 1..];
        let length = rest.iter().position(|byte| !b"-+ #.0123456789vhl".contains(byte)).map_or(rest.len(), |at| at + 1);
        let (bytes, after) = rest.split_at(length);
        let conversion = String::from_utf8_lossy(bytes);
        if let Some((flags, vector)) = conversion.split_once('v') {
            let read = given.next().and_then(|at| components(module, call, at, vector));
            let (single, values) = read.ok_or_else(|| conversion.trim_end_matches('\0').escape_debug().to_string())?;
            text.extend(vec![format!("%{flags}{single}"); values.len()].join(",").bytes());
            args.extend(values);
        } else {
            text.extend([b"%", bytes].concat());
            args.extend(given.by_ref().take(usize::from(conversion != "%")).map(|at| call.operand(at)));
        }
        rest = after;
    }
    text.extend(rest);
    if text != format {
        args.insert(0, *add_constant(module, "kernlift.format", module.context().const_bytes(&text)));
        call.replace_with(*Builder::before(call).call_value(call.called_signature(), call.callee(), &args));
    }
    Ok(())
}

/// Reads the argument `at` as `vector`, such as `4hlf`. Also returns C's conversion for one component.
fn components(module: &Module, call: Inst, at: usize, vector: &str) -> Option<(String, Vec<Value>)> {
    let (context, layout, builder) = (module.context(), module.layout(), Builder::before(call));
    let (count, kind) = vector.split_at(vector.find(|character: char| !character.is_ascii_digit())?);
    let count = count.parse().ok().filter(|count| [2, 3, 4, 8, 16].contains(count))?;
    let (element, promoted) = match kind.split_at_checked(kind.len() - 1)? {
        (size, letter) if "diouxX".contains(letter) => {
            let bits = 8 << ["hh", "h", "hl", "l"].iter().position(|&known| known == size)?;
            (context.int(bits), context.int(bits.max(32)))
        }
        ("hl", letter) if "aAeEfFgG".contains(letter) => (context.float(), context.double()),
        ("l", letter) if "aAeEfFgG".contains(letter) => (context.double(), context.double()),
        _ => return None,
    };
    let (address, ty) = in_memory(call, at)?;
    let component = |lane: u64| {
        let value = builder.load(element, builder.offset(address, (lane * layout.size(element)) as i64));
        if promoted == context.double() {
            builder.cast(LLVMFPExt, *value, promoted)
        } else {
            builder.resize(*value, promoted, false)
        }
    };
    let fits = layout.size(ty) == layout.size(element) * u64::next_power_of_two(count);
    fits.then(|| (kind.replace("hl", ""), (0..count).map(component).collect()))
}

/// The host's convention passes a small vector as one number, and a large one in memory.
fn in_memory(call: Inst, at: usize) -> Option<(Value, Type)> {
    let value = call.operand(at);
    if value.ty().is_pointer() {
        return Some((value, call.attributes().get(Place::Param(at), "byval")?.ty()?));
    }
    let local = Builder::at_start(call.function().entry_block()).alloca(value.ty());
    Builder::before(call).store(value, *local);
    Some((*local, value.ty()))
}

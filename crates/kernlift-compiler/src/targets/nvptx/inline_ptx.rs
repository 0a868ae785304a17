//! Puts the PTX of `ptx!` in place of the functions that hold it.

use kernlift_llvm::{Builder, Inst, Module, Type, TypeKind};

use crate::builtins::INLINE_PTX;
use crate::check::Diagnostic;
use crate::frame::Frame;
use crate::{Error, Result};

pub fn run(module: &Module) -> Result<()> {
    for holder in module.definitions() {
        let Some(code) = holder.attributes().string(INLINE_PTX) else { continue };
        let signature = holder.signature();
        let result = Some(signature.result()).filter(|ty| !ty.is_void()).map(|ty| format!("={}", register(ty)));
        let operands: Vec<_> =
            result.into_iter().chain(signature.params().into_iter().map(|ty| register(ty).into())).collect();
        let constraints = [&operands[..], &["~{memory}".into()]].concat().join(",");
        for call in holder.calls() {
            let code = with_llvms_operands(&code, operands.len()).map_err(|problem| refusal(call, &problem))?;
            let assembly =
                Builder::before(call).call_value(signature, signature.assembly(&code, &constraints), &call.args());
            assembly.attributes().set(&["convergent", "nounwind"]);
            call.replace_with(*assembly);
        }
    }
    Ok(())
}

fn register(ty: Type) -> &'static str {
    match ty.kind() {
        TypeKind::Int(16) => "h",
        TypeKind::Int(32) => "r",
        TypeKind::Float => "f",
        TypeKind::Double => "d",
        _ => "l",
    }
}

/// `%0` becomes `${0}`, and `%%` becomes `%`. Any other `%`, as in `%laneid`, stays.
fn with_llvms_operands(code: &str, count: usize) -> std::result::Result<String, String> {
    if !code.is_ascii() {
        return Err("it is not ASCII".into());
    }
    let (code, mut spelled) = (code.replace('$', "$$"), String::new());
    let mut rest = code.as_str();
    while let Some((before, after)) = rest.split_once('%') {
        let (number, after) = after.split_at(after.find(|it: char| !it.is_ascii_digit()).unwrap_or(after.len()));
        spelled += before;
        rest = after;
        match number.parse::<usize>() {
            Ok(operand) if operand < count => spelled += &format!("${{{operand}}}"),
            _ if number.is_empty() => {
                spelled.push('%');
                rest = after.strip_prefix('%').unwrap_or(after);
            }
            _ => return Err(format!("it names `%{number}`, but its result and operands number {count}")),
        }
    }
    Ok(spelled + rest)
}

fn refusal(call: Inst, problem: &str) -> Error {
    let help = "`%0` is the result, if there is one, and the operands follow";
    Error::Refused(Diagnostic::at(Frame::of_site(call), format!("this PTX cannot be used: {problem}"), help).render())
}

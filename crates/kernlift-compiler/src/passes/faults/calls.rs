//! Reads the calls that end a program, and those that print just before, as the languages' tables describe them.

use kernlift_bundle::{Format, ValueKind};
use kernlift_llvm::{Builder, Inst, Module, Opcode, TypeKind, Value};

use super::draft::{Draft, Drafts, Part, Place};
use super::languages::{
    ALLOCATE_EXCEPTION, At, Ending, Printer, Says, TAKES_TEXT, THROW, TYPE_INFO, is_standard_error,
};
use super::{printf, site};
use crate::names;
use crate::passes::constants::Constant;
use crate::passes::library_call::only_calls;

pub fn draft_all(module: &Module, drafts: &mut Drafts) {
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let Some(ending) = Ending::of(&function.name()) else { continue };
        // Its address stays, so that a call through that gets a line once it is direct.
        let is_in_try = function.calls().iter().any(|call| !call.is(Opcode::LLVMCall));
        for call in if is_in_try { only_calls(module, function, function.signature()) } else { function.calls() } {
            let draft = Draft { place: place(call, ending.at), printed: Vec::new(), message: parts(call, ending.says) };
            drafts.replace(call, draft);
        }
    }
    for throw in module.function(THROW).map(|function| function.calls()).unwrap_or_default() {
        if let Some((allocation, message)) = thrown(module, throw) {
            // The exception is never built, so what building it needs is not reached.
            allocation.set_location(throw.location());
            drafts.replace(allocation, Draft { place: Place::Call, printed: Vec::new(), message });
        }
    }
}

/// The call that starts a `throw`, and what the C++ runtime says when nothing catches it.
fn thrown(module: &Module, throw: Inst) -> Option<(Inst, Vec<Part>)> {
    let [exception, type_info, ..] = throw.args()[..] else { return None };
    let allocation = exception.as_inst().filter(|_| throw.is(Opcode::LLVMCall))?;
    allocation.called_function().filter(|function| function.name() == ALLOCATE_EXCEPTION)?;
    let name = names::demangled(&type_info.name());
    let name = name.strip_prefix(TYPE_INFO).unwrap_or(&name);
    let mut message = vec![Part::literal(format!("terminate called after throwing an instance of '{name}'"))];

    let users = exception.users().into_iter().filter_map(Value::as_inst);
    if let Some(text) = users.filter(|&user| user != throw).find_map(|user| text_given_by(module, user, allocation)) {
        message.extend([Part::literal("\n  what():  "), printf::c_string(Format::default(), text)]);
    }
    Some((allocation, message))
}

/// The C string that `user` builds an exception from, if it can be had before `allocation`.
fn text_given_by(module: &Module, user: Inst, allocation: Inst) -> Option<Value> {
    let is_string = |value: &Value| {
        let has_bytes = value.as_global().and_then(|global| global.initializer()?.as_bytes()).is_some();
        has_bytes && Constant::at(module.layout(), *value).is_some()
    };
    user.operands().into_iter().find(is_string).or_else(|| {
        let constructor = user.called_function()?.name();
        let text = (constructor.ends_with(TAKES_TEXT) && user.operand(0) == *allocation).then(|| user.operand(1))?;
        // Unoptimised code loads a variable right after allocating.
        let load = allocation.next().filter(|&next| *next == text && next.is(Opcode::LLVMLoad));
        load.map(|load| *Builder::before(allocation).copy(load)).or(text.is_argument().then_some(text))
    })
}

/// Erases the calls that print to standard error directly before `marker`, and returns what they print.
pub fn take_printed(marker: Inst) -> Option<Vec<Part>> {
    let (mut printed, mut lifetime_ends) = (None, Vec::new());
    let earlier: Vec<_> = std::iter::successors(marker.previous(), |inst| inst.previous()).collect();
    for call in earlier.into_iter().filter(|inst| inst.is_call()) {
        let Some(function) = call.called_function() else { break };
        if let Some(printer) = printer(call).filter(|_| !call.is_used()) {
            printed = Some([parts(call, printer.says), printed.unwrap_or_default()].concat());
            call.erase();
            // What was printed is now read later.
            lifetime_ends.drain(..).for_each(Inst::erase);
        } else if function.intrinsic_name().as_deref() == Some("llvm.lifetime.end") {
            lifetime_ends.push(call);
        } else if !function.is_intrinsic() {
            break;
        }
    }
    printed
}

fn printer(call: Inst) -> Option<&'static Printer> {
    let printer = Printer::of(&call.called_function()?.name())?;
    printer
        .stream
        .is_none_or(|at| call.args().get(at).is_some_and(|&stream| is_error_stream(stream)))
        .then_some(printer)
}

fn is_error_stream(stream: Value) -> bool {
    match stream.as_inst() {
        Some(load) if load.is(Opcode::LLVMLoad) => is_standard_error(&load.operand(0).name()),
        Some(call) => printer(call).is_some(),
        None => is_standard_error(&stream.name()),
    }
}

fn place(call: Inst, at: At) -> Place {
    let args = call.args();
    let place = match at {
        At::Call => None,
        At::CallAlone => site::location_of(call).map(Place::Known),
        At::FileAndLine(file, line) => {
            args.get(file).zip(args.get(line)).map(|(&file, &line)| Place::FileAndLine(file, line))
        }
        At::TrackedCaller => args.last().filter(|location| location.ty().is_pointer()).copied().map(Place::Tracked),
    };
    place.unwrap_or(Place::Call)
}

fn parts(call: Inst, says: &[Says]) -> Vec<Part> {
    says.iter().map(|&says| part(call, says).unwrap_or_else(|| Part::literal("?"))).collect()
}

/// `None` if the call lacks the arguments that the table expects.
fn part(call: Inst, says: Says) -> Option<Part> {
    let (args, format) = (call.args(), Format::default());
    let pointer = |at: usize| args.get(at).copied().filter(|arg| arg.ty().is_pointer());
    let integer = |at: usize| args.get(at).copied().filter(|arg| arg.ty().int_bits().is_some());
    let bits = |at| integer(at)?.ty().int_bits()?.try_into().ok();
    Some(match says {
        Says::Words(words) => Part::literal(words),
        Says::Signed(at) => Part::Scalar(ValueKind::Signed { bits: bits(at)? }, format, args[at]),
        Says::Unsigned(at) => Part::Scalar(ValueKind::Unsigned { bits: bits(at)? }, format, args[at]),
        Says::Float(at) => match args.get(at)?.ty().kind() {
            TypeKind::Float => Part::Scalar(ValueKind::F32, format, args[at]),
            kind => (kind == TypeKind::Double).then(|| Part::Scalar(ValueKind::F64, format, args[at]))?,
        },
        Says::Byte(at) => printf::character(&Builder::before(call), format, integer(at)?),
        Says::CString(at) => printf::c_string(format, pointer(at)?),
        Says::Elements(at) => {
            let length = Builder::before(call).mul(integer(at + 1)?, integer(at + 2)?);
            Part::Text { format, start: pointer(at)?, length }
        }
        Says::Printf(at) => pointer(at).map(|_| Part::Printf(args[at..].to_vec()))?,
        Says::Vprintf(at) => Part::ForwardedPrintf(pointer(at)?),
        Says::Arguments(at) => Part::Arguments { template: pointer(at)?, arguments: pointer(at + 1)? },
        Says::Payload => match pointer(0).zip(integer(1)) {
            Some((start, length)) => Part::Payload { start, length },
            None => Part::literal(site::UNKNOWN_PAYLOAD),
        },
    })
}

//! What a launch must pass to an entry: from debug info, or else from the types of the IR.

use kernlift_bundle::{Element, Entry, EntryKind, Param, ParamKind, Scalar};
use kernlift_llvm::{Function, Metadata, Place, TypeKind};

use super::Form;
use super::source_type::SourceType;
use crate::check::Diagnostic;
use crate::input::{NimParam, NimRole};

const RETAINED_NODES: usize = 7;
const VARIABLE_NAME: usize = 1;
const VARIABLE_TYPE: usize = 3;
const TAG_VARIABLE: u16 = 0x34;

const NIM_PARAMS: &str = "a launch passes numbers, and buffers as `openArray`, `var` or `ptr`; \
    a buffer cannot hold a `seq`, a `string`, a `ref` or a proc";

/// Why a function cannot be an entry, and the way out.
struct Unfit(String, &'static str);

/// The entry's symbol is left empty.
pub fn read(function: Function, name: String, form: Form) -> Result<Entry, Box<Diagnostic>> {
    match kind_and_params(function, form) {
        Ok((kind, params)) => Ok(Entry::new(name, String::new(), kind, params)),
        Err(Unfit(reason, help)) => {
            let title = format!("`{name}` cannot be an entry: {reason}");
            Err(Box::new(Diagnostic::at_start_of(function, title, help)))
        }
    }
}

fn kind_and_params(function: Function, form: Form) -> Result<(EntryKind, Vec<Param>), Unfit> {
    let returns_in_memory = (0..function.params().len()).any(|at| has(function, at, "sret"));
    if !function.signature().result().is_void() || returns_in_memory {
        return Err(lost_result());
    }
    if function.signature().is_variadic() {
        return Err(Unfit("it takes a variable number of arguments".into(), "give it a fixed list of parameters"));
    }
    let mut params = match function.subprogram().and_then(source_params) {
        Some(described) => from_source(function, described)?,
        None => from_machine(function)?,
    };
    for (at, param) in params.iter_mut().enumerate() {
        if super::shared_params::is_shared(function, at) {
            param.kind = ParamKind::SharedBytes;
        }
    }
    match form {
        Form::Kernel => return Ok((EntryKind::Kernel, params)),
        Form::Loop => return Ok((EntryKind::Loop, params)),
        Form::Map => {}
    }
    use Scalar::*;
    let index = match params.first().map(|param| param.kind) {
        Some(ParamKind::Scalar(scalar)) if !matches!(scalar, Bool | F32 | F64) => Some(scalar),
        Some(ParamKind::Bits(bits)) => {
            [I8, I16, I32, I64].into_iter().find(|scalar| scalar.size() * 8 == usize::from(bits))
        }
        _ => None,
    };
    let help = "add an integer parameter in front, or use `--kernel` for a function that every thread runs as written";
    let index = index.ok_or(Unfit("a map's first parameter must be the item's index, an integer".into(), help))?;
    params.remove(0);
    Ok((EntryKind::Map { index }, params))
}

/// `None` where the debug info holds only line tables.
fn source_params(subprogram: Metadata) -> Option<Vec<(String, SourceType)>> {
    let types = SourceType::of_subprogram(subprogram).result_and_params()?;
    let variables = subprogram.operand(RETAINED_NODES).map(Metadata::operands).unwrap_or_default();
    let name_of = |position: usize| {
        let variable =
            variables.iter().flatten().find(|variable| variable.field("arg") == Some(position.to_string()))?;
        variable.operand(VARIABLE_NAME)?.as_string()
    };
    let params = types.iter().enumerate().skip(1).map(|(at, ty)| (name_of(at).unwrap_or_default(), *ty));
    (!types.is_empty()).then(|| params.collect())
}

/// The parameters and the locals.
pub fn variables(subprogram: Metadata) -> Vec<(String, SourceType)> {
    let nodes = subprogram.operand(RETAINED_NODES).map(Metadata::operands).unwrap_or_default().into_iter().flatten();
    let variable =
        |it: Metadata| Some((it.operand(VARIABLE_NAME)?.as_string()?, SourceType(it.operand(VARIABLE_TYPE))));
    nodes.filter(|node| node.tag() == Some(TAG_VARIABLE)).filter_map(variable).collect()
}

fn from_source(function: Function, described: Vec<(String, SourceType)>) -> Result<Vec<Param>, Unfit> {
    let machine: Vec<_> = function.params().iter().map(|param| param.ty().kind()).collect();
    let (mut params, mut at) = (Vec::new(), 0);
    for (position, (name, ty)) in described.into_iter().enumerate() {
        if name.is_empty() && ty.name() == "&core::panic::location::Location" {
            break;
        }
        let nim = NimParam::of(function, &name);
        let is_nim = nim.is_some();
        let (name, type_name, role) = match nim {
            Some(NimParam { name, type_name, role }) => (name, type_name.unwrap_or_else(|| ty.name()), role),
            None => (name, ty.name(), NimRole::Plain),
        };
        let kind = ty.param_kind(at < machine.len() && has(function, at, "readonly"));
        // Rust passes nothing for a type of no size.
        if kind.is_none() && ty.size() == 0 {
            continue;
        }
        let kind = match (kind, &machine[at..]) {
            // As for an enum of two variants.
            (Some(ParamKind::Scalar(_)), [TypeKind::Int(1), ..]) => Some(ParamKind::Scalar(Scalar::Bool)),
            (kind, rest) => kind.filter(|kind| is_passed_as(*kind, rest) && !has(function, at, "byval")),
        };
        let kind = kind.filter(|_| role != NimRole::Managed).ok_or_else(|| {
            let Unfit(reason, help) = unsupported(position, &name, &type_name);
            Unfit(reason, if is_nim { NIM_PARAMS } else { help })
        })?;
        at += if matches!(kind, ParamKind::Slice { .. }) { 2 } else { 1 };
        match (role, kind, params.last_mut()) {
            (NimRole::Result, ..) => return Err(lost_result()),
            (NimRole::Length, _, Some(Param { kind: last, .. })) => {
                if let ParamKind::Pointer { element, writable } = *last {
                    *last = ParamKind::Slice { element, writable };
                }
            }
            (NimRole::ReadOnly, ParamKind::Pointer { element, .. }, _) => {
                params.push(Param::new(name, ParamKind::Pointer { element, writable: false }));
            }
            _ => params.push(Param::new(name, kind)),
        }
    }
    if at < machine.len() {
        let help = "call it from a plain function without `#[track_caller]`, and make that the entry";
        return Err(Unfit("it takes a hidden parameter".into(), help));
    }
    Ok(params)
}

fn is_passed_as(kind: ParamKind, machine: &[TypeKind]) -> bool {
    match (kind, machine) {
        (ParamKind::Scalar(Scalar::F32), [TypeKind::Float, ..])
        | (ParamKind::Scalar(Scalar::F64), [TypeKind::Double, ..])
        | (ParamKind::Pointer { .. }, [TypeKind::Pointer { .. }, ..])
        | (ParamKind::Slice { .. }, [TypeKind::Pointer { .. }, TypeKind::Int(64), ..]) => true,
        (ParamKind::Scalar(Scalar::F32 | Scalar::F64), _) => false,
        (ParamKind::Scalar(scalar), [TypeKind::Int(bits), ..]) => scalar.size() * 8 == *bits as usize,
        _ => false,
    }
}

fn from_machine(function: Function) -> Result<Vec<Param>, Unfit> {
    let param = |(at, value): (usize, kernlift_llvm::Value)| {
        let kind = match value.ty().kind() {
            TypeKind::Int(1) => ParamKind::Scalar(Scalar::Bool),
            TypeKind::Int(bits @ (8 | 16 | 32 | 64)) => ParamKind::Bits(bits as u8),
            TypeKind::Float => ParamKind::Scalar(Scalar::F32),
            TypeKind::Double => ParamKind::Scalar(Scalar::F64),
            TypeKind::Pointer { .. } if has(function, at, "byval") => return Err(unsupported(at, &value.name(), "")),
            TypeKind::Pointer { .. } => ParamKind::Pointer {
                element: Element { scalar: None, size: 0 },
                writable: !has(function, at, "readonly"),
            },
            _ => return Err(unsupported(at, &value.name(), &format!("{:?}", value.ty()))),
        };
        Ok(Param::new(value.name(), kind))
    };
    function.params().into_iter().enumerate().map(param).collect()
}

fn has(function: Function, param: usize, attribute: &str) -> bool {
    function.attributes().get(Place::Param(param), attribute).is_some()
}

fn lost_result() -> Unfit {
    let help = "write the result through a pointer or a slice, in a function that calls this one";
    Unfit("its result would be lost".into(), help)
}

fn unsupported(position: usize, name: &str, ty: &str) -> Unfit {
    let param = if name.is_empty() { (position + 1).to_string() } else { format!("`{name}`") };
    let ty = if ty.is_empty() { String::new() } else { format!(", of type `{ty}`,") };
    let help = "a launch passes numbers of up to 64 bits, pointers, references and slices; \
        take this value by reference, or as separate numbers";
    Unfit(format!("parameter {param}{ty} cannot be passed"), help)
}

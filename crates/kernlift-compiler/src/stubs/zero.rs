//! Whether all zeros is a value that a function could have returned.

use kernlift_llvm::{Function, Metadata, Place, Type, Value};

use crate::entries::source_type::{SourceType, tag};
use crate::names;
use crate::passes::ir::holds_pointer;

/// An operand of a variant in debug info.
const DISCRIMINANT: usize = 6;

/// Rust's types that rule zero out, though their fields do not.
const NEVER_ZERO: [&str; 3] = ["&", "NonNull<", "NonZero"];

/// The parameter through which a large result is written, and the result's type.
pub fn result_in_memory(function: Function) -> Option<(Value, Type)> {
    let sret = |(at, param)| Some((param, function.attributes().get(Place::Param(at), "sret")?.ty()?));
    function.params().into_iter().enumerate().find_map(sret)
}

pub fn is_a_result_of(function: Function) -> bool {
    let (symbol, result) = (function.name(), function.signature().result());
    let in_memory = result_in_memory(function).map(|(_, ty)| ty);
    let is_non_null = function.attributes().get(Place::Result, "nonnull").is_some();
    if result.is_void() && in_memory.is_none() {
        true
    } else if !names::is_rust(&symbol) {
        // A class with pointers, such as `std::string`, may count on them.
        !(is_non_null || names::is_mangled(&symbol) && in_memory.is_some_and(holds_pointer))
    } else if let Some(described) = described_result(function) {
        has_zero(described)
    } else {
        // The standard library describes no types. It is optimised, and so says what it can in attributes.
        let is_plain = result.is_pointer() || !holds_pointer(result);
        is_plain && in_memory.is_none() && !is_non_null && range_allows_zero(function)
    }
}

fn described_result(function: Function) -> Option<SourceType> {
    let types = SourceType::of_subprogram(function.subprogram()?).result_and_params()?;
    types.first().copied().filter(|result| result.0.is_some())
}

/// The C API cannot read a range, so this reads `range(i32 1, 5)` in the function's text.
fn range_allows_zero(function: Function) -> bool {
    let text = format!("{:?}", function.value());
    let bounds = || {
        let (_, range) = text.split_once('@')?.0.split_once("range(")?;
        let (start, end) = range.split_once(')')?.0.split_once(' ')?.1.split_once(", ")?;
        Some((start.parse::<i128>().ok()?, end.parse::<i128>().ok()?))
    };
    bounds().is_none_or(|(start, end)| if start < end { start <= 0 && end > 0 } else { start <= 0 || end > 0 })
}

fn has_zero(ty: SourceType) -> bool {
    let name = ty.name();
    match ty.tag() {
        _ if NEVER_ZERO.iter().any(|start| name.starts_with(start)) => false,
        Some(tag::BASE | tag::UNION) => true,
        Some(tag::POINTER) => name.starts_with('*'),
        Some(tag::ARRAY | tag::MEMBER | tag::TYPEDEF) => has_zero(ty.base()),
        Some(tag::STRUCTURE) => name.starts_with('*') || ty.elements().into_iter().all(has_zero),
        Some(tag::ENUMERATION) => {
            ty.elements().iter().any(|it| it.0.and_then(|it| it.field("value")) == Some("0".into()))
        }
        Some(tag::VARIANT_PART) => {
            // The variant without a discriminant has all the values that the others leave.
            let variants = ty.elements();
            let with = |wanted| variants.iter().find(|variant| variant.0.and_then(discriminant_is_zero) == wanted);
            with(Some(true)).or(with(None)).is_some_and(|&variant| has_zero(variant))
        }
        _ => false,
    }
}

fn discriminant_is_zero(variant: Metadata) -> Option<bool> {
    Some(variant.operand(DISCRIMINANT)?).map(|_| variant.field("extraData").is_some_and(|it| it.ends_with(" 0")))
}

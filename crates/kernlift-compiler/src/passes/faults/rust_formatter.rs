//! What one of Rust's formatters would print, told from its name.

use kernlift_bundle::{Format, Style, ValueKind};
use kernlift_llvm::{Builder, Function, Opcode, Type, Value};

use super::draft::Part;
use super::rust_format::SECOND_WORD;
use crate::names;

/// The traits of `core::fmt`.
const TRAITS: [(&str, Style); 9] = [
    ("Display", Style::Display),
    ("Debug", Style::Debug),
    ("LowerHex", Style::LowerHex),
    ("UpperHex", Style::UpperHex),
    ("Octal", Style::Octal),
    ("Binary", Style::Binary),
    ("LowerExp", Style::LowerExp),
    ("UpperExp", Style::UpperExp),
    ("Pointer", Style::LowerHex),
];

/// Types that always print the same: each with its `Display` and its `Debug`.
const FIXED: [(&str, &str, &str); 7] = [
    ("()", "()", "()"),
    ("core::array::TryFromSliceError", "could not convert slice to array", "TryFromSliceError(())"),
    ("core::cell::BorrowError", "RefCell already mutably borrowed", "BorrowError"),
    ("core::cell::BorrowMutError", "RefCell already borrowed", "BorrowMutError"),
    ("core::char::convert::CharTryFromError", "converted integer out of range for `char`", "CharTryFromError(())"),
    ("core::fmt::Error", "an error occurred when formatting an argument", "Error"),
    ("core::num::error::TryFromIntError", "out of range integral type conversion attempted", "TryFromIntError(())"),
];

/// Types that print as the one value in them.
const TRANSPARENT: [&str; 3] =
    ["core::num::nonzero::NonZero<", "core::num::saturating::Saturating<", "core::num::wrapping::Wrapping<"];

/// In a vtable, after the destructor, the size and the alignment.
const FIRST_METHOD: i64 = 24;

/// `<ty as core::fmt::name>::fmt`
struct Formatter {
    name: String,
    style: Style,
    ty: String,
}

/// Whether this is a formatter whose definition tells no more than its name. Legacy mangling omits generic arguments.
pub fn is_told_by_name(symbol: &str) -> bool {
    symbol.contains("3fmt") && Formatter::named(symbol).is_some_and(|formatter| !formatter.is_generic())
}

pub fn decode(builder: &Builder, function: Function, format: Format, value: Value) -> Vec<Part> {
    let Some(formatter) = Formatter::of(function) else { return vec![Part::literal("?")] };
    vec![formatter.part(builder, &formatter.ty, format, value)]
}

impl Formatter {
    fn named(symbol: &str) -> Option<Self> {
        let path = names::demangled(symbol);
        let (owner, _) = path.rsplit_once(">::fmt")?;
        let (ty, name) = match owner.split_once("<impl core::fmt::") {
            Some((_, owner)) => owner.split_once(" for ").map(|(name, ty)| (ty, name))?,
            None => owner.strip_prefix('<')?.rsplit_once(" as core::fmt::")?,
        };
        let &(_, style) = TRAITS.iter().find(|(known, _)| *known == name)?;
        Some(Self { name: name.to_owned(), style, ty: ty.to_owned() })
    }

    fn of(function: Function) -> Option<Self> {
        let mut formatter = Self::named(&function.name())?;
        if formatter.is_generic()
            && let Some(argument) = described_argument(function).or_else(|| delegate(function))
        {
            let at = formatter.ty.rfind('T')?;
            formatter.ty.replace_range(at..=at, &argument);
        }
        Some(formatter)
    }

    fn is_generic(&self) -> bool {
        ["&T", "&mut T"].contains(&self.ty.as_str()) || self.ty.ends_with("<T>")
    }

    /// For the value of type `ty` at `address`.
    fn part(&self, builder: &Builder, ty: &str, format: Format, address: Value) -> Part {
        let context = builder.context();
        let load = |ty, offset| *builder.load(ty, builder.offset(address, offset));
        let word = |offset| load(context.pointer(), offset);
        let styled = Format { style: self.style, ..format };
        let referent = ty.strip_prefix("&mut ").or(ty.strip_prefix('&'));
        let wrapped = TRANSPARENT.iter().find_map(|start| ty.strip_prefix(start)?.strip_suffix('>'));

        if ty.starts_with('*') || referent.is_some() && self.name == "Pointer" {
            let format = Format { style: Style::LowerHex, alternate: true, ..format };
            Part::Scalar(ValueKind::Unsigned { bits: 64 }, format, load(context.int(64), 0))
        } else if referent == Some("str") {
            Part::Text { format: styled, start: word(0), length: load(context.int(64), SECOND_WORD) }
        } else if referent.is_some_and(|referent| self.is_own_trait_object(referent)) {
            let formatter = *builder.load(context.pointer(), builder.offset(word(SECOND_WORD), FIRST_METHOD));
            Part::Formatted { format, value: word(0), formatter, counts: [None; 2] }
        } else if let Some(referent) = referent {
            self.part(builder, referent, format, word(0))
        } else if let Some(inner) = wrapped.filter(|_| ty.starts_with(TRANSPARENT[0]) || self.style != Style::Debug) {
            self.part(builder, inner, format, address)
        } else if names::without_arguments(ty) == "core::fmt::Arguments" {
            Part::Arguments { template: word(0), arguments: word(SECOND_WORD) }
        } else if let Some((kind, stored_as)) = scalar(builder, ty) {
            let is_integer = matches!(kind, ValueKind::Signed { .. } | ValueKind::Unsigned { .. });
            let is_hex = is_integer && self.style == Style::Debug && format.style != Style::Display;
            Part::Scalar(kind, if is_hex { format } else { styled }, load(stored_as, 0))
        } else if let Some(&(_, display, debug)) = FIXED.iter().find(|(known, ..)| *known == ty) {
            Part::literal(if self.style == Style::Debug { debug } else { display })
        } else {
            Part::literal(format!("<{}>", without_paths(ty)))
        }
    }

    /// Whether `ty` is `dyn` this trait, perhaps with markers such as `Send`.
    fn is_own_trait_object(&self, ty: &str) -> bool {
        let bounds = ty.trim_matches(['(', ')']).strip_prefix("dyn core::fmt::");
        bounds.is_some_and(|bounds| bounds.split(' ').next() == Some(&self.name))
    }
}

/// From a name in debug info such as `fmt<u32>`.
fn described_argument(function: Function) -> Option<String> {
    Some(function.subprogram()?.source_name().strip_prefix("fmt<")?.strip_suffix('>')?.to_owned())
}

/// The type of the formatter to which that of `&T` passes what it loads.
fn delegate(function: Function) -> Option<String> {
    let reference = function.params().first().copied();
    let mut calls =
        function.insts().into_iter().filter(|inst| inst.called_function().is_some_and(|it| !it.is_intrinsic()));
    let call = calls.next()?;
    let load = call.args().first()?.as_inst().filter(|inst| inst.is(Opcode::LLVMLoad))?;
    let inner = call.called_function().filter(|_| Some(load.operand(0)) == reference)?;
    Some(Formatter::of(Some(inner).filter(|&inner| inner != function)?)?.ty)
}

fn scalar(builder: &Builder, ty: &str) -> Option<(ValueKind, Type)> {
    let context = builder.context();
    Some(match ty {
        "f32" => (ValueKind::F32, context.float()),
        "f64" => (ValueKind::F64, context.double()),
        "bool" => (ValueKind::Bool, context.int(8)),
        "char" => (ValueKind::Char, context.int(32)),
        _ => {
            let size = ty.strip_prefix(['i', 'u'])?;
            let bits = if size == "size" { 64 } else { size.parse().ok()? };
            let kind = if ty.starts_with('i') { ValueKind::Signed { bits } } else { ValueKind::Unsigned { bits } };
            (kind, context.int(bits.into()))
        }
    })
}

/// `core::option::Option<app::Cell>` is `Option<Cell>`.
fn without_paths(ty: &str) -> String {
    let is_in_path = |character: char| character.is_alphanumeric() || "_:{}#".contains(character);
    ty.split_inclusive(|character| !is_in_path(character)).filter_map(|path| path.rsplit("::").next()).collect()
}

//! Single facts about a type in Rust's debug info.

use std::path::PathBuf;

use kernlift_bundle::closures::Family;
use kernlift_llvm::{Function, Global, Metadata};

use crate::closures::digest;
use crate::entries::source_type::{SourceType, tag};
use crate::names::{split_outside_brackets, without_arguments};

// Operands of a type.
const VTABLE_HOLDER: usize = 7;
const TEMPLATE_PARAMS: usize = 8;
const IDENTIFIER: usize = 9;
const DISCRIMINATOR: usize = 10;

fn is_composite(ty: SourceType) -> bool {
    matches!(ty.tag(), Some(tag::STRUCTURE | tag::UNION | tag::VARIANT_PART))
}

fn of_composite(ty: SourceType, operand: usize) -> Option<Metadata> {
    ty.0.filter(|_| is_composite(ty))?.operand(operand)
}

pub fn alignment(ty: SourceType) -> usize {
    // A number's is not stated.
    ty.bytes("align").unwrap_or(ty.size().next_power_of_two().min(16)).max(1) as usize
}

pub fn unique_name(ty: SourceType) -> Option<String> {
    of_composite(ty, IDENTIFIER)?.as_string()
}

/// Such as `alloc::vec::Vec`. Empty for a type that no module declares.
pub fn path_of(ty: SourceType) -> String {
    let Some(mut path) = ty.0.filter(|_| is_composite(ty)).map(Metadata::namespaces).filter(|path| !path.is_empty())
    else {
        return String::new();
    };
    path.push(without_arguments(&ty.name()).to_owned());
    path.join("::")
}

pub fn is_runtimes(ty: SourceType) -> bool {
    path_of(ty).starts_with("kernlift::")
}

pub fn is_closure(ty: SourceType) -> bool {
    ty.name().starts_with("{closure_env#")
}

/// The `T` of `Vec<T>`.
pub fn first_argument(ty: SourceType) -> Option<SourceType> {
    const TYPE: usize = 1;
    Some(SourceType(of_composite(ty, TEMPLATE_PARAMS)?.operand(0)?.operand(TYPE)))
}

/// The member that tells an enum's variants apart.
pub fn discriminant(variant_part: SourceType) -> Option<SourceType> {
    Some(SourceType(Some(of_composite(variant_part, DISCRIMINATOR)?)))
}

pub fn tag_value(variant: SourceType, size: usize) -> Option<u128> {
    let value: i128 = variant.0?.field("extraData")?.rsplit(' ').next()?.parse().ok()?;
    Some(value.cast_unsigned() & u128::MAX.checked_shr(128 - 8 * size as u32)?)
}

fn result_and_params(function_type: SourceType) -> Option<Vec<SourceType>> {
    // LLVM's C API gives a list of only a null, which is that of `fn()`, as an empty one.
    function_type.result_and_params().map(|types| if types.is_empty() { vec![SourceType(None)] } else { types })
}

fn types_of(function: Function) -> Option<Vec<SourceType>> {
    result_and_params(SourceType::of_subprogram(function.subprogram()?))
}

pub fn params(function: Function) -> Option<Vec<SourceType>> {
    Some(types_of(function)?.get(1..)?.to_vec())
}

/// What has no size is left out, as is the first parameter of a closure that became a function pointer.
fn family(types: &[SourceType]) -> Option<Family> {
    let spell = |ty: &SourceType| (ty.size() > 0).then(|| format!("{} of {} bytes,", ty.name(), ty.size()));
    let (result, params) = types.split_first()?;
    Some(digest(format!(
        "fn({}) -> {}",
        String::from_iter(params.iter().filter_map(spell)),
        spell(result).unwrap_or_default()
    )))
}

/// Of the pointers that may point to `function`.
pub fn family_of(function: Function) -> Option<Family> {
    family(&types_of(function)?)
}

/// `None` unless it points to a function.
pub fn family_of_pointer(pointer: SourceType) -> Option<Family> {
    let function = Some(pointer.base()).filter(|pointee| pointee.tag() == Some(tag::SUBROUTINE))?;
    family(&result_and_params(function)?)
}

/// Of `dyn Trait<A, Output=B> + Send`, which has the vtables of `Trait<A>`. `None` for any other type.
pub fn family_of_object(ty: SourceType) -> Option<Family> {
    let name = ty.name();
    let bounds =
        name.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(&name).strip_prefix("dyn ")?;
    Some(family_of_trait(split_outside_brackets(bounds, " + ")[0]))
}

fn family_of_trait(name: &str) -> Family {
    let (path, arguments) = name.strip_suffix('>').and_then(|name| name.split_once('<')).unwrap_or((name, ""));
    let is_argument = |argument: &&str| split_outside_brackets(argument, "=").len() == 1;
    let arguments = split_outside_brackets(arguments, ",").into_iter().filter(is_argument).map(str::trim);
    digest(format!("dyn {path}<{}>", arguments.collect::<Vec<_>>().join(",")))
}

/// The name of the type that `variable` is a vtable for, the trait's family, and that type.
pub fn of_vtable(variable: Global) -> Option<(String, Family, SourceType)> {
    let (table, _) = of_variable(variable)?;
    let name = table.name();
    let [ty, implemented] =
        split_outside_brackets(name.strip_prefix('<')?.strip_suffix(">::{vtable_type}")?, " as ")[..]
    else {
        return None;
    };
    Some((ty.replace("_env#", "#"), family_of_trait(implemented), SourceType(of_composite(table, VTABLE_HOLDER))))
}

/// Whether code that borrows such a value could change it, or what it points to. The runtime's types do not count.
pub fn holds_cell(ty: SourceType) -> bool {
    fn search(ty: SourceType, seen: &mut Vec<String>) -> bool {
        let path = path_of(ty);
        if let Some(name) = unique_name(ty) {
            if seen.contains(&name) || is_runtimes(ty) && !is_closure(ty) {
                return false;
            }
            seen.push(name);
        }
        let inside = match ty.tag() {
            Some(tag::POINTER | tag::ARRAY | tag::MEMBER) => vec![ty.base()],
            // These count their users in cells, and a `Vec`'s pointer has no type.
            _ if path.starts_with("alloc::") && first_argument(ty).is_some() => Vec::from_iter(first_argument(ty)),
            Some(tag::STRUCTURE | tag::UNION | tag::VARIANT_PART) => ty.elements(),
            _ => Vec::new(),
        };
        path == "core::cell::UnsafeCell" || inside.into_iter().any(|ty| search(ty, seen))
    }
    search(ty, &mut Vec::new())
}

/// The path of the function that the runtime's closure `work` calls.
pub fn users_closure(work: SourceType) -> Vec<String> {
    let inner = |ty: &SourceType| match ty.tag() {
        Some(tag::POINTER) if ty.name().starts_with('&') => Some(ty.base()),
        _ if is_runtimes(*ty) => ty.elements().into_iter().find(|it| it.name() == "function").map(SourceType::base),
        _ => None,
    };
    let function = std::iter::successors(Some(work), inner).last().filter(|&ty| is_closure(ty));
    let path = function.map_or("kernlift::launch".into(), |ty| path_of(ty).replace("_env#", "#"));
    // The last segment names the entry in a profiler.
    path.splitn(2, "::").map(str::to_owned).collect()
}

/// The type of a `static`, and the file that declares it.
pub fn of_variable(variable: Global) -> Option<(SourceType, PathBuf)> {
    const FILE: usize = 2;
    const TYPE: usize = 3;
    let described = variable.debug_variable()?;
    let file = described.operand(FILE)?;
    let [name, folder] = [0, 1].map(|at| file.operand(at).and_then(|text| text.as_string()).unwrap_or_default());
    Some((SourceType(described.operand(TYPE)), PathBuf::from(folder).join(name)))
}

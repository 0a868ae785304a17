//! The structs that an entry's pointers lead to: from debug info, or else from how the IR indexes them.

use indexmap::{IndexMap, IndexSet};
use kernlift_bundle::{Element, Entry, Field, FieldKind, ParamKind, Scalar, StructType, Structs};
use kernlift_llvm::{Function, Layout, Metadata, Opcode, Type, TypeKind, Value};

use super::signature::variables;
use super::source_type::{SourceType, tag};
use crate::input::NimParam;

/// A struct of a large program leads to most of its others. The nearest ones are kept.
const MOST_TYPES: usize = 48;

const UNTYPED: ParamKind = ParamKind::Pointer { element: Element { scalar: None, size: 0 }, writable: true };

/// Makes each pointer to a struct an untyped one.
pub fn forget(entry: &mut Entry) {
    for param in &mut entry.params {
        if let ParamKind::Pointer { element: element @ Element { scalar: None, .. }, .. } = &mut param.kind {
            element.size = 0;
        }
    }
}

pub fn describe(entry: &mut Entry, function: Function, layout: Layout) {
    let variables = function.subprogram().map(variables).unwrap_or_default();
    let structs = match variables.is_empty() {
        true => from_machine(entry, function, layout),
        false => from_source(entry, function, &variables),
    };
    entry.structs = if structs.is_empty() { Structs::default() } else { structs };
}

fn from_source(entry: &Entry, function: Function, variables: &[(String, SourceType)]) -> Structs {
    let mut known = Known::default();
    let name_in_source = |name: &String| NimParam::of(function, name).map_or(name.clone(), |param| param.name);
    let of_param = |param: &kernlift_bundle::Param| {
        let (_, ty) = variables.iter().find(|(name, _)| name_in_source(name) == param.name)?;
        known.pointee(*ty)
    };
    let of_params: Vec<_> = entry.params.iter().map(of_param).collect();
    // What an untyped pointer leads to is known only from the local that it is cast to.
    let is_opaque = |kind| matches!(kind, ParamKind::Pointer { element: Element { scalar: None, .. }, .. });
    if entry.params.iter().any(|param| is_opaque(param.kind)) {
        variables.iter().for_each(|(_, ty)| _ = known.pointee(*ty));
    }
    let mut types = Vec::new();
    while let Some((&node, name)) = known.0.get_index(types.len()) {
        let (ty, name) = (SourceType(Some(node)), name.clone());
        types.push(StructType { name, bytes: ty.size(), fields: known.fields(ty, 0) });
    }
    Structs { types, of_params }
}

/// Each struct with its name, which may be that of a typedef.
#[derive(Default)]
struct Known(IndexMap<Metadata, String>);

impl Known {
    fn number(&mut self, ty: SourceType) -> Option<usize> {
        let node =
            ty.plain().0.filter(|_| matches!(ty.plain().tag(), Some(tag::STRUCTURE | tag::CLASS)) && ty.size() > 0)?;
        if self.0.len() < MOST_TYPES {
            let name = ty.layers().map(SourceType::name).find(|name| !name.is_empty());
            self.0.entry(node).or_insert(name.unwrap_or_default());
        }
        self.0.get_index_of(&node)
    }

    fn pointee(&mut self, ty: SourceType) -> Option<usize> {
        let is_pointer = matches!(ty.plain().tag(), Some(tag::POINTER | tag::REFERENCE));
        is_pointer.then(|| self.number(ty.plain().base()))?
    }

    fn fields(&mut self, ty: SourceType, start: u64) -> Vec<Field> {
        let mut fields = Vec::new();
        for (member, node) in ty.plain().elements().into_iter().filter_map(|member| Some((member, member.0?))) {
            if !matches!(member.tag(), Some(tag::MEMBER | tag::INHERITANCE)) {
                continue;
            }
            let flags = node.field("flags").unwrap_or_default();
            let offset = start + member.offset() as u64;
            let own = member.base();
            if ["StaticMember", "BitField", "Virtual"].iter().any(|flag| flags.contains(flag)) || own.size() == 0 {
                continue;
            }
            if member.tag() == Some(tag::INHERITANCE) {
                fields.extend(self.fields(own, offset));
                continue;
            }
            let kind = match own.param_kind(false) {
                Some(kind) => FieldKind::Plain { kind, pointee: self.pointee(own) },
                None => self.number(own).map_or(FieldKind::Array(own.element()), FieldKind::Struct),
            };
            fields.push(Field { name: member.name(), offset, kind });
        }
        fields
    }
}

fn from_machine(entry: &Entry, function: Function, layout: Layout) -> Structs {
    let (mut known, params) = (IndexSet::new(), function.params());
    let params = params.iter().skip(params.len().saturating_sub(entry.params.len()));
    let of_params = params.map(|&param| Some(known.insert_full(indexed_as(param, 4)?).0)).collect();
    let mut types = Vec::new();
    while let Some(&ty) = known.get_index(types.len()) {
        let field = |(at, field): (usize, Type)| {
            let plain = |kind| FieldKind::Plain { kind, pointee: None };
            let kind = match field.kind() {
                TypeKind::Pointer { .. } => plain(UNTYPED),
                TypeKind::Int(bits @ (8 | 16 | 32 | 64)) => plain(ParamKind::Bits(bits as u8)),
                TypeKind::Float => plain(ParamKind::Scalar(Scalar::F32)),
                TypeKind::Double => plain(ParamKind::Scalar(Scalar::F64)),
                TypeKind::Struct => FieldKind::Struct(known.insert_full(field).0),
                _ => FieldKind::Array(Element { scalar: None, size: layout.size(field) }),
            };
            Field { name: String::new(), offset: layout.field_offset(ty, at), kind }
        };
        let fields = ty.fields().into_iter().enumerate().map(field).collect();
        types.push(StructType { name: String::new(), bytes: layout.size(ty), fields });
    }
    Structs { types, of_params }
}

/// The struct as which `pointer` is indexed, also after a stay in a local variable, or in a callee.
fn indexed_as(pointer: Value, depth: usize) -> Option<Type> {
    let further = |value: Value| indexed_as(value, depth.checked_sub(1)?);
    pointer.users().into_iter().filter_map(Value::as_inst).find_map(|user| match user.opcode() {
        Opcode::LLVMGetElementPtr => Some(user.indexed_type()).filter(|ty| ty.kind() == TypeKind::Struct),
        Opcode::LLVMBitCast | Opcode::LLVMAddrSpaceCast => further(*user),
        Opcode::LLVMStore if user.operand(1).operation() == Some(Opcode::LLVMAlloca) => {
            let loads = user.operand(1).users().into_iter().filter(|it| it.operation() == Some(Opcode::LLVMLoad));
            loads.filter(|_| user.operand(0) == pointer).find_map(further)
        }
        Opcode::LLVMCall => {
            let params = user.args().into_iter().zip(user.called_function()?.params());
            params.filter(|&(arg, _)| arg == pointer).find_map(|(_, param)| further(param))
        }
        _ => None,
    })
}

//! The structs that an entry's pointers lead to, so that a launch can build them from buffers and numbers.

use serde::{Deserialize, Serialize};

use crate::{Element, ParamKind};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Structs {
    /// They refer to each other by their positions here.
    pub types: Vec<StructType>,
    /// For each of the entry's parameters, the struct that it points to. It may be cut short.
    pub of_params: Vec<Option<usize>>,
}

impl Structs {
    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StructType {
    pub name: String,
    pub bytes: u64,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// Empty where the input has no debug info.
    pub name: String,
    pub offset: u64,
    pub kind: FieldKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    /// A number, a pointer or a slice, laid out as its machine parameters in a row. A pointer may lead to a struct.
    Plain { kind: ParamKind, pointee: Option<usize> },
    /// A struct that lies within this one.
    Struct(usize),
    /// An array that lies within the struct, or anything else. The element's size is that of the whole.
    Array(Element),
}

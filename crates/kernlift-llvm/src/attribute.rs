//! Attributes of functions and calls.

use crate::library::sys::*;
use crate::{Context, Function, Type, Value, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Attribute(LLVMAttributeRef);

/// What an attribute describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Function,
    Result,
    Param(usize),
}

/// The attributes of one function or one call.
#[derive(Clone, Copy)]
pub struct Attributes {
    owner: Value,
    is_call: bool,
}

impl Place {
    fn index(self) -> u32 {
        match self {
            Self::Function => u32::MAX,
            Self::Result => 0,
            Self::Param(index) => index as u32 + 1,
        }
    }
}

fn kind_named(name: &str) -> u32 {
    let kind = llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
    assert!(kind != 0, "LLVM has no attribute `{name}`");
    kind
}

impl Context {
    /// One of LLVM's own, such as `noinline` or `align`. `value` is 0 for those that take none.
    pub fn attribute(self, name: &str, value: u64) -> Attribute {
        Attribute(llvm!(LLVMCreateEnumAttribute(self.0, kind_named(name), value)))
    }

    /// For a 64-bit parameter that is below `limit`.
    pub fn range_attribute(self, limit: u64) -> Attribute {
        Attribute(llvm!(LLVMCreateConstantRangeAttribute(self.0, kind_named("range"), 64, &0, &limit)))
    }

    /// One in quotes, such as `"target-cpu"="x86-64-v3"`.
    pub fn string_attribute(self, key: &str, value: &str) -> Attribute {
        let (key_length, value_length) = (key.len() as u32, value.len() as u32);
        Attribute(llvm!(LLVMCreateStringAttribute(
            self.0,
            key.as_ptr().cast(),
            key_length,
            value.as_ptr().cast(),
            value_length
        )))
    }
}

impl Attribute {
    /// The key of an attribute in quotes.
    pub fn key(self) -> Option<String> {
        (llvm!(LLVMIsStringAttribute(self.0)) != 0).then(|| {
            let mut length = 0;
            let start = llvm!(LLVMGetStringAttributeKind(self.0, &mut length));
            text::borrowed(start, length as usize)
        })
    }

    /// The number of an attribute such as `align`.
    pub fn number(self) -> Option<u64> {
        (llvm!(LLVMIsEnumAttribute(self.0)) != 0).then(|| llvm!(LLVMGetEnumAttributeValue(self.0)))
    }

    /// The type of an attribute such as `byval`.
    pub fn ty(self) -> Option<Type> {
        (llvm!(LLVMIsTypeAttribute(self.0)) != 0).then(|| Type(llvm!(LLVMGetTypeAttributeValue(self.0))))
    }
}

/// Calls the function's or the call site's form of an accessor.
macro_rules! either {
    ($self:ident, $of_function:ident, $of_call:ident, $($arg:expr),*) => {
        if $self.is_call { llvm!($of_call($self.owner.0, $($arg),*)) } else { llvm!($of_function($self.owner.0, $($arg),*)) }
    };
}

impl Attributes {
    pub(crate) fn of_function(function: Function) -> Self {
        Self { owner: function.value(), is_call: false }
    }

    pub(crate) fn of_call(owner: Value) -> Self {
        Self { owner, is_call: true }
    }

    pub fn at(self, place: Place) -> Vec<Attribute> {
        let count = either!(self, LLVMGetAttributeCountAtIndex, LLVMGetCallSiteAttributeCount, place.index());
        let fill = |out| either!(self, LLVMGetAttributesAtIndex, LLVMGetCallSiteAttributes, place.index(), out);
        text::filled(count, fill).into_iter().map(Attribute).collect()
    }

    pub fn get(self, place: Place, name: &str) -> Option<Attribute> {
        let found =
            either!(self, LLVMGetEnumAttributeAtIndex, LLVMGetCallSiteEnumAttribute, place.index(), kind_named(name));
        (!found.is_null()).then_some(Attribute(found))
    }

    /// The value of the function's attribute in quotes.
    pub fn string(self, key: &str) -> Option<String> {
        let attribute = self.at(Place::Function).into_iter().find(|it| it.key().is_some_and(|own| own == key))?;
        let mut length = 0;
        let start = llvm!(LLVMGetStringAttributeValue(attribute.0, &mut length));
        Some(text::borrowed(start, length as usize))
    }

    /// Whether the function as a whole has this one of LLVM's own.
    pub fn has(self, name: &str) -> bool {
        self.get(Place::Function, name).is_some()
    }

    pub fn add(self, place: Place, attribute: Attribute) {
        either!(self, LLVMAddAttributeAtIndex, LLVMAddCallSiteAttribute, place.index(), attribute.0);
    }

    /// Gives the function as a whole these of LLVM's own, which take no value.
    pub fn set(self, names: &[&str]) {
        for name in names {
            self.add(Place::Function, self.owner.ty().context().attribute(name, 0));
        }
    }

    pub fn set_string(self, key: &str, value: &str) {
        self.add(Place::Function, self.owner.ty().context().string_attribute(key, value));
    }

    pub fn remove(self, place: Place, names: &[&str]) {
        for name in names {
            either!(
                self,
                LLVMRemoveEnumAttributeAtIndex,
                LLVMRemoveCallSiteEnumAttribute,
                place.index(),
                kind_named(name)
            );
        }
    }

    pub fn remove_string(self, place: Place, key: &str) {
        let (start, length) = (key.as_ptr().cast(), key.len() as u32);
        either!(
            self,
            LLVMRemoveStringAttributeAtIndex,
            LLVMRemoveCallSiteStringAttribute,
            place.index(),
            start,
            length
        );
    }

    /// Adds those of `other`'s function, result and first `params` parameters.
    pub fn copy_from(self, other: Attributes, params: usize) {
        for place in [Place::Function, Place::Result].into_iter().chain((0..params).map(Place::Param)) {
            other.at(place).into_iter().for_each(|attribute| self.add(place, attribute));
        }
    }
}

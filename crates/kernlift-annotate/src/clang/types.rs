//! A C++ type, with its aliases resolved.

use std::marker::PhantomData;

use clang_sys::*;

use super::cursor::{collect, collected};
use super::{Cursor, TranslationUnit, string};

#[derive(Clone, Copy)]
pub struct Type<'u>(CXType, PhantomData<&'u TranslationUnit>);

impl<'u> Type<'u> {
    pub(super) fn new(raw: CXType) -> Self {
        Self(clang!(clang_getCanonicalType(raw)), PhantomData)
    }

    pub fn is_reference(self) -> bool {
        [CXType_LValueReference, CXType_RValueReference].contains(&self.0.kind)
    }

    pub fn is_pointer(self) -> bool {
        [CXType_Pointer, CXType_MemberPointer].contains(&self.0.kind)
    }

    pub fn is_array(self) -> bool {
        [CXType_ConstantArray, CXType_IncompleteArray, CXType_VariableArray].contains(&self.0.kind)
    }

    pub fn is_const(self) -> bool {
        clang!(clang_isConstQualifiedType(self.0)) != 0 || self.is_array() && self.element().is_const()
    }

    pub fn length(self) -> usize {
        clang!(clang_getArraySize(self.0)).max(0) as usize
    }

    pub fn element(self) -> Self {
        Self::new(clang!(clang_getArrayElementType(self.0)))
    }

    pub fn pointee(self) -> Self {
        Self::new(clang!(clang_getPointeeType(self.0)))
    }

    pub fn without_reference(self) -> Self {
        if self.is_reference() { self.pointee() } else { self }
    }

    /// Without a reference or `const`.
    pub fn plain_name(self) -> String {
        let name = string(clang!(clang_getTypeSpelling(self.without_reference().0)));
        name.trim_start_matches("const ").trim_end_matches("const").to_owned()
    }

    /// A class, or the template that a dependent type names.
    pub fn declaration(self) -> Option<Cursor<'u>> {
        Cursor::new(clang!(clang_getTypeDeclaration(self.0))).map(Cursor::first_declaration)
    }

    /// The class of an object, or of an array's elements.
    pub fn class(self) -> Option<Cursor<'u>> {
        if self.is_array() { self.element().class() } else { self.declaration().filter(|class| class.is_class()) }
    }

    pub fn fields(self) -> Vec<Cursor<'u>> {
        collected(|list| clang!(clang_Type_visitFields(self.0, collect, list)))
    }

    /// None if this libclang cannot list them.
    pub fn bases(self) -> Option<Vec<Cursor<'u>>> {
        clang_visitCXXBaseClasses::is_loaded()
            .then(|| collected(|list| clang!(clang_visitCXXBaseClasses(self.0, collect, list))))
    }

    pub fn template_argument(self, index: u32) -> Self {
        Self::new(clang!(clang_Type_getTemplateArgumentAsType(self.0, index)))
    }
}

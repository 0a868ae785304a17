//! A node of the syntax tree, and a position in the text.

use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::iter::successors;
use std::marker::PhantomData;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::ptr::null_mut;

use clang_sys::*;

use super::{TranslationUnit, Type, bytes, string};

#[derive(Clone, Copy)]
pub struct Cursor<'u>(CXCursor, PhantomData<&'u TranslationUnit>);

#[derive(Clone, Copy)]
pub struct Location<'u> {
    pub(super) raw: CXSourceLocation,
    unit: PhantomData<&'u TranslationUnit>,
}

/// Methods that are one call of libclang.
macro_rules! queries {
    ($result:ty, $convert:expr; $($(#[$doc:meta])* $method:ident = $function:ident,)*) => {
        $($(#[$doc])* pub fn $method(self) -> $result { $convert(clang!($function(self.0))) })*
    };
}

impl<'u> Cursor<'u> {
    pub(super) fn new(raw: CXCursor) -> Option<Self> {
        (clang!(clang_isInvalid(raw.kind)) == 0).then_some(Self(raw, PhantomData))
    }

    queries! { Option<Self>, Self::new;
        referenced = clang_getCursorReferenced,
        definition = clang_getCursorDefinition,
        /// What a declaration is a member of, wherever it stands.
        owner = clang_getCursorSemanticParent,
        /// What a declaration stands in.
        surroundings = clang_getCursorLexicalParent,
        /// What it is an instance or a specialisation of.
        template = clang_getSpecializedCursorTemplate,
    }

    queries! { bool, |answer| answer == 1;
        is_definition = clang_isCursorDefinition,
        is_const_method = clang_CXXMethod_isConst,
        is_virtual = clang_CXXMethod_isVirtual,
        is_pure = clang_CXXMethod_isPureVirtual,
        /// Also of a member that the compiler declares.
        is_defaulted = clang_CXXMethod_isDefaulted,
        is_default_constructor = clang_CXXConstructor_isDefaultConstructor,
        is_copy_constructor = clang_CXXConstructor_isCopyConstructor,
        is_move_constructor = clang_CXXConstructor_isMoveConstructor,
    }

    queries! { String, string;
        name = clang_getCursorSpelling,
        /// The same for all declarations of one thing, in any source.
        symbol = clang_getCursorUSR,
    }

    queries! { Type<'u>, Type::new;
        type_ = clang_getCursorType,
        result_type = clang_getCursorResultType,
    }

    pub fn kind(self) -> CXCursorKind {
        self.0.kind
    }

    pub fn is_expression(self) -> bool {
        clang!(clang_isExpression(self.kind())) != 0
    }

    pub fn is_declaration(self) -> bool {
        clang!(clang_isDeclaration(self.kind())) != 0
    }

    pub fn is_function(self) -> bool {
        let methods = [CXCursor_CXXMethod, CXCursor_Constructor, CXCursor_Destructor, CXCursor_ConversionFunction];
        [CXCursor_FunctionDecl, CXCursor_FunctionTemplate].contains(&self.kind()) || methods.contains(&self.kind())
    }

    pub fn is_class(self) -> bool {
        [CXCursor_StructDecl, CXCursor_ClassDecl, CXCursor_UnionDecl].contains(&self.kind())
    }

    pub fn is_template(self) -> bool {
        [CXCursor_FunctionTemplate, CXCursor_ClassTemplate, CXCursor_ClassTemplatePartialSpecialization]
            .contains(&self.kind())
    }

    /// A constructor that `using` brings in has its base's name.
    pub fn is_inherited_constructor(self) -> bool {
        self.kind() == CXCursor_Constructor
            && self.class().is_some_and(|class| !self.is_defaulted() && class.name() != self.name())
    }

    // The next four of libclang's functions take any cursor for a declaration.

    pub fn is_inline(self) -> bool {
        self.is_declaration() && clang!(clang_Cursor_isFunctionInlined(self.0)) == 1
    }

    pub fn has_global_storage(self) -> bool {
        self.is_declaration() && clang!(clang_Cursor_hasVarDeclGlobalStorage(self.0)) == 1
    }

    pub fn is_extern(self) -> bool {
        self.is_declaration() && clang!(clang_Cursor_hasVarDeclExternalStorage(self.0)) == 1
    }

    /// Of a variable, or a parameter's default.
    pub fn initialiser(self) -> Option<Self> {
        self.is_declaration().then(|| clang!(clang_Cursor_getVarDeclInitializer(self.0))).and_then(Self::new)
    }

    pub fn is_deleted(self) -> bool {
        clang!(clang_getCursorAvailability(self.0)) == CXAvailability_NotAvailable
    }

    pub fn has_external_linkage(self) -> bool {
        clang!(clang_getCursorLinkage(self.0)) == CXLinkage_External
    }

    /// Whether an expression, or a variable's first value, is known to the compiler.
    pub fn is_constant(self) -> bool {
        let value = clang!(clang_Cursor_Evaluate(self.0));
        !value.is_null() && {
            clang!(clang_EvalResult_dispose(value));
            true
        }
    }

    pub fn first_declaration(self) -> Self {
        Self(clang!(clang_getCanonicalCursor(self.0)), PhantomData)
    }

    /// The class that it is a member of.
    pub fn class(self) -> Option<Self> {
        self.owner().filter(|owner| owner.is_class()).map(Self::first_declaration)
    }

    /// The classes, functions and namespaces around it, innermost first.
    pub fn owners(self) -> impl Iterator<Item = Self> {
        successors(self.owner(), |owner| owner.owner()).filter(|owner| owner.is_declaration())
    }

    /// With its classes and namespaces, but for those that the library keeps to itself.
    pub fn full_name(self) -> String {
        let owners = self.owners().take_while(|owner| !owner.is_function()).map(Self::name);
        let is_shown = |name: &String| !name.is_empty() && !name.starts_with("__") && !name.starts_with('(');
        owners.filter(is_shown).fold(self.name(), |inner, owner| format!("{owner}::{inner}"))
    }

    /// A declaration as clang would write it, with macros expanded and without a body.
    pub fn printed(self) -> String {
        let policy = clang!(clang_getCursorPrintingPolicy(self.0));
        clang!(clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1));
        let text = string(clang!(clang_getCursorPrettyPrinted(self.0, policy)));
        clang!(clang_PrintingPolicy_dispose(policy));
        text
    }

    pub fn children(self) -> Vec<Self> {
        extern "C" fn visit(child: CXCursor, _: CXCursor, list: CXClientData) -> CXChildVisitResult {
            collect(child, list)
        }
        collected(|list| clang!(clang_visitChildren(self.0, visit, list)))
    }

    /// A function's parameters, or a call's arguments.
    pub fn arguments(self) -> Vec<Self> {
        let count = clang!(clang_Cursor_getNumArguments(self.0)).max(0) as u32;
        (0..count).filter_map(|index| Self::new(clang!(clang_Cursor_getArgument(self.0, index)))).collect()
    }

    /// What a name in a template may come to mean.
    pub fn candidates(self) -> Vec<Self> {
        let count = clang!(clang_getNumOverloadedDecls(self.0));
        (0..count).filter_map(|index| Self::new(clang!(clang_getOverloadedDecl(self.0, index)))).collect()
    }

    pub fn overridden(self) -> Vec<Self> {
        let (mut list, mut count) = (null_mut(), 0);
        clang!(clang_getOverriddenCursors(self.0, &mut list, &mut count));
        // SAFETY: the list has `count` cursors.
        let methods = (0..count as usize).filter_map(|index| Self::new(unsafe { *list.add(index) })).collect();
        clang!(clang_disposeOverriddenCursors(list));
        methods
    }

    /// Of a declaration's name.
    pub fn location(self) -> Location<'u> {
        Location::new(clang!(clang_getCursorLocation(self.0)))
    }

    pub fn start(self) -> Location<'u> {
        Location::new(clang!(clang_getRangeStart(clang_getCursorExtent(self.0))))
    }

    pub fn end(self) -> Location<'u> {
        Location::new(clang!(clang_getRangeEnd(clang_getCursorExtent(self.0))))
    }
}

/// A visitor that adds to the list of [`collected`]. Every kind of visit goes on after this answer.
pub(super) extern "C" fn collect(cursor: CXCursor, list: CXClientData) -> CXVisitorResult {
    // SAFETY: this is the vector of `collected`, which nothing else uses during the visit.
    unsafe { &mut *list.cast::<Vec<CXCursor>>() }.push(cursor);
    CXVisit_Continue
}

pub(super) fn collected<'u, R>(visit: impl FnOnce(CXClientData) -> R) -> Vec<Cursor<'u>> {
    let mut list: Vec<CXCursor> = Vec::new();
    visit((&raw mut list).cast());
    list.into_iter().filter_map(Cursor::new).collect()
}

impl PartialEq for Cursor<'_> {
    fn eq(&self, other: &Self) -> bool {
        clang!(clang_equalCursors(self.0, other.0)) != 0
    }
}

impl Eq for Cursor<'_> {}

impl Hash for Cursor<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        clang!(clang_hashCursor(self.0)).hash(state);
    }
}

impl Location<'_> {
    pub(super) fn new(raw: CXSourceLocation) -> Self {
        Self { raw, unit: PhantomData }
    }

    /// Differs for each token of each use of a macro. An instance of a template has its pattern's.
    pub fn identity(self) -> u32 {
        self.raw.int_data
    }

    pub fn is_in_system_header(self) -> bool {
        clang!(clang_Location_isInSystemHeader(self.raw)) != 0
    }

    /// The file, as it was named, and the offset. For a macro's token, those of the outermost macro's use.
    pub fn in_file(self) -> Option<(PathBuf, usize)> {
        let (mut file, mut offset) = (null_mut(), 0);
        clang!(clang_getExpansionLocation(self.raw, &mut file, null_mut(), null_mut(), &mut offset));
        let name = || OsString::from_vec(bytes(clang!(clang_getFileName(file)))).into();
        (!file.is_null()).then(|| (name(), offset as usize))
    }
}

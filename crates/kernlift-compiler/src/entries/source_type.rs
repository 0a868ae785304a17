//! Types as debug info describes them.

use kernlift_bundle::{Element, ParamKind, Scalar};
use kernlift_llvm::Metadata;

// Operands of debug info.
const NAME: usize = 2;
const FUNCTION_TYPE: usize = 4;
const TYPE_LIST: usize = 5;
const BASE_TYPE: usize = 5;
const ELEMENTS: usize = 6;

/// DWARF's tags.
pub mod tag {
    pub const ARRAY: u16 = 0x01;
    pub const CLASS: u16 = 0x02;
    pub const ENUMERATION: u16 = 0x04;
    pub const MEMBER: u16 = 0x0d;
    pub const POINTER: u16 = 0x0f;
    pub const REFERENCE: u16 = 0x10;
    pub const STRUCTURE: u16 = 0x13;
    pub const SUBROUTINE: u16 = 0x15;
    pub const TYPEDEF: u16 = 0x16;
    pub const UNION: u16 = 0x17;
    pub const INHERITANCE: u16 = 0x1c;
    pub const BASE: u16 = 0x24;
    pub const CONST: u16 = 0x26;
    pub const VARIANT_PART: u16 = 0x33;
    pub const VOLATILE: u16 = 0x35;
    pub const RESTRICT: u16 = 0x37;
    pub const RVALUE_REFERENCE: u16 = 0x42;
    pub const ATOMIC: u16 = 0x47;
}

/// `None` is `void`.
#[derive(Clone, Copy)]
pub struct SourceType(pub Option<Metadata>);

impl SourceType {
    pub fn of_subprogram(subprogram: Metadata) -> Self {
        Self(subprogram.operand(FUNCTION_TYPE))
    }

    /// Of a function's type. Empty for `fn()`, and where the debug info holds only line tables.
    pub fn result_and_params(self) -> Option<Vec<Self>> {
        Some(self.0?.operand(TYPE_LIST)?.operands().into_iter().map(Self).collect())
    }

    pub fn tag(self) -> Option<u16> {
        self.0?.tag()
    }

    pub fn name(self) -> String {
        self.0.and_then(|node| node.operand(NAME)?.as_string()).unwrap_or_default()
    }

    pub fn base(self) -> Self {
        Self(self.0.and_then(|node| node.operand(BASE_TYPE)))
    }

    /// This type, and those under its typedefs and qualifiers.
    pub fn layers(self) -> impl Iterator<Item = Self> {
        use tag::*;
        let under =
            |ty: &Self| matches!(ty.tag(), Some(TYPEDEF | CONST | VOLATILE | RESTRICT | ATOMIC)).then(|| ty.base());
        std::iter::successors(Some(self), under)
    }

    pub fn plain(self) -> Self {
        self.layers().last().unwrap_or(self)
    }

    fn is_const(self) -> bool {
        self.layers()
            .any(|layer| layer.tag() == Some(tag::CONST) || layer.tag() == Some(tag::ARRAY) && layer.base().is_const())
    }

    /// In bytes.
    pub fn size(self) -> u64 {
        self.plain().0.and_then(Metadata::type_bits).unwrap_or(0) / 8
    }

    /// A field of its debug info that counts bits, such as `align`.
    pub fn bytes(self, field: &str) -> Option<u64> {
        Some(self.0?.field(field)?.parse::<u64>().ok()? / 8)
    }

    /// Of a member, in bytes.
    pub fn offset(self) -> usize {
        self.bytes("offset").unwrap_or(0) as usize
    }

    /// The members, variants or enumerators.
    pub fn elements(self) -> Vec<Self> {
        self.0.and_then(|node| node.operand(ELEMENTS)).into_iter().flat_map(Metadata::operands).map(Self).collect()
    }

    /// The members of a struct that take up space.
    fn fields(self) -> Vec<Self> {
        let is_struct = matches!(self.tag(), Some(tag::STRUCTURE | tag::CLASS));
        let members = Self(self.0.filter(|_| is_struct)).elements().into_iter();
        members.filter(|member| member.tag() == Some(tag::MEMBER) && member.size() > 0).collect()
    }

    /// Looks through enums, and through structs that only wrap one value.
    fn unwrapped(self) -> Self {
        let plain = self.plain();
        match plain.fields()[..] {
            [field] if field.size() == plain.size() => field.base().unwrapped(),
            _ if plain.tag() == Some(tag::ENUMERATION) => plain.base().unwrapped(),
            _ => plain,
        }
    }

    fn scalar(self) -> Option<Scalar> {
        use Scalar::*;
        let encoding = self.0.filter(|_| self.tag() == Some(tag::BASE))?.field("encoding")?;
        let choices: &[Scalar] = match encoding.strip_prefix("DW_ATE_")? {
            "boolean" => &[Bool],
            "float" => &[F32, F64],
            "signed" | "signed_char" => &[I8, I16, I32, I64],
            "unsigned" | "unsigned_char" | "UTF" => &[U8, U16, U32, U64],
            _ => &[],
        };
        choices.iter().copied().find(|scalar| scalar.size() as u64 == self.size())
    }

    pub fn element(self) -> Element {
        let inner = |ty: &Self| (ty.tag() == Some(tag::ARRAY)).then(|| ty.base().unwrapped());
        let innermost = std::iter::successors(Some(self.unwrapped()), inner).last();
        Element { scalar: innermost.and_then(Self::scalar), size: self.size() }
    }

    /// `None` for a type that a launch cannot pass. `is_frozen` says that the compiler rules out writes through it.
    pub fn param_kind(self, is_frozen: bool) -> Option<ParamKind> {
        let flags = self.plain().0?.field("flags").unwrap_or_default();
        let (ty, name) = (self.unwrapped(), self.unwrapped().name());
        // Either would own the buffer, and free it.
        if flags.contains("PassByReference") || name.starts_with("alloc::") {
            return None;
        }
        // A shared reference can be written through when it holds atomics or cells.
        let is_shared = name.starts_with('&') && !name.starts_with("&mut ");
        let is_writable =
            |pointee: Self| !(pointee.is_const() || name.starts_with("*const ") || is_shared && is_frozen);
        match ty.fields()[..] {
            [address, length] if address.name() == "data_ptr" && length.name() == "length" => {
                let pointee = address.base().base();
                Some(ParamKind::Slice { element: pointee.element(), writable: is_writable(pointee) })
            }
            _ if matches!(ty.tag(), Some(tag::POINTER | tag::REFERENCE | tag::RVALUE_REFERENCE)) => {
                Some(ParamKind::Pointer { element: ty.base().element(), writable: is_writable(ty.base()) })
            }
            _ => ty.scalar().map(ParamKind::Scalar),
        }
    }
}

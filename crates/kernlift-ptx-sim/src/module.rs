//! A loaded module, as its user sees it.

/// PTX loaded onto one [`crate::Device`]. Clones are cheap and name the same module.
#[derive(Clone)]
pub struct Module {
    entries: Vec<Entry>,
}

impl Module {
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.name == name)
    }

    /// A `.global` or `.const` variable.
    pub fn global(&self, _name: &str) -> Option<Global> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// The length of the parameter block that a launch takes: the end of the last parameter.
    pub parameter_bytes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    pub name: String,
    /// For an array, such as a struct passed by value, the type of an element.
    pub ty: Type,
    /// Whether it is declared `.ptr`. A plain `.u64` may be a pointer too.
    pub is_pointer: bool,
    pub size: usize,
    pub align: usize,
    /// Where it lies in the parameter block.
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Global {
    pub address: u64,
    pub size: usize,
}

/// PTX's fundamental types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    Pred,
    B8,
    B16,
    B32,
    B64,
    B128,
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
    F16,
    F16x2,
    Bf16,
    Bf16x2,
    F32,
    F64,
}

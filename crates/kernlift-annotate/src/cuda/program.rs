//! What the units declare and call, with nothing of libclang left in it.

use std::collections::HashMap;
use std::ops::BitOr;

use super::nim::Stub;
use crate::flags::Dialect;
use crate::source::Place;

pub type FunctionId = usize;
pub type EntityId = usize;

#[derive(Default)]
pub struct Program {
    pub functions: Vec<Function>,
    pub entities: Vec<Entity>,
    /// By unit and symbol.
    pub entity_ids: HashMap<(usize, String), EntityId>,
}

/// Which of the compiler's passes sees a function.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Host,
    Device,
    Both,
}

#[derive(Clone, Copy, Default)]
pub struct Spaces {
    pub host: bool,
    pub device: bool,
    pub kernel: bool,
}

/// What is written once and marked as one: a function, a template, a lambda or one of Nim's constants.
pub struct Entity {
    pub dialect: Dialect,
    pub declarations: Vec<Declaration>,
    /// For clang, an explicit specialisation must have the spaces of its template.
    pub template: Option<EntityId>,
    pub stub: Option<Stub>,
}

pub struct Declaration {
    /// Where a mark goes. None if that is in a file that is not edited.
    pub spot: Option<Place>,
    /// Those that are written in it.
    pub spaces: Spaces,
    /// The offsets of a stub's opening and closing brace.
    pub body: Option<(usize, usize)>,
}

/// One function of one pass of one unit. Each instance of a template is its own.
pub struct Function {
    pub name: String,
    pub place: Option<Place>,
    pub unit: usize,
    pub dialect: Dialect,
    pub pass: Pass,
    pub kind: Kind,
    /// If other units can call it.
    pub symbol: Option<String>,
    pub lacks_body: bool,
    /// A template, or an instance of one.
    pub is_generic: bool,
    pub root: Option<Root>,
    pub uses: Vec<Use>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Written(EntityId),
    /// It has the spaces of the function that it stands in.
    Lambda {
        entity: EntityId,
        within: Option<FunctionId>,
    },
    /// The compiler works out its spaces: a defaulted member, or the first value of a device's variable.
    Implicit,
    /// It is declared in a file that is not edited.
    Foreign {
        spaces: Spaces,
        is_constexpr: bool,
    },
    /// A table or a string of Nim's.
    Constant(EntityId),
}

/// Why a function is compiled for the device, whether or not anything calls it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Kernel,
    DeviceCode,
}

pub struct Use {
    /// None in a file that is not edited.
    pub place: Option<Place>,
    pub target: Target,
}

#[derive(Clone, PartialEq)]
pub enum Target {
    /// A call, an address, or a virtual function that must have the same spaces.
    Function(FunctionId),
    /// A lambda that is written here.
    Lambda(FunctionId),
    /// Something that the host lacks, such as `threadIdx`.
    DeviceOnly,
    Obstacle(Obstacle),
}

#[derive(Clone, PartialEq)]
pub enum Obstacle {
    Exceptions,
    TypeInformation,
    Variable(String),
    Table(String),
}

impl Program {
    pub fn entity_of(&self, function: FunctionId) -> Option<EntityId> {
        match self.functions[function].kind {
            Kind::Written(entity) | Kind::Lambda { entity, .. } | Kind::Constant(entity) => Some(entity),
            Kind::Implicit | Kind::Foreign { .. } => None,
        }
    }

    pub fn spaces_of(&self, function: FunctionId) -> Spaces {
        match self.functions[function].kind {
            Kind::Foreign { spaces, .. } => spaces,
            _ => self.entity_of(function).map(|entity| self.entities[entity].spaces()).unwrap_or_default(),
        }
    }
}

impl Entity {
    pub fn spaces(&self) -> Spaces {
        self.declarations.iter().map(|declaration| declaration.spaces).fold(Spaces::default(), Spaces::bitor)
    }
}

impl Function {
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.uses.iter().filter_map(|used| if let Target::Function(callee) = used.target { Some(callee) } else { None })
    }
}

impl Spaces {
    pub fn has_device(self) -> bool {
        self.device || self.kernel
    }

    pub fn is_device_only(self) -> bool {
        self.device && !self.host
    }
}

impl BitOr for Spaces {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { host: self.host | other.host, device: self.device | other.device, kernel: self.kernel | other.kernel }
    }
}

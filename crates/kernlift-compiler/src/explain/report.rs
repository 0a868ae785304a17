//! What `explain` finds. Its JSON form is these types as serde writes them.

use serde::Serialize;

/// An index into [`Explanation::functions`].
pub type FunctionId = usize;

/// Every list is in an order that depends only on the input.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    pub entries: Vec<Entry>,
    /// All that the entries reach, nearest first. Functions that were inlined count too.
    pub functions: Vec<Function>,
    pub function_values: Vec<FunctionValue>,
    pub stubs: Vec<Stub>,
    pub faults: Vec<Fault>,
    pub math: Vec<MathCall>,
    /// Leaves out a target that refuses the program.
    pub targets: Vec<TargetCode>,
    /// Diagnostics, ready to print. The program can be built if there are none.
    pub refusals: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Entry {
    pub name: String,
    pub is_map: bool,
    /// What is neither is a kernel.
    pub is_loop: bool,
    pub function: FunctionId,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Function {
    /// As the entry's crate would write it, without generic arguments.
    pub name: String,
    /// With its generic arguments, and in C++ its parameters.
    pub full_name: String,
    pub origin: Origin,
    pub defined_at: Option<Line>,
    /// The last call of a shortest chain from an entry.
    pub reached_from: Option<Call>,
    pub calls: Vec<Call>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Origin {
    /// The user's code.
    Own,
    /// A standard library, a system header, or a crate from a registry or from git.
    Library,
    /// A routine or a built-in that kernlift provides.
    Kernlift,
    /// Named by `--stub`.
    Stub,
    /// No input defines it.
    Missing,
}

/// A call, as one of its ends sees it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Call {
    pub at: Option<Line>,
    /// The other end.
    pub function: FunctionId,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct Line {
    /// From the current folder, if it is within it.
    pub file: String,
    pub line: u32,
}

/// A line of the user's code that does something, itself or through a library.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Site {
    pub at: Option<Line>,
    pub function: FunctionId,
    /// The function of a library, or of kernlift, that this line calls to do it.
    pub through: Option<FunctionId>,
}

/// A call through a pointer, a vtable or the like.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct FunctionValue {
    pub site: Site,
    /// Any other value is a fault.
    pub callees: Vec<FunctionId>,
}

/// A function that does something else on a device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stub {
    pub name: String,
    pub action: StubAction,
    pub sites: Vec<Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StubAction {
    /// By `--stub`: it does nothing, and any result is zero.
    ReturnsZero,
    /// By `--stub`, of a function that never returns.
    Faults,
    /// By kernlift: instrumentation, or the registering of an exit handler.
    Dropped,
    /// By kernlift: a test of the processor's features.
    AnswersAbsent,
}

/// A panic, an assertion, an abort or a throw, which ends its item.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fault {
    /// With `{}` for each value.
    pub message: String,
    pub sites: Vec<Site>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MathCall {
    /// As in C, such as `expf`.
    pub name: String,
    /// The `--math` mode that applies to it.
    pub mode: crate::MathMode,
    /// For each target that was asked for.
    pub sources: Vec<MathRoute>,
    pub sites: Vec<Site>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MathRoute {
    pub target: String,
    pub source: MathSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MathSource {
    /// kernlift's own routine.
    Software,
    Libdevice,
    Ocml,
    Libmvec,
    /// Instructions that give the IEEE result.
    ExactInstruction,
    ApproximateInstruction,
}

/// What one target made of the program.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TargetCode {
    pub target: String,
    /// For each entry, on a target with vector lanes.
    pub lanes: Vec<Lanes>,
    /// What runs for one lane after another.
    pub scalar: Vec<Shortfall>,
    /// The accesses that name no address space.
    pub generic: Vec<Shortfall>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Lanes {
    pub entry: String,
    pub lanes: u32,
    /// Why the entry runs one item at a time.
    pub reason: Option<String>,
}

/// Something that runs right, but slower than it might.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Shortfall {
    pub what: String,
    pub reason: String,
    pub sites: Vec<Site>,
}

impl std::fmt::Display for Line {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}

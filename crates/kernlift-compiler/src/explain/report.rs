//! What `explain` finds. Its JSON form is these types as serde writes them.

use serde::Serialize;

/// An index into [`Explanation::functions`].
pub type FunctionId = usize;

/// Every list is in an order that depends only on the input.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// In the order in which they were asked for.
    pub entries: Vec<Entry>,
    /// All that the entries reach, nearest first. Functions that were inlined count too.
    pub functions: Vec<Function>,
    /// The calls that were indirect.
    pub function_values: Vec<FunctionValue>,
    /// What `--stub` or kernlift itself replaced.
    pub stubs: Vec<Stub>,
    /// Each message that a launch may fail with.
    pub faults: Vec<Fault>,
    /// Each math function that the entries call.
    pub math: Vec<MathCall>,
    /// Leaves out a target that refuses the program.
    pub targets: Vec<TargetCode>,
    /// Diagnostics, ready to print. The program can be built if there are none.
    pub refusals: Vec<String>,
}

/// A function that can be launched.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// Its path, without its crate.
    pub name: String,
    /// Whether it is a `--map`.
    pub is_map: bool,
    /// Whether it is a `--loop`. What is neither is a kernel.
    pub is_loop: bool,
    /// Where its calls start.
    pub function: FunctionId,
}

/// A function that an entry reaches.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Function {
    /// As the entry's crate would write it, without generic arguments.
    pub name: String,
    /// With its generic arguments, and in C++ its parameters.
    pub full_name: String,
    /// Whose code it is.
    pub origin: Origin,
    /// `None` without debug info, like every line here.
    pub defined_at: Option<Line>,
    /// The last call of a shortest chain from an entry.
    pub reached_from: Option<Call>,
    /// In the order of their lines.
    pub calls: Vec<Call>,
}

/// Where a function comes from.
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
    /// In the caller.
    pub at: Option<Line>,
    /// The other end.
    pub function: FunctionId,
}

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct Line {
    /// From the current folder, if it is within it.
    pub file: String,
    /// From 1.
    pub line: u32,
}

/// A line of the user's code that does something, itself or through a library.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Site {
    /// The line.
    pub at: Option<Line>,
    /// The function that holds it.
    pub function: FunctionId,
    /// The function of a library, or of kernlift, that this line calls to do it.
    pub through: Option<FunctionId>,
}

/// A call through a pointer, a vtable or the like.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct FunctionValue {
    /// Where it is made.
    pub site: Site,
    /// Any other value is a fault.
    pub callees: Vec<FunctionId>,
}

/// A function that does something else on a device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stub {
    /// As the entry's crate would write it.
    pub name: String,
    /// What it does instead.
    pub action: StubAction,
    /// Its calls.
    pub sites: Vec<Site>,
}

/// What a function does on a device in place of its own work.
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
    /// The lines that may fail so.
    pub sites: Vec<Site>,
}

/// A math function, and how it is computed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MathCall {
    /// As in C, such as `expf`.
    pub name: String,
    /// The `--math` mode that applies to it.
    pub mode: crate::MathMode,
    /// For each target that was asked for.
    pub sources: Vec<MathRoute>,
    /// Its calls.
    pub sites: Vec<Site>,
}

/// How one target computes a math function.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MathRoute {
    /// As after `--target`.
    pub target: String,
    /// What computes it there.
    pub source: MathSource,
}

/// What computes a math function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MathSource {
    /// kernlift's own routine.
    Software,
    /// NVIDIA's library.
    Libdevice,
    /// AMD's library.
    Ocml,
    /// glibc's vector functions.
    Libmvec,
    /// Instructions that give the IEEE result.
    ExactInstruction,
    /// Instructions that give a nearby result.
    ApproximateInstruction,
}

/// What one target made of the program.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TargetCode {
    /// As after `--target`.
    pub target: String,
    /// For each entry, on a target with vector lanes.
    pub lanes: Vec<Lanes>,
    /// What runs for one lane after another.
    pub scalar: Vec<Shortfall>,
    /// The accesses that name no address space.
    pub generic: Vec<Shortfall>,
}

/// The vector width of one entry.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Lanes {
    /// Its name.
    pub entry: String,
    /// How many items run at once.
    pub lanes: u32,
    /// Why the entry runs one item at a time.
    pub reason: Option<String>,
}

/// Something that runs right, but slower than it might.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Shortfall {
    /// The operation, in words.
    pub what: String,
    /// Why it is slower.
    pub reason: String,
    /// Where it is.
    pub sites: Vec<Site>,
}

impl std::fmt::Display for Line {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}

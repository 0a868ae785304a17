//! What goes wrong, and where.

use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not valid PTX.
    Parse,
    /// The module is past one of the limits on size and nesting.
    TooLarge,
    /// Something that the simulator lacks. An instruction is reported when a thread runs it; a declaration, or an
    /// access to a texture, surface or tensor, when the module is loaded.
    Unsupported,
    /// The module has no such entry.
    NotFound,
    /// A grid, block, shared size or parameter block that the entry cannot be launched with.
    InvalidLaunch,
    OutOfMemory,
    OutOfBounds,
    Misaligned,
    /// An address of another state space, an atomic on local memory, or a store to constant memory.
    WrongSpace,
    /// An address that the device never gave out, null included.
    HostPointer,
    UseAfterFree,
    /// A read of shared memory that no thread of the block has written.
    UnwrittenShared,
    /// Two unordered accesses to shared memory, one of them a write.
    Race,
    DivergentBarrier,
    /// A `*.sync` instruction whose mask leaves out its own thread, or names one that does not take part.
    BadMask,
    /// Threads wait at barriers that cannot complete, or loop with nothing left that could change.
    Deadlock,
    StackOverflow,
    /// An indirect call or branch to something that is not a fitting target.
    BadTarget,
    /// The kernel ran `trap`, or failed a CUDA `assert`.
    Trap,
}

/// A position from the module's `.file` and `.loc` directives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLocation {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    ptx_line: Option<u32>,
    sources: Vec<SourceLocation>,
    block_and_thread: Option<([u32; 3], [u32; 3])>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details { kind, message, ptx_line: None, sources: Vec::new(), block_and_thread: None }))
    }

    pub(crate) fn parse(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Parse, message)
    }

    pub(crate) fn unsupported(what: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unsupported, format!("the simulator lacks {what}"))
    }

    /// Keeps a line that is already set, since that one is nearer to the cause.
    pub(crate) fn at_line(mut self, line: u32) -> Self {
        self.0.ptx_line.get_or_insert(line);
        self
    }

    pub(crate) fn with_sources(mut self, sources: Vec<SourceLocation>) -> Self {
        self.0.sources = sources;
        self
    }

    pub(crate) fn in_thread(mut self, block: [u32; 3], thread: [u32; 3]) -> Self {
        self.0.block_and_thread = Some((block, thread));
        self
    }

    /// Puts what was being done, such as "a read of 4 bytes", before the message.
    pub(crate) fn during(mut self, action: impl fmt::Display) -> Self {
        self.0.message = format!("{action} {}", self.0.message);
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What happened, without the position.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The line of the PTX text, counted from 1.
    pub fn ptx_line(&self) -> Option<u32> {
        self.0.ptx_line
    }

    /// The source line of the failing instruction, if the module has line tables.
    pub fn source_location(&self) -> Option<&SourceLocation> {
        self.0.sources.first()
    }

    /// The calls that led to [`Self::source_location`], inlined ones too, from the innermost outwards.
    pub fn callers(&self) -> &[SourceLocation] {
        self.0.sources.get(1..).unwrap_or_default()
    }

    pub fn block(&self) -> Option<[u32; 3]> {
        self.0.block_and_thread.map(|(block, _)| block)
    }

    pub fn thread(&self) -> Option<[u32; 3]> {
        self.0.block_and_thread.map(|(_, thread)| thread)
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.source_location(), self.ptx_line()) {
            (Some(source), Some(line)) => write!(f, "{source} (PTX line {line}): ")?,
            (_, Some(line)) => write!(f, "PTX line {line}: ")?,
            _ => {}
        }
        f.write_str(self.message())?;
        if let Some(([bx, by, bz], [x, y, z])) = self.0.block_and_thread {
            write!(f, ", in thread ({x}, {y}, {z}) of block ({bx}, {by}, {bz})")?;
        }
        self.callers().iter().try_for_each(|caller| write!(f, "\n  called from {caller}"))
    }
}

impl std::error::Error for Error {}

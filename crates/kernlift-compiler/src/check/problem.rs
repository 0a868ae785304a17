//! The reasons for a refusal, each with its way out.

pub const HOW_TO_GET_BITCODE: &str = "pass its source or its crate's folder, or rebuild it with bitcode: \
    `-Cembed-bitcode=yes` for an rlib, `-Clinker-plugin-lto` for a Rust staticlib, `-flto` for clang";

const HOW_TO_DEFINE: &str = "add the input that defines it; the host's own libraries cannot run on a device";

const MOST_ASSEMBLY_LINES: usize = 4;

/// The most telling first: starting a process also opens files, and opening a file also allocates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Runtime,
    Process,
    Network,
    Threads,
    Random,
    Stdin,
    OpensFile,
    FileSystem,
    Prints,
    InputOutput,
    Clock,
    Environment,
    Signals,
    LoadsLibrary,
    Backtrace,
    MapsMemory,
    Sanitizer,
    Catches,
    Waits,
    FloatEnvironment,
    ThreadState,
    MachineCode,
    Assembly,
    ProcessorInstruction,
    NeedsBlock,
    SharedInitialiser,
    Constructed,
    Jumps,
    TypeInformation,
    HostLibrary,
    MissingFunction,
    MissingVariable,
    WrongSignature,
    IndirectCall,
    ComputedGoto,
    Variadic,
    UnusualFloat,
    WideAtomic,
    UnusualType,
    AddressArithmetic,
    IndirectSymbol,
    Operation,
    Closes,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Problem {
    pub kind: Kind,
    /// What it is about, such as a symbol or a piece of assembly.
    pub subject: String,
}

impl Kind {
    pub fn about(self, subject: impl Into<String>) -> Problem {
        Problem { kind: self, subject: subject.into() }
    }

    /// Whether it tends to come along with another problem of the same line, and to go with it.
    pub fn is_incidental(self) -> bool {
        self >= Self::TypeInformation && !self.is_told_for_each_subject()
    }

    /// Whether the lines of one function that have this problem are one cause, as opening and reading a file are.
    pub fn is_told_once_for_a_function(self) -> bool {
        self <= Self::ThreadState
            || matches!(
                self,
                Self::Jumps
                    | Self::ComputedGoto
                    | Self::UnusualType
                    | Self::HostLibrary
                    | Self::MissingFunction
                    | Self::MissingVariable
            )
    }

    /// Whether this goes away with `cause`, if one function has both.
    pub fn follows_from(self, cause: Self) -> bool {
        use Kind::*;
        match self {
            InputOutput => matches!(cause, Process | Network | Stdin | OpensFile),
            FileSystem | Prints => cause == OpensFile,
            Waits => cause == Threads,
            IndirectCall => cause == LoadsLibrary,
            ThreadState | HostLibrary => cause < Catches,
            _ => false,
        }
    }

    /// Whether code with this problem is often only there to observe, so that a device can do without it.
    pub fn may_be_stubbed(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Network | OpensFile | Prints | InputOutput | Clock | Environment | Signals | Backtrace | MissingFunction
        )
    }

    pub fn is_told_for_each_subject(self) -> bool {
        matches!(self, Self::MissingFunction | Self::MissingVariable | Self::Assembly)
    }
}

impl Problem {
    /// The reason, the label for the source line, and the way out.
    pub fn words(&self) -> (&'static str, String, &'static str) {
        use Kind::*;
        let (reason, help) = match self.kind {
            Process => ("it deals with processes", "do this on the host, before or after the launch"),
            Network => ("it uses the network", "transfer the data on the host and pass it as a buffer"),
            Runtime => (
                "it uses a `Device`, or copies a `Buffer`",
                "launch and copy on the host; in a closure, a buffer is a slice, as in `buffer[i]` or `&buffer[..]`",
            ),
            Threads => ("it uses threads", "items already run in parallel; call the function directly"),
            Random => (
                "it asks the host for random numbers",
                "pass a seed, and derive each item's numbers from the seed and its index",
            ),
            OpensFile => ("it opens a file", "read the file on the host and pass its contents as a buffer"),
            Stdin => ("it reads standard input", "read the input on the host and pass it as a buffer"),
            FileSystem => ("it uses the file system", "look at the files on the host, and pass what was found"),
            Signals => ("it uses signals", "handle signals on the host; to end an item, return or call `abort`"),
            LoadsLibrary => {
                ("it loads a library at run time", "pass the library's source, and call the function by name")
            }
            Backtrace => ("it takes a backtrace", "leave it out; a fault reports its source line and its item"),
            MapsMemory => ("it maps memory", "allocate from the heap, or pass a buffer"),
            Sanitizer => ("it was compiled with a sanitizer", "pass the source, or bitcode that was built without it"),
            FloatEnvironment => (
                "it uses the rounding mode or the floating-point flags",
                "a device always rounds to nearest; test results with `isnan` and `isinf`",
            ),
            Prints => ("it prints in a way that devices lack", "use `println!`, `printf` or `std::cout`"),
            InputOutput | Closes => {
                ("it reads or writes a file", "do the input and output on the host, and pass buffers")
            }
            Clock => ("it uses the clock", "read the time on the host and pass it as an argument"),
            Environment => ("it reads the environment", "read the setting on the host and pass it as an argument"),
            Waits => (
                "it calls the operating system, as waiting for a thread does",
                "use atomics, or give each item its own data",
            ),
            MachineCode => ("it needs code that exists only as machine code", HOW_TO_GET_BITCODE),
            Assembly => (
                "it holds assembly",
                "write this part in the source language; a library may have a portable feature to turn on",
            ),
            ProcessorInstruction => (
                "it uses an instruction of one processor",
                "write plain arithmetic, which kernlift vectorises; a library may have a portable feature to turn on",
            ),
            NeedsBlock => ("a map's items are in no block of threads", "use `--kernel` for this entry"),
            SharedInitialiser => (
                "it gives shared memory an initial value",
                "remove the initialiser; store the value in the kernel, then wait at a barrier",
            ),
            Constructed => (
                "it uses a variable that is set from the program's arguments",
                "read the value on the host and pass it as an argument",
            ),
            Jumps => ("it uses `setjmp` or `longjmp`", "return an error code instead"),
            Catches => {
                ("it catches an exception or a panic", "return an error value; on a device a throw ends the item")
            }
            TypeInformation => ("it uses C++'s run-time type information", "use a tag field, or templates"),
            HostLibrary => (
                "it needs a part of the C++ library that exists only as machine code",
                "do this on the host, or use a part that the headers define, such as the containers and algorithms",
            ),
            MissingFunction => ("it calls a function that no input defines", HOW_TO_DEFINE),
            MissingVariable => ("it uses a variable that no input defines", HOW_TO_DEFINE),
            ThreadState => ("it uses a thread's keys", "use a thread-local variable"),
            WrongSignature => (
                "it calls a function with other types than its definition has",
                "make the declaration agree with the definition",
            ),
            IndirectCall => (
                "it calls a function that is chosen at run time",
                "call the functions by name, in a `match` or a `switch`, or make the caller generic",
            ),
            ComputedGoto => ("it jumps to a computed label", "use a `switch`"),
            Variadic => ("it uses a variable number of arguments", "pass an array and its length"),
            UnusualFloat => ("it needs an operation that only `float` and `double` have", "use `float` or `double`"),
            WideAtomic => ("it uses an atomic that is too wide or misaligned", "use aligned atomics of up to 64 bits"),
            AddressArithmetic => (
                "it uses a table of distances between addresses, or of parts of them",
                "store whole pointers; if an optimiser made the table, pass the source",
            ),
            UnusualType => (
                "it uses a type that devices lack",
                "use plain pointers, arrays, and vectors of a fixed length of up to 1024",
            ),
            IndirectSymbol => ("it uses a symbol that the host's loader resolves", "name the definition itself"),
            Operation => ("it uses an operation that devices lack", "write this part with plain arithmetic"),
        };
        let label = match self.kind {
            _ if self.subject.is_empty() => String::new(),
            Assembly => format!("holds `{}`", quoted_assembly(&self.subject)),
            UnusualType => format!("uses `{}`", self.subject),
            MachineCode | WrongSignature => self.subject.clone(),
            _ => format!("reaches `{}`", self.subject),
        };
        (reason, label, help)
    }
}

fn quoted_assembly(assembly: &str) -> String {
    let assembly = assembly.replace("$$", "$").replace('\t', " ");
    let mut lines: Vec<_> = assembly.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    if lines.len() > MOST_ASSEMBLY_LINES {
        lines.splice(MOST_ASSEMBLY_LINES.., ["..."]);
    }
    lines.join("; ")
}

//! What portable code may ask of a device. Each target implements every one.

use kernlift_llvm::{Context, Function, Module, Type};

use crate::support::PREFIX;

/// The section that `kernlift.h` gives a variable in shared memory.
pub const SHARED_SECTION: &str = "kernlift.shared";

/// The attribute that holds the code of Rust's `ptx!`, on a function that is called only if [`Builtin::TakesPtx`].
pub const INLINE_PTX: &str = "kernlift-ptx";

const AXES: [&str; 3] = ["x", "y", "z"];

/// Declares the enum together with the list of its values and their symbols, so that neither can lack one.
macro_rules! builtins {
    ($($(#[$doc:meta])* $plain:ident = $name:literal,)* [along_axis] $($along:ident = $stem:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Builtin {
            $($(#[$doc])* $plain,)*
            $($along(usize),)*
        }

        impl Builtin {
            pub fn all() -> impl Iterator<Item = Self> {
                [$(Self::$plain),*].into_iter().chain((0..AXES.len()).flat_map(|axis| [$(Self::$along(axis)),*]))
            }

            pub fn symbol(self) -> String {
                match self {
                    $(Self::$plain => [PREFIX, $name].concat(),)*
                    $(Self::$along(axis) => [PREFIX, $stem, "_", AXES[axis]].concat(),)*
                }
            }
        }
    };
}

builtins! {
    /// `i64 ()`: see [`kernlift_bundle::abi::State::item`].
    Item = "item",
    /// `ptr ()`: the launch's [`kernlift_bundle::abi::State`], or null.
    State = "state",
    /// `ptr ()`: the module's [`kernlift_bundle::abi::Heap`], or null.
    Heap = "heap",
    /// `ptr ()`: the launch's [`kernlift_bundle::abi::Console`], or null.
    Console = "console",
    /// `i64 ()`: any number, whose low bits seldom are those of another thread that runs at the same time.
    Worker = "worker",
    /// `void ()`: ends this item or thread. The others go on.
    Stop = "stop",
    /// `void ()`: ends the launch in the device's own way, for a fault that has no state to go to.
    Trap = "trap",
    /// `i64 ()`: the bytes of stack that remain, or all ones on a device that cannot tell.
    StackLeft = "stack_left",
    /// `i1 ()`: whether the target puts the code of [`INLINE_PTX`] in place of its function.
    TakesPtx = "takes_ptx",
    /// `void ()`. Only in kernels, like all that follow.
    Barrier = "barrier",
    /// `ptr ()`: the shared memory whose size the launch gives.
    DynamicShared = "dynamic_shared",
    /// `i32 (i32 members, i32 value, i32 lane)`: `value` of the warp's thread `lane`.
    WarpShuffle = "warp_shuffle",
    /// `i32 (i32 members, i32 predicate)`: a bit for each member whose predicate is not zero.
    WarpBallot = "warp_ballot",
    /// `void (i32 members)`
    WarpBarrier = "warp_barrier",

    // Each is `i32 ()`, and holds its position in `AXES`.
    [along_axis]
    ThreadIndex = "thread_index",
    BlockIndex = "block_index",
    BlockDim = "block_dim",
    GridDim = "grid_dim",
}

impl Builtin {
    pub fn of(function: Function) -> Option<Self> {
        Self::with_symbol(&function.name())
    }

    pub fn with_symbol(symbol: &str) -> Option<Self> {
        symbol.starts_with(PREFIX).then(|| Self::all().find(|builtin| builtin.symbol() == symbol))?
    }

    pub fn signature(self, context: Context) -> Type {
        let word = context.int(32);
        match self {
            Self::Item | Self::Worker | Self::StackLeft => context.int(64).function(&[]),
            Self::State | Self::Heap | Self::Console | Self::DynamicShared => context.pointer().function(&[]),
            Self::TakesPtx => context.int(1).function(&[]),
            Self::Stop | Self::Trap | Self::Barrier => context.void().function(&[]),
            Self::ThreadIndex(_) | Self::BlockIndex(_) | Self::BlockDim(_) | Self::GridDim(_) => word.function(&[]),
            Self::WarpShuffle => word.function(&[word; 3]),
            Self::WarpBallot => word.function(&[word; 2]),
            Self::WarpBarrier => context.void().function(&[word]),
        }
    }

    /// Whether threads meet here, so that no pass may copy a call into the branches that lead to it.
    pub fn is_convergent(self) -> bool {
        matches!(self, Self::Barrier | Self::WarpShuffle | Self::WarpBallot | Self::WarpBarrier)
    }

    /// Whether a map's items, which are in no block, may use it.
    pub fn is_allowed_in_map(self) -> bool {
        use Builtin::*;
        matches!(self, Item | State | Heap | Console | Worker | Stop | Trap | StackLeft | TakesPtx)
    }

    pub fn declare(self, module: &Module) -> Function {
        module.declare(&self.symbol(), self.signature(module.context()))
    }

    /// Its declaration, if `module` uses it.
    pub fn used_in(self, module: &Module) -> Option<Function> {
        module.function(&self.symbol()).filter(|function| function.is_used())
    }
}

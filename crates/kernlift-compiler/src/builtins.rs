//! What portable code may ask of a device. Each target implements every one.

use kernlift_llvm::{Context, Function, Module, Type};

/// The section that `kernlift.h` gives a variable in shared memory.
pub const SHARED_SECTION: &str = "kernlift.shared";

/// The attribute that holds the code of Rust's `ptx!`, on a function that is called only if [`Builtin::TakesPtx`].
pub const INLINE_PTX: &str = "kernlift-ptx";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// `i64 ()`: see [`kernlift_bundle::abi::State::item`].
    Item,
    /// `ptr ()`: the launch's [`kernlift_bundle::abi::State`], or null.
    State,
    /// `ptr ()`: the module's [`kernlift_bundle::abi::Heap`], or null.
    Heap,
    /// `ptr ()`: the launch's [`kernlift_bundle::abi::Console`], or null.
    Console,
    /// `i64 ()`: any number, whose low bits seldom are those of another thread that runs at the same time.
    Worker,
    /// `void ()`: ends this item or thread. The others go on.
    Stop,
    /// `void ()`: ends the launch in the device's own way, for a fault that has no state to go to.
    Trap,
    /// `i64 ()`: the bytes of stack that remain, or all ones on a device that cannot tell.
    StackLeft,
    /// `i1 ()`: whether the target puts the code of [`INLINE_PTX`] in place of its function.
    TakesPtx,
    /// `i32 ()`, along axis 0, 1 or 2. Only in kernels, like all that follow.
    ThreadIndex(usize),
    BlockIndex(usize),
    BlockDim(usize),
    GridDim(usize),
    /// `void ()`
    Barrier,
    /// `ptr ()`: the shared memory whose size the launch gives.
    DynamicShared,
    /// `i32 (i32 members, i32 value, i32 lane)`: `value` of the warp's thread `lane`.
    WarpShuffle,
    /// `i32 (i32 members, i32 predicate)`: a bit for each member whose predicate is not zero.
    WarpBallot,
    /// `void (i32 members)`
    WarpBarrier,
}

impl Builtin {
    pub fn all() -> impl Iterator<Item = Self> {
        use Builtin::*;
        let by_axis = (0..3).flat_map(|axis| [ThreadIndex(axis), BlockIndex(axis), BlockDim(axis), GridDim(axis)]);
        [
            Item,
            State,
            Heap,
            Console,
            Worker,
            Stop,
            Trap,
            StackLeft,
            TakesPtx,
            Barrier,
            DynamicShared,
            WarpShuffle,
            WarpBallot,
            WarpBarrier,
        ]
        .into_iter()
        .chain(by_axis)
    }

    pub fn of(function: Function) -> Option<Self> {
        let name = function.name();
        name.starts_with("__kernlift_").then(|| Self::all().find(|builtin| builtin.symbol() == name))?
    }

    pub fn symbol(self) -> String {
        let along = |name, axis: usize| format!("__kernlift_{name}_{}", ["x", "y", "z"][axis]);
        match self {
            Self::Item => "__kernlift_item".into(),
            Self::State => "__kernlift_state".into(),
            Self::Heap => "__kernlift_heap".into(),
            Self::Console => "__kernlift_console".into(),
            Self::Worker => "__kernlift_worker".into(),
            Self::Stop => "__kernlift_stop".into(),
            Self::Trap => "__kernlift_trap".into(),
            Self::TakesPtx => "__kernlift_takes_ptx".into(),
            Self::StackLeft => "__kernlift_stack_left".into(),
            Self::ThreadIndex(axis) => along("thread_index", axis),
            Self::BlockIndex(axis) => along("block_index", axis),
            Self::BlockDim(axis) => along("block_dim", axis),
            Self::GridDim(axis) => along("grid_dim", axis),
            Self::Barrier => "__kernlift_barrier".into(),
            Self::DynamicShared => "__kernlift_dynamic_shared".into(),
            Self::WarpShuffle => "__kernlift_warp_shuffle".into(),
            Self::WarpBallot => "__kernlift_warp_ballot".into(),
            Self::WarpBarrier => "__kernlift_warp_barrier".into(),
        }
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

//! How each value differs between the lanes that run it.

mod rules;

use std::collections::HashMap;

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Function, Inst, Layout, Type, Value};
pub use rules::{Guard, is_pure, signedness};

use super::flow::Flow;
use super::locals::Interleaved;
use super::schedule::Schedule;
use super::types;

/// A guarded value's vector is computed again wherever its guard has failed. One that would
/// take more instructions than this is computed once, and kept.
const MAX_RECOMPUTED: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Lane `n` holds `base + n * stride`, wrapping. If `guarded`, that is only likely, and a flag says at run time
    /// whether it holds: `i % width` counts up by one except where a row ends.
    Linear {
        stride: i64,
        guarded: bool,
    },
    Varying,
}

/// What the wide function keeps of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The value of lane 0, whether or not that lane is running.
    Base,
    /// Whether a guarded value is linear this time.
    Holds,
    /// The lanes of a guarded value that is not; otherwise anything.
    Fallback,
    Vector,
}

impl Part {
    pub fn ty(self, scalar: Type, lanes: u32) -> Type {
        match self {
            Self::Base => scalar,
            Self::Holds => scalar.context().int(1),
            Self::Fallback | Self::Vector => types::wide(scalar, lanes),
        }
    }
}

impl Shape {
    pub const UNIFORM: Self = Self::exact(0);

    pub const fn exact(stride: i64) -> Self {
        Self::Linear { stride, guarded: false }
    }

    pub fn stride(self) -> Option<i64> {
        if let Self::Linear { stride, .. } = self { Some(stride) } else { None }
    }

    pub fn is_guarded(self) -> bool {
        matches!(self, Self::Linear { guarded: true, .. })
    }

    /// All that a phi or a call must carry.
    pub fn parts(self) -> &'static [Part] {
        match self {
            Self::Linear { guarded: false, .. } => &[Part::Base],
            Self::Linear { guarded: true, .. } => &[Part::Base, Part::Holds, Part::Fallback],
            Self::Varying => &[Part::Vector],
        }
    }

    fn join(self, other: Self) -> Self {
        match self.stride().filter(|&stride| other.stride() == Some(stride)) {
            Some(stride) => Self::Linear { stride, guarded: self.is_guarded() || other.is_guarded() },
            None => Self::Varying,
        }
    }
}

pub struct Shapes {
    pub schedule: Schedule,
    pub interleaved: Interleaved,
    layout: Layout,
    lanes: u32,
    shapes: HashMap<Value, Shape>,
    /// The cost of computing the vector of each guarded value that does not keep one.
    recomputed: HashMap<Value, u32>,
}

impl Shapes {
    /// Starts from the hope that everything is uniform, and gives it up where it must. Shapes decide which branches
    /// diverge, and those decide which phis vary.
    pub fn analyse(function: Function, args: &[Shape], flow: &Flow, layout: Layout, lanes: u32) -> Self {
        let shapes = function.params().into_iter().zip(args.iter().copied()).collect();
        let mut this = Self {
            schedule: Schedule::new(flow, |_| false),
            interleaved: Interleaved::of(function, layout),
            layout,
            lanes,
            shapes,
            recomputed: HashMap::new(),
        };
        let insts: Vec<_> =
            flow.order.iter().flat_map(|block| block.insts()).filter(|inst| !inst.ty().is_void()).collect();
        loop {
            let mut changed = false;
            for &inst in &insts {
                let shape = if inst.is(LLVMPHI) { this.of_phi(inst, flow) } else { this.derive(inst).0 };
                let shape = this.shapes.get(&inst).map_or(shape, |old| old.join(shape));
                changed |= this.shapes.insert(inst.value(), shape) != Some(shape);
            }
            if !changed {
                break;
            }
            this.schedule = Schedule::new(flow, |block| this.diverges(flow, block));
        }
        for inst in insts {
            let cost = 1 + inst.operands().iter().filter_map(|operand| this.recomputed.get(operand)).sum::<u32>();
            let is_cheap = !matches!(inst.opcode(), LLVMPHI | LLVMLoad | LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem);
            if this.of(inst.value()).is_guarded() && is_cheap && cost <= MAX_RECOMPUTED {
                this.recomputed.insert(inst.value(), cost);
            }
        }
        this
    }

    pub fn of(&self, value: Value) -> Shape {
        self.shapes.get(&value).copied().unwrap_or(Shape::UNIFORM)
    }

    pub fn is_recomputed(&self, value: Value) -> bool {
        self.recomputed.contains_key(&value)
    }

    pub fn diverges(&self, flow: &Flow, block: Block) -> bool {
        let varies = |condition| self.of(condition) != Shape::UNIFORM;
        flow.live_edges(block).len() == 2 && block.terminator().condition().is_some_and(varies)
    }

    fn of_phi(&self, phi: Inst, flow: &Flow) -> Shape {
        let here = flow.position(phi.block());
        let incoming =
            phi.incoming().into_iter().filter_map(|(value, from)| Some((value, flow.order.get_index_of(&from)?)));
        let shapes = incoming.filter_map(|(value, from)| {
            if self.schedule.joins_others(from, here) {
                Some(Shape::Varying)
            } else if value.as_inst().is_some() || value.is_argument() {
                // What comes round a loop has no shape on the first pass.
                self.shapes.get(&value).copied()
            } else {
                (!value.is_undefined()).then_some(Shape::UNIFORM)
            }
        });
        shapes.reduce(Shape::join).unwrap_or(Shape::UNIFORM)
    }
}

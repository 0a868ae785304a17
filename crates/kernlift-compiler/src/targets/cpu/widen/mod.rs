//! The vectoriser: it makes of a function one that runs several items at once, each in a lane, under a mask.
//!
//! [`flow`] orders the blocks, [`schedule`] says where lanes wait for each other, [`shape`] says which values stay
//! scalar, and [`emit`] writes the wide function. `docs/vectoriser.md` explains the method.

mod divider;
mod emit;
mod flow;
mod load_plan;
mod locals;
mod pressure;
mod profit;
mod schedule;
mod shape;
mod store_plan;
mod types;

use std::cell::RefCell;
use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use kernlift_bundle::CpuLevel;
use kernlift_llvm::{Function, Linkage, Module, Opcode};

use crate::call_graph::CallGraph;
use crate::support::is_for_one_item;
use crate::targets::grows_its_frame;
use flow::Flow;
pub use locals::expand_bulk_accesses;
use shape::Shape;

/// Each lane has its own locals, and a barrier keeps every group's on a stack of its own.
const MAX_FRAME_BYTES: u64 = 256 * 1024;

/// Past this many wide forms of one function, the rest share one that assumes nothing of its arguments. A
/// large function gets only one before that.
const MAX_VARIANTS: usize = 8;

/// A program of up to this many instructions is widened whole or not at all, which takes little time.
const SMALL_PROGRAM: usize = 1500;

/// Why a function that could be widened is not.
pub const NO_GAIN: &str = "too little that lanes can share";

#[derive(Clone, PartialEq, Eq, Hash)]
struct Variant {
    scalar: Function,
    lanes: u32,
    args: Vec<Shape>,
}

impl Variant {
    /// For `item(context, index)`, or for `thread(context, index, x, y, z)` with all lanes in one row.
    fn of_entry(scalar: Function, lanes: u32) -> Self {
        let args = [0, 1, 1, 0, 0].into_iter().map(Shape::exact).take(scalar.params().len());
        Self { scalar, lanes, args: args.collect() }
    }
}

pub struct Widener<'a> {
    module: &'a Module,
    level: CpuLevel,
    graph: &'a CallGraph,
    may_stop: &'a IndexSet<Function>,
    /// The item functions of maps.
    maps: Vec<Function>,
    variants: RefCell<IndexMap<Variant, Function>>,
    obstacles: RefCell<HashMap<(Function, u32), Option<&'static str>>>,
    is_forced: bool,
    /// Whether to widen only those callees that gain by it.
    is_selective: bool,
    gains: RefCell<HashMap<Variant, i64>>,
}

impl<'a> Widener<'a> {
    /// With `is_forced`, it widens all that it can.
    pub fn new(
        module: &'a Module,
        level: CpuLevel,
        graph: &'a CallGraph,
        may_stop: &'a IndexSet<Function>,
        maps: Vec<Function>,
        is_forced: bool,
    ) -> Self {
        let usual = module.definitions().into_iter().filter(|&function| !is_rare(function));
        let is_selective = !is_forced && usual.map(|function| function.insts().len()).sum::<usize>() > SMALL_PROGRAM;
        let (variants, obstacles, gains) = Default::default();
        Self { module, level, graph, may_stop, maps, variants, obstacles, is_forced, is_selective, gains }
    }

    /// `item` has no obstacle.
    pub fn entry_pays(&self, item: Function, lanes: u32) -> bool {
        self.is_forced || self.gain(&Variant::of_entry(item, lanes)) > 0
    }

    fn may_widen(&self, callee: Function, lanes: u32) -> bool {
        (!is_rare(callee) || callee.attributes().has("convergent")) && self.obstacle(callee, lanes).is_none()
    }

    /// Widens an item's or a thread's function, and what it calls. The result takes a mask, then lane 0's arguments.
    pub fn widen_entry(&self, item: Function, lanes: u32) -> Function {
        let mut next = self.variants.borrow().len();
        let (_, entry) = self.variant(Variant::of_entry(item, lanes));
        let waiting = |index| self.variants.borrow().get_index(index).map(|(variant, &wide)| (variant.clone(), wide));
        while let Some((variant, wide)) = waiting(next) {
            emit::define(self, &variant, wide);
            next += 1;
        }
        entry
    }

    /// What keeps `function` from being widened.
    pub fn obstacle(&self, function: Function, lanes: u32) -> Option<&'static str> {
        *self.obstacles.borrow_mut().entry((function, lanes)).or_insert_with(|| {
            let locals = function.insts().into_iter().filter(|inst| inst.is(Opcode::LLVMAlloca));
            if function.is_declaration() {
                Some("no body")
            } else if self.graph.is_recursive(function) {
                Some("recursion")
            } else if grows_its_frame(function) {
                Some("an array whose size is not known at build time")
            } else if locals.map(|local| types::local_stride(self.module.layout(), local)).sum::<u64>()
                > MAX_FRAME_BYTES / u64::from(lanes)
            {
                Some("very large local variables")
            } else {
                Flow::of(function).is_none().then_some("a loop with several ways in")
            }
        })
    }

    /// The wide function to call, and the shapes in which it takes its arguments. Its body comes later.
    fn variant(&self, mut wanted: Variant) -> (Vec<Shape>, Function) {
        let mut variants = self.variants.borrow_mut();
        let siblings = variants.keys().filter(|other| (other.scalar, other.lanes) == (wanted.scalar, wanted.lanes));
        let is_large = self.is_selective && wanted.scalar.insts().len() > SMALL_PROGRAM;
        if !variants.contains_key(&wanted) && siblings.count() >= if is_large { 1 } else { MAX_VARIANTS } {
            wanted.args.fill(Shape::Varying);
        }
        let wide = *variants.entry(wanted.clone()).or_insert_with(|| self.declare(&wanted));
        (wanted.args, wide)
    }

    /// It takes the mask and each argument's parts, and returns the lanes that did not stop and any result.
    fn declare(&self, Variant { scalar, lanes, args }: &Variant) -> Function {
        let (context, mask) = (self.module.context(), self.module.context().int(*lanes));
        let parts = scalar
            .params()
            .into_iter()
            .zip(args)
            .flat_map(|(param, shape)| shape.parts().iter().map(move |part| part.ty(param.ty(), *lanes)));
        let result = Some(scalar.signature().result()).filter(|result| !result.is_void());
        let results: Vec<_> = [mask].into_iter().chain(result.map(|result| types::wide(result, *lanes))).collect();
        let signature = context.struct_of(&results).function(&[mask].into_iter().chain(parts).collect::<Vec<_>>());
        let wide = self.module.add_function(&format!("{}.x{lanes}", scalar.name()), signature);
        wide.set_linkage(Linkage::LLVMInternalLinkage);
        wide.attributes().set(&["nounwind"]);
        wide.attributes().set_string("no-builtins", "");
        wide.attributes().set_string("probe-stack", "inline-asm");
        wide
    }
}

fn is_rare(function: Function) -> bool {
    ["cold", "noreturn"].iter().any(|name| function.attributes().has(name)) || is_for_one_item(function)
}

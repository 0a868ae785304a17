//! The exported function that runs a range of a map's items or of a block's threads, a group of lanes at a time.

use kernlift_bundle::EntryKind;
use kernlift_bundle::abi::MAX_BLOCK_THREADS;
use kernlift_llvm::IntPredicate::{LLVMIntUGE, LLVMIntULT};
use kernlift_llvm::{Builder, Function, Inst, Module, Opcode, Place, Value};

use super::context::{self, field};
use super::{entries, phases, width};
use crate::targets::Launch;

/// Up to this many instructions, a wide function is compiled a second time for groups with every lane in use.
const COPIED_SIZE: usize = 4000;

/// The wide forms of an entry.
pub struct Wide {
    /// Of its item function, for any range.
    pub general: Function,
    /// Of its thread function, for blocks whose rows are whole groups of so many lanes. The widest comes first.
    pub for_rows: Vec<(u32, Function)>,
    pub has_phases: bool,
}

/// What is left when a loop ends.
enum Until {
    NoItem,
    NoWholeGroup,
}

struct Range {
    builder: Builder,
    launch: Value,
    begin: Value,
    end: Value,
}

/// Returns the loops that are left for [`phases`] to write.
pub fn define(module: &Module, launch: &Launch, wide: Option<&Wide>) -> Vec<phases::Pending> {
    let (item, function) =
        (entries::item_function(module, launch.entry), entries::range_function(module, launch.entry));
    // It takes the context to be constant, which would not hold in the function that fills it in.
    function.attributes().set(&["noinline", "nounwind"]);
    function.attributes().set_string("no-builtins", "");
    launch.annotate(function);
    let range = Range::start(module, function, item);
    let Some(wide) = wide else {
        range.each_group(1, Until::NoItem, |first| {
            inline(range.builder.call(item, &[range.launch, first]));
            context::set_stopped(&range.builder, range.launch, false);
        });
        range.builder.ret(None);
        return Vec::new();
    };

    let mut pending = Vec::new();
    let mut in_phases = |lanes: u32, by_columns: bool, call: &dyn Fn(&Range, Value)| {
        let name = format!("{}.phases{}", launch.entry.symbol, pending.len());
        let with_x = [function.signature().params(), vec![range.begin.ty()]].concat();
        let group = module.add_function(&format!("{name}.group"), module.context().void().function(&with_x));
        let block = module.add_function(&format!("{name}.block"), function.signature());
        group.attributes().add(Place::Param(3), module.context().range_attribute(MAX_BLOCK_THREADS));
        let alone = Range::start(module, group, item);
        call(&alone, group.params()[3]);
        alone.builder.ret(None);
        range.builder.call(block, &function.params());
        pending.push(phases::Pending { group: group.name(), block: block.name(), lanes, by_columns });
    };
    for &(lanes, thread) in &wide.for_rows {
        let [fitting, other] = ["rows", ""].map(|name| function.add_block(name));
        range.builder.branch(range.splits_a_row(lanes), other, fitting);
        range.builder.move_to_end(fitting);
        if wide.has_phases {
            let by_columns = entries::thread_function(module, launch.entry).is_some_and(width::has_rows);
            in_phases(lanes, by_columns, &|alone, x| alone.call_in_row(thread, alone.begin, by_columns.then_some(x)));
        } else {
            range.each_group(lanes, Until::NoItem, |first| range.call_in_row(thread, first, None));
        }
        range.builder.ret(None);
        range.builder.move_to_end(other);
    }

    let (general, lanes) = (wide.general, launch.needs.lanes);
    if wide.has_phases {
        in_phases(lanes, false, &|alone, _| inline(alone.call_masked(general, alone.begin)));
    } else if general.insts().len() <= COPIED_SIZE && wide.for_rows.is_empty() {
        range.whole_groups_then_rest(general, lanes);
    } else {
        range.each_group(lanes, Until::NoItem, |first| inline(range.call_masked(general, first)));
    }
    if matches!(launch.entry.kind, EntryKind::Map { .. }) {
        // For the stores that went past the cache.
        range.builder.intrinsic("llvm.x86.sse.sfence", &[], &[]);
    }
    range.builder.ret(None);
    pending
}

fn inline(call: Inst) {
    call.attributes().add(Place::Function, call.ty().context().attribute("alwaysinline", 0));
}

impl Range {
    fn start(module: &Module, function: Function, item: Function) -> Self {
        let builder = Builder::at_end(function.add_block("start"));
        builder.set_location(module.describe_like(function, item));
        let [launch, begin, end, ..] = function.params()[..] else { unreachable!() };
        Self { builder, launch, begin, end }
    }

    /// Returns the first item that it did not take.
    fn each_group(&self, lanes: u32, until: Until, body: impl FnOnce(Value)) -> Value {
        let (builder, lanes) = (&self.builder, self.begin.ty().const_int(lanes.into()));
        let [head, group, done] = ["test", "group", "done"].map(|name| builder.block().function().add_block(name));
        let before = builder.jump(head).block();
        builder.move_to_end(head);
        let first = builder.phi(self.begin.ty(), &[(self.begin, before)]);
        let goes_on = match until {
            Until::NoItem => builder.compare(LLVMIntULT, *first, self.end),
            Until::NoWholeGroup => builder.compare(LLVMIntUGE, builder.sub(self.end, *first), lanes),
        };
        builder.branch(goes_on, group, done);
        builder.move_to_end(group);
        body(*first);
        first.add_incoming(builder.add(*first, lanes), builder.block());
        builder.jump(head);
        builder.move_to_end(done);
        *first
    }

    fn whole_groups_then_rest(&self, wide: Function, lanes: u32) {
        let (builder, all) = (&self.builder, wide.params()[0].ty().const_int(-1));
        let rest =
            self.each_group(lanes, Until::NoWholeGroup, |first| inline(builder.call(wide, &[all, self.launch, first])));
        let [last, done] = ["last", "done"].map(|name| builder.block().function().add_block(name));
        builder.branch(builder.compare(LLVMIntULT, rest, self.end), last, done);
        builder.move_to_end(last);
        self.call_masked(wide, rest);
        builder.jump(done);
        builder.move_to_end(done);
    }

    /// Some item is left.
    fn call_masked(&self, wide: Function, first: Value) -> Inst {
        let (builder, mask) = (&self.builder, wide.params()[0].ty());
        let lanes = first.ty().const_int(mask.int_bits().expect("a mask is an integer").into());
        let unused = builder.intrinsic("llvm.usub.sat", &[first.ty()], &[lanes, builder.sub(self.end, first)]);
        let running = builder.binary(Opcode::LLVMLShr, mask.const_int(-1), builder.resize(*unused, mask, false));
        builder.call(wide, &[running, self.launch, first])
    }

    fn call_in_row(&self, thread: Function, first: Value, known_x: Option<Value>) {
        let all = thread.params()[0].ty().const_int(-1);
        let [x, y, z] = entries::coordinates(&self.builder, self.launch, first);
        inline(self.builder.call(thread, &[all, self.launch, first, known_x.unwrap_or(x), y, z]));
    }

    /// Whether any group of the range would be partly empty, or lie in two rows.
    fn splits_a_row(&self, lanes: u32) -> Value {
        let (builder, long) = (&self.builder, self.begin.ty());
        let width = context::read(builder, builder.context().int(32), self.launch, field!(block_dim));
        let edges = builder.or(builder.or(self.begin, self.end), builder.resize(*width, long, false));
        builder.is_nonzero(builder.and(edges, long.const_int(i64::from(lanes) - 1)))
    }
}

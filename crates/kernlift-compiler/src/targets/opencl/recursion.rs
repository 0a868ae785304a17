//! Joins the functions that call each other into one loop, since OpenCL has no recursion. A call among them pushes the
//! values that are needed after it, then the number of the place to go on from.
//! Runs within `stack`, which has left them no locals, and made the stack's top their last parameter but one.

use indexmap::{IndexMap, IndexSet};
use kernlift_llvm::{Block, Builder, Function, Inst, IntPredicate, Linkage, Module, Opcode, Place, Type, Value};

use super::graph::Graph;
use super::slots::{self, Slot};
use super::stack::ALIGN;
use crate::call_graph::CallGraph;

const PLACE_BYTES: i64 = 4;

/// Returns the most bytes that a call pushes.
pub fn run(module: &Module) -> u64 {
    CallGraph::of(module).recursive_groups().iter().map(|members| join(module, members)).max().unwrap_or(0)
}

/// The variables through which the members pass things. They all share them.
struct Registers {
    /// By type, and by the number of earlier parameters of that type.
    args: IndexMap<(Type, usize), Slot>,
    results: IndexMap<Type, Slot>,
    /// An index into the members, and then into the calls.
    place: Slot,
    /// The top of the stack when the function that now returns was called.
    base: Slot,
}

/// What is left of a call among the members.
struct Call {
    before: Block,
    after: Block,
    callee: Function,
}

fn param_keys(function: Function) -> Vec<(Type, usize)> {
    let types = function.signature().params();
    (0..types.len()).map(|at| (types[at], types[..at].iter().filter(|&&ty| ty == types[at]).count())).collect()
}

fn top_index(function: Function) -> usize {
    function.params().len() - 2
}

fn join(module: &Module, members: &[Function]) -> u64 {
    let (context, int) = (module.context(), module.context().int(32));
    let keys: IndexSet<_> = members.iter().copied().flat_map(param_keys).collect();
    let results: IndexSet<_> = members.iter().map(|it| it.signature().result()).filter(|ty| !ty.is_void()).collect();
    let result = context.struct_of(&results.iter().copied().collect::<Vec<_>>());
    let params: Vec<_> = [int, context.pointer()].into_iter().chain(keys.iter().map(|key| key.0)).collect();
    let joined = module.add_function(&format!("{}.joined", members[0].name()), result.function(&params));
    joined.set_linkage(Linkage::LLVMInternalLinkage);
    joined.attributes().set(&["noinline"]);

    let [start, dispatch, returned, resume, leave] = [""; 5].map(|name| joined.add_block(name));
    let registers = Registers {
        args: keys.iter().map(|&key| (key, Slot::new(joined, key.0, "argument.var"))).collect(),
        results: results.iter().map(|&ty| (ty, Slot::new(joined, ty, "result.var"))).collect(),
        place: Slot::new(joined, int, "place.var"),
        base: Slot::new(joined, context.pointer(), "base.var"),
    };
    let builder = Builder::at_end(start);
    let (first_place, bottom) = (joined.params()[0], joined.params()[1]);
    registers.place.set(&builder, first_place);
    registers.args.values().zip(&joined.params()[2..]).for_each(|(slot, &param)| slot.set(&builder, param));
    builder.jump(dispatch);

    builder.move_to_end(returned);
    let base = registers.base.get(&builder);
    builder.branch(builder.compare(IntPredicate::LLVMIntEQ, base, bottom), leave, resume);
    builder.move_to_end(resume);
    registers.place.set(&builder, *builder.load(int, builder.offset(base, -PLACE_BYTES)));
    builder.jump(dispatch);
    builder.move_to_end(leave);
    let insert = |all, (slot, at): (&Slot, u32)| builder.insert_value(all, slot.get(&builder), at);
    builder.ret(Some(registers.results.values().zip(0..).fold(result.poison(), insert)));

    let mut places: Vec<_> = members.iter().map(|member| member.entry_block()).collect();
    let calls: Vec<_> = members.iter().flat_map(|&member| registers.cut_calls(member, members)).collect();
    for &member in members {
        registers.cut_ends(member, returned);
        member.blocks().into_iter().for_each(|block| block.move_to(joined));
    }
    // Until the calls are places too.
    let to_members = Builder::at_end(dispatch).switch(first_place, &places, leave);
    let (slots, graph) = (slots::demote(joined), Graph::of(joined, |_| true));
    let live: Vec<_> = slots.iter().map(|slot| slot.blocks_that_need(&graph)).collect();
    to_members.erase();
    let mut most_bytes = 0;
    for call in &calls {
        let is_needed =
            |blocks: &Vec<usize>| graph.numbers.get(&call.after).is_some_and(|after| blocks.contains(after));
        let saved = slots.iter().zip(&live).filter(|(_, blocks)| is_needed(blocks)).map(|(slot, _)| slot);
        most_bytes = most_bytes.max(registers.save_around(module, call, saved.collect(), places.len()));
        call.before.terminator().erase();
        builder.move_to_end(call.before);
        let callee = members.iter().position(|&member| member == call.callee).expect("it is a member");
        registers.place.set(&builder, int.const_int(callee as i64));
        builder.jump(dispatch);
        places.push(call.after);
    }

    builder.move_to_end(dispatch);
    let last = places.pop().expect("there is a call");
    builder.switch(registers.place.get(&builder), &places, last);

    members.iter().enumerate().for_each(|(place, &member)| registers.forward(member, place, joined));
    most_bytes
}

impl Registers {
    /// Each still jumps to what follows it, so that it can be seen which values live across it.
    fn cut_calls(&self, caller: Function, members: &[Function]) -> Vec<Call> {
        let mut calls = Vec::new();
        let to_member = |inst: Inst| Some((inst, inst.called_function().filter(|callee| members.contains(callee))?));
        for (call, callee) in caller.insts().into_iter().filter_map(to_member).collect::<Vec<_>>() {
            let (before, after) = (call.block(), call.split_block_before());
            let builder = Builder::at_end(before);
            param_keys(callee).iter().zip(call.args()).for_each(|(key, arg)| self.args[key].set(&builder, arg));
            builder.jump(after);
            match self.results.get(&call.ty()) {
                Some(result) => call.replace_with(result.get(&Builder::before(call))),
                None => call.erase(),
            }
            calls.push(Call { before, after, callee });
        }
        calls
    }

    /// Puts the registers in place of the parameters and the result.
    fn cut_ends(&self, member: Function, returned: Block) {
        let builder = Builder::at_start(member.entry_block());
        let args: Vec<_> = param_keys(member).iter().map(|key| self.args[key].get(&builder)).collect();
        for (param, &arg) in member.params().into_iter().zip(&args) {
            arg.set_name(&param.name());
            param.replace_uses_with(arg);
        }
        for end in member.blocks().into_iter().map(Block::terminator).filter(|end| end.is(Opcode::LLVMRet)) {
            let builder = Builder::before(end);
            end.operands().into_iter().for_each(|value| self.results[&value.ty()].set(&builder, value));
            self.base.set(&builder, args[top_index(member)]);
            builder.jump(returned);
            end.erase();
        }
    }

    /// Returns the bytes that the call pushes.
    fn save_around(&self, module: &Module, call: &Call, saved: Vec<&Slot>, place: usize) -> u64 {
        let size = |slot: &Slot| module.layout().size(slot.0.allocated_type()).next_multiple_of(8);
        let bytes = (saved.iter().map(|slot| size(slot)).sum::<u64>() + PLACE_BYTES as u64).next_multiple_of(ALIGN);
        let (before, after) = (Builder::before(call.before.terminator()), Builder::at_start(call.after));
        let top = &self.args[&param_keys(call.callee)[top_index(call.callee)]];
        let (new_top, base) = (before.offset(top.get(&before), bytes as i64), self.base.get(&after));
        top.set(&before, new_top);
        before.store(module.context().int(32).const_int(place as i64), before.offset(new_top, -PLACE_BYTES));
        let mut offset = -(bytes as i64);
        for slot in saved {
            before.store(slot.get(&before), before.offset(new_top, offset)).set_align(8);
            let restored = after.load(slot.0.allocated_type(), after.offset(base, offset));
            restored.set_align(8);
            restored.set_name(&slot.0.name());
            slot.set(&after, *restored);
            offset += size(slot) as i64;
        }
        bytes
    }

    /// Gives a member the body that its callers from outside need.
    fn forward(&self, member: Function, place: usize, joined: Function) {
        let builder = Builder::at_end(member.add_block(""));
        let own: IndexMap<_, _> = param_keys(member).into_iter().zip(member.params()).collect();
        let first = [builder.context().int(32).const_int(place as i64), member.params()[top_index(member)]];
        let rest = self.args.keys().map(|key| own.get(key).copied().unwrap_or(key.0.poison()));
        let results = builder.call(joined, &first.into_iter().chain(rest).collect::<Vec<Value>>());
        let result = self.results.get_index_of(&member.signature().result());
        builder.ret(result.map(|at| builder.extract_value(*results, at as u32)));
        member.attributes().remove(Place::Function, &["noinline"]);
    }
}

//! Cuts a module's top-level code into statements, which share nothing but variables.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use kernlift_llvm::{Block, Builder, Function, Global, Inst, Module, Opcode, Value};

use crate::Result;
use crate::input::nim::failures::failing_procs;
use crate::input::nim::flag::Flag;
use crate::passes::ir::{end_block_at, is_local};
use crate::references::{is_shared_state, reached_from, symbols_in};

pub struct Statement {
    pub insts: IndexSet<Inst>,
    /// All that its code leads to.
    pub reached: IndexSet<Global>,
    next: Block,
}

impl Statement {
    pub fn function(&self) -> Function {
        self.next.function()
    }

    /// The module-level variables that it uses, and the temporaries.
    pub fn variables(&self) -> IndexSet<Value> {
        let locals = self.insts.iter().flat_map(|inst| inst.operands()).filter(|&it| is_local(it));
        self.reached.iter().filter(|&&it| is_shared_state(it)).map(|variable| **variable).chain(locals).collect()
    }

    pub fn skip(&self) {
        let start = self.insts[0].block();
        self.insts[0].split_block_before();
        Builder::at_end(start).jump(self.next);
    }
}

pub fn split(module: &Module, flag: Flag, function: Function) -> Result<Vec<Statement>> {
    stop_uncaught(module, flag, function);
    module.run_passes_on(function, "unreachableblockelim")?;
    let starts = starts(function);
    for &start in starts.iter().filter(|start| start.previous().is_some()) {
        let before = start.block();
        let after = start.split_block_before();
        Builder::at_end(before).jump(after);
    }
    let (insts, mut reached_by) = (function.insts(), HashMap::new());
    let statement = |pair: &[Inst]| {
        let own = insts.iter().copied().skip_while(|&inst| inst != pair[0]).take_while(|&inst| inst != pair[1]);
        let (insts, mut reached): (IndexSet<_>, _) = (own.collect(), IndexSet::new());
        for symbol in insts.iter().flat_map(|inst| symbols_in(**inst)).collect::<IndexSet<_>>() {
            reached.extend(reached_by.entry(symbol).or_insert_with(|| reached_from(symbol)).iter().copied());
        }
        Statement { insts, reached, next: pair[1].block() }
    };
    Ok(starts.windows(2).map(statement).collect())
}

/// An exception that no statement catches jumps to the module's end, which would tie all of them together.
fn stop_uncaught(module: &Module, flag: Flag, function: Function) {
    let blocks = function.blocks();
    let position = |block: Block| blocks.iter().position(|&it| it == block);
    let last_handler = flag.handlers().filter_map(|handler| position(handler.block())).max();
    let tests = flag.reads().map(|read| read.block().terminator()).filter(|branch| branch.condition().is_some());
    let raises = failing_procs(module).into_iter().flat_map(|(function, ..)| function.calls());
    let failed = tests.map(|test| test.block().successors()[0]).chain(raises.map(Inst::block));
    for block in failed.filter(|block| block.function() == function).collect::<IndexSet<_>>() {
        if let [target] = block.successors()[..]
            && position(target) > last_handler
            && position(target) > position(block).map(|at| at + 1)
        {
            flag.stop_before(block.terminator());
            end_block_at(block.terminator());
        }
    }
}

/// Where a line or a loop starts that no jump and no value leads across. The last is the function's end.
fn starts(function: Function) -> Vec<Inst> {
    let insts: IndexSet<_> = function.insts().into_iter().filter(|inst| !inst.is(Opcode::LLVMAlloca)).collect();
    let (mut is_crossed, mut loops) = (vec![false; insts.len()], HashSet::new());
    for (at, inst) in insts.iter().enumerate() {
        for from in inst.operands().into_iter().filter_map(|operand| insts.get_index_of(&operand.as_inst()?)) {
            is_crossed[from.min(at) + 1..=at].fill(true);
        }
        is_crossed[at] |= inst.is(Opcode::LLVMPHI);
        let targets = if inst.next().is_none() { inst.block().successors() } else { Vec::new() };
        for to in targets.into_iter().filter_map(|block| insts.get_index_of(&block.first()?)) {
            is_crossed[if to > at { at + 1..to } else { to + 1..at + 1 }].fill(true);
            loops.extend((to <= at).then_some(to));
        }
    }
    let (mut starts, mut line) = (Vec::new(), None);
    for (at, &inst) in insts.iter().enumerate() {
        let own = inst.location().map(|location| (location.file(), location.line())).or(line.clone());
        let is_end = at + 1 == insts.len();
        if !is_crossed[at] && (own != line || loops.contains(&at) || is_end) {
            starts.push(inst);
        }
        line = if is_crossed[at] { line } else { own };
    }
    starts
}

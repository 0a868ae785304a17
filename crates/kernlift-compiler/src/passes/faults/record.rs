//! The functions that leave a fault in the launch's state. There is one for each list of value kinds.

use std::mem::offset_of;

use kernlift_bundle::abi::{FAULT_TEXT_BYTES, FAULT_WORDS, State};
use kernlift_llvm::IntPredicate::*;
use kernlift_llvm::{AtomicOp, Block, Builder, Function, Linkage, Module, Opcode, Ordering, Value};

use super::rust_format::{LOCATION_COLUMN, LOCATION_LINE, SECOND_WORD};
use crate::builtins::Builtin;
use crate::passes::ir::signature_for;

/// Starts the name of each.
pub const PREFIX: &str = "kernlift.fault.";

#[derive(Clone, Copy)]
pub enum Recorded {
    Word(Value),
    /// A pointer and a length.
    Text(Value, Value),
    /// A pointer, and the most bytes to read.
    CString(Value, Value),
    /// A pointer to Rust's `Location`.
    Location(Value),
}

impl Recorded {
    fn letter(&self) -> char {
        match self {
            Self::Word(_) => 'w',
            Self::Text(..) => 't',
            Self::CString(..) => 'c',
            Self::Location(_) => 'l',
        }
    }

    fn values(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Word(value) | Self::Location(value) => vec![value],
            Self::Text(start, length) | Self::CString(start, length) => vec![start, length],
        }
    }
}

pub fn call(module: &Module, builder: &Builder, site: usize, recorded: &[Recorded]) {
    let context = module.context();
    let mut recorded = recorded.to_vec();
    let values = recorded.iter_mut().flat_map(Recorded::values).map(|value| match value.ty().is_pointer() {
        true => builder.cast(Opcode::LLVMAddrSpaceCast, *value, context.pointer()),
        false => *value,
    });
    let args: Vec<_> = [context.int(32).const_int(site as i64)].into_iter().chain(values).collect();
    let name = format!("{PREFIX}s{}", recorded.iter().map(Recorded::letter).collect::<String>());
    let function = module.declare(&name, signature_for(context.void(), &args));
    if function.is_declaration() {
        let params = function.params().into_iter().skip(1);
        recorded.iter_mut().flat_map(Recorded::values).zip(params).for_each(|(value, param)| *value = param);
        define(module, function, &recorded);
    }
    builder.call(function, &args);
}

fn define(module: &Module, function: Function, recorded: &[Recorded]) {
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.attributes().set(&["cold", "minsize", "noinline", "noreturn", "optsize"]);
    let [entry, trap, claim, lock, locked, write, unlock, stop] =
        ["entry", "trap", "claim", "lock", "locked", "write", "unlock", "stop"].map(|name| function.add_block(name));
    let builder = Builder::at_end(entry);
    let builtin = |builtin: Builtin| *builder.call(builtin.declare(module), &[]);
    let int = module.context().int(32);

    let state = builtin(Builtin::State);
    let field = |offset: usize| builder.offset(state, offset as i64);
    let atomic = |op, offset, value| *builder.atomic(op, field(offset), value, Ordering::LLVMAtomicOrderingMonotonic);
    let set_lock = |held| atomic(AtomicOp::LLVMAtomicRMWBinOpXchg, offset_of!(State, lock), int.const_int(held));
    builder.branch(builder.is_nonzero(state), claim, trap);

    // Only an item that is the lowest so far waits for the lock, and it may have been undercut when it gets it.
    builder.move_to_end(claim);
    let item = builtin(Builtin::Item);
    let is_lowest =
        || builder.compare(LLVMIntULE, item, atomic(AtomicOp::LLVMAtomicRMWBinOpUMin, offset_of!(State, item), item));
    builder.branch(is_lowest(), lock, stop);

    builder.move_to_end(lock);
    builder.branch(builder.is_nonzero(set_lock(1)), lock, locked);

    builder.move_to_end(locked);
    builder.fence(Ordering::LLVMAtomicOrderingSequentiallyConsistent);
    builder.branch(is_lowest(), write, unlock);

    builder.move_to_end(write);
    builder.store(function.params()[0], field(offset_of!(State, site)));
    let mut writer = Writer { builder: &builder, state, words: 0, text_bytes: module.context().int(64).zero() };
    recorded.iter().for_each(|&value| writer.write(value));
    builder.jump(unlock);

    builder.move_to_end(unlock);
    builder.fence(Ordering::LLVMAtomicOrderingSequentiallyConsistent);
    set_lock(0);
    builder.jump(stop);

    for (block, ending) in [(stop, Builtin::Stop), (trap, Builtin::Trap)] {
        builder.move_to_end(block);
        builtin(ending);
        builder.unreachable();
    }
}

/// Fills the state's values and text. What does not fit is dropped.
struct Writer<'a> {
    builder: &'a Builder,
    state: Value,
    words: usize,
    text_bytes: Value,
}

impl Writer<'_> {
    fn write(&mut self, recorded: Recorded) {
        let (builder, context) = (self.builder, self.builder.context());
        match recorded {
            Recorded::Word(word) => self.word(word),
            Recorded::Text(start, length) => self.text(start, length, false),
            Recorded::CString(start, limit) => self.text(start, limit, true),
            Recorded::Location(location) => {
                let load = |ty, offset| *builder.load(ty, builder.offset(location, offset));
                self.text(load(context.pointer(), 0), load(context.int(64), SECOND_WORD), false);
                for offset in [LOCATION_LINE, LOCATION_COLUMN] {
                    self.word(builder.resize(load(context.int(32), offset), context.int(64), false));
                }
            }
        }
    }

    fn word(&mut self, word: Value) {
        if self.words < FAULT_WORDS {
            let offset = offset_of!(State, values) + self.words * size_of::<u64>();
            self.builder.store(word, self.builder.offset(self.state, offset as i64));
            self.words += 1;
        }
    }

    fn text(&mut self, start: Value, limit: Value, ends_at_nul: bool) {
        let (builder, byte, long) = (self.builder, self.builder.context().int(8), limit.ty());
        let room = builder.sub(long.const_int(FAULT_TEXT_BYTES as i64), self.text_bytes);
        let mut limit = builder.select(builder.compare(LLVMIntULT, limit, room), limit, room);
        if ends_at_nul {
            limit = builder.select(builder.is_nonzero(start), limit, long.zero());
        }
        let text = builder.index(byte, builder.offset(self.state, offset_of!(State, text) as i64), &[self.text_bytes]);
        let before = builder.block();
        let [test, read, copy, done]: [Block; 4] = std::array::from_fn(|_| before.function().add_block("text"));
        builder.jump(test);

        builder.move_to_end(test);
        let copied = builder.phi(long, &[(long.zero(), before)]);
        builder.branch(builder.compare(LLVMIntULT, *copied, limit), read, done);

        builder.move_to_end(read);
        let value = *builder.load(byte, builder.index(byte, start, &[*copied]));
        if ends_at_nul {
            builder.branch(builder.is_nonzero(value), copy, done)
        } else {
            builder.jump(copy)
        };

        builder.move_to_end(copy);
        builder.store(value, builder.index(byte, text, &[*copied]));
        copied.add_incoming(builder.add(*copied, long.const_int(1)), copy);
        builder.jump(test);

        builder.move_to_end(done);
        self.text_bytes = builder.add(self.text_bytes, *copied);
        self.word(*copied);
    }
}

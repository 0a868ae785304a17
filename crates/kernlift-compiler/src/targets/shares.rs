//! Which iterations of a `--loop` each thread runs. Launches are along x, where a kernel's item is the thread's index.

use kernlift_llvm::{Builder, Module, Opcode};

use crate::builtins::Builtin;
use crate::loops::Share;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Neighbouring threads run neighbouring iterations, across the whole grid.
    GridStride,
    /// Each block has one range, so that a core walks through memory in order.
    RangePerBlock,
}

pub fn define(module: &Module, sharing: Sharing) {
    let long = module.context().int(64);
    for (part, function) in Share::ALL.into_iter().filter_map(|part| Some((part, part.used_in(module)?))) {
        for call in function.calls() {
            let (builder, count) = (Builder::before(call), call.operand(0));
            let read = |builtin: Builtin| builder.resize(*builder.call(builtin.declare(module), &[]), long, false);
            let threads = || builder.mul(read(Builtin::GridDim(0)), read(Builtin::BlockDim(0)));
            let range = || {
                let rounds = builder.binary(
                    Opcode::LLVMUDiv,
                    builder.add(count, builder.sub(threads(), long.const_int(1))),
                    threads(),
                );
                builder.mul(rounds, read(Builtin::BlockDim(0)))
            };
            let first = || builder.mul(read(Builtin::BlockIndex(0)), range());
            call.replace_with(match (sharing, part) {
                (Sharing::GridStride, Share::First) => read(Builtin::Item),
                (Sharing::GridStride, Share::End) => count,
                (Sharing::GridStride, Share::Stride) => threads(),
                (Sharing::GridStride, Share::Lane) => long.zero(),
                (Sharing::RangePerBlock, Share::First) => first(),
                (Sharing::RangePerBlock, Share::End) => {
                    *builder.intrinsic("llvm.umin", &[long], &[builder.add(first(), range()), count])
                }
                (Sharing::RangePerBlock, Share::Stride) => read(Builtin::BlockDim(0)),
                (Sharing::RangePerBlock, Share::Lane) => builder
                    .sub(read(Builtin::Item), builder.mul(read(Builtin::BlockIndex(0)), read(Builtin::BlockDim(0)))),
            });
        }
        function.erase();
    }
}

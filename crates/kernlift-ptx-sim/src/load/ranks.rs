//! Orders a function's code so that diverged lanes meet again: both arms of a branch come before their join, and all
//! of a loop comes before what follows it. The order of the text promises neither.

use crate::program::{Control, Instruction, Operation};

/// Loops within more loops than this are not kept together, since that would take quadratic time.
const MAX_LOOP_DEPTH: usize = 64;

pub(super) fn assign(code: &mut [Instruction]) {
    let mut starts = vec![0];
    for (index, instruction) in code.iter().enumerate() {
        if let Some(targets) = jump_targets(instruction) {
            starts.extend(targets);
            starts.push(index + 1);
        }
    }
    starts.sort_unstable();
    starts.dedup();
    // The last instruction is a return, so the last start is the end of the code.
    let blocks: Vec<_> = starts.windows(2).map(|pair| pair[0]..pair[1]).collect();
    let successors_of = |end: usize| {
        let last = &code[end - 1];
        let targets = jump_targets(last);
        let next = (targets.is_none() || last.guard.is_some()).then_some(end);
        let all = targets.unwrap_or_default().iter().copied().chain(next);
        all.map(|target| starts.partition_point(|&start| start < target)).collect()
    };
    let successors: Vec<_> = blocks.iter().map(|block| successors_of(block.end)).collect();
    for (rank, index) in (0..).zip(loops_together(&successors).into_iter().flat_map(|block| blocks[block].clone())) {
        code[index].rank = rank;
    }
}

/// `None` if the instruction does not end a block.
fn jump_targets(instruction: &Instruction) -> Option<&[usize]> {
    match &instruction.operation {
        Operation::Branch(target) => Some(std::slice::from_ref(target)),
        Operation::Control(Control::IndexedBranch { targets, .. }) => Some(targets),
        Operation::Fail(_) | Operation::Control(Control::Return | Control::Exit) => Some(&[]),
        _ => None,
    }
}

/// Reverse postorder, with each loop's blocks drawn up to its header.
fn loops_together(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut order = postorder(successors, 0..1);
    order.reverse();
    let (mut place, mut predecessors) = (vec![0; successors.len()], vec![Vec::new(); successors.len()]);
    for (index, &block) in (0_u32..).zip(&order) {
        place[block] = index;
        successors[block].iter().for_each(|&successor| predecessors[successor].push(block));
    }
    // A block's key is the places of the headers of its loops, from the outermost, and then its own.
    let mut keys = vec![Vec::new(); successors.len()];
    for (index, &header) in (0..).zip(&order) {
        keys[header].push(index);
        if keys[header].len() > MAX_LOOP_DEPTH {
            continue;
        }
        let mut pending = predecessors[header].clone();
        while let Some(block) = pending.pop() {
            if place[block] > index && keys[block].last() != Some(&index) {
                keys[block].push(index);
                pending.extend(&predecessors[block]);
            }
        }
    }
    order.sort_by_key(|&block| &keys[block]);
    order
}

pub(super) fn postorder(successors: &[Vec<usize>], roots: std::ops::Range<usize>) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), vec![false; successors.len()]);
    let mut pending: Vec<_> = roots.map(|root| (root, false)).collect();
    while let Some((node, is_finished)) = pending.pop() {
        if is_finished {
            order.push(node);
        } else if !std::mem::replace(&mut seen[node], true) {
            pending.push((node, true));
            pending.extend(successors[node].iter().map(|&successor| (successor, false)));
        }
    }
    order
}

//! Small analyses that keep the checks from raising false alarms on what compilers write.

use std::collections::{BTreeSet, HashMap};

use crate::error::Result;
use crate::limits::Expansion;
use crate::program::{CALL_STACK_BYTES, Callee, Control, Function, Instruction, Operation, Register, Source};

/// A compiler widens a load of three elements to four. The fourth may be padding, or another thread's.
pub(super) fn skip_unused_elements(code: &mut [Instruction], is_read: impl Fn(Register) -> bool) {
    for instruction in code {
        if let Operation::Load { results, .. } = &mut instruction.operation
            && results.len() > 1
        {
            results.iter_mut().for_each(|result| *result = result.filter(|&register| is_read(register)));
        }
    }
}

/// A compare-and-swap loop takes its first guess with a plain load, which does no harm if it is stale.
pub(super) fn strengthen_first_guesses(code: &mut [Instruction]) {
    const REACH: usize = 64;
    for index in 0..code.len() {
        let mut inputs = match &code[index].operation {
            Operation::Atomic(atomic) if atomic.is_compare_and_swap => vec![atomic.operands[0][0]],
            _ => continue,
        };
        for earlier in code[..index].iter_mut().rev().take(REACH) {
            let feeds_swap = |result: &Register| inputs.contains(&Source::Register(*result));
            match &mut earlier.operation {
                Operation::Compute { result, operands, .. } if feeds_swap(result) => inputs.extend(*operands),
                Operation::Load { access, results, .. } if results.iter().flatten().any(feeds_swap) => {
                    access.order.is_strong = true
                }
                _ => {}
            }
        }
    }
}

/// For each function, the stack that its deepest chain of calls takes if nothing recurses.
pub(super) fn stack_needs(
    functions: &[Function],
    address_taken: &BTreeSet<usize>,
    expansion: &mut Expansion,
) -> Result<Vec<usize>> {
    let mut by_signature = HashMap::<_, Vec<_>>::new();
    for &index in address_taken {
        by_signature.entry(&functions[index].signature).or_default().push(index);
    }
    let callees_of = |function: &Function| {
        let mut callees = Vec::new();
        for instruction in &function.code {
            let Operation::Control(Control::Call(call)) = &instruction.operation else { continue };
            match &call.callee {
                Callee::Direct(callee) => callees.push(*callee),
                Callee::Indirect { signature, .. } => {
                    let fitting = by_signature.get(signature).map_or(&[][..], Vec::as_slice);
                    expansion.add(fitting.len()).map_err(|error| error.at_line(instruction.ptx_line))?;
                    callees.extend(fitting);
                }
            }
        }
        Ok(callees)
    };
    let callees = functions.iter().map(callees_of).collect::<Result<Vec<_>>>()?;
    let mut needs = vec![0; functions.len()];
    for function in super::ranks::postorder(&callees, 0..functions.len()) {
        let deepest = callees[function].iter().map(|&callee| needs[callee] + CALL_STACK_BYTES).max();
        needs[function] =
            functions[function].locals.iter().map(|local| local.size).sum::<usize>() + deepest.unwrap_or(0);
    }
    Ok(needs)
}

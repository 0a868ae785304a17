//! What passes and targets tell `explain` of their decisions. Outside [`collect`], recording does nothing.
//!
//! The list belongs to the thread, as a compilation does, so that no pass needs a parameter for it.

use std::cell::RefCell;

use kernlift_llvm::{Function, Inst};

use crate::explain::{MathSource, StubAction};
use crate::frame::Frame;
use crate::names;

/// A decision, with the frames of the instruction that it concerns, innermost first.
pub type Placed = (Remark, Vec<Frame>);

pub enum Remark {
    /// A use of `symbol` does something else on a device.
    Stubbed { symbol: String, action: StubAction },
    /// A call through a pointer became direct calls of these.
    Dispatch(Vec<Frame>),
    /// A C function does not come from where it does by default.
    Math { name: String, source: MathSource },
    /// How many items of an entry run at once, and what kept that from being more.
    Lanes { entry: String, lanes: u32, obstacle: Option<&'static str> },
    /// Something runs for one lane after another.
    Scalar { what: String, reason: &'static str },
    /// An access names no address space, since it may be to any of these.
    Generic { what: &'static str, spaces: Vec<&'static str> },
}

thread_local! {
    static RECORDED: RefCell<Option<Vec<Placed>>> = const { RefCell::new(None) };
}

pub fn collect<T>(work: impl FnOnce() -> T) -> (T, Vec<Placed>) {
    let outer = RECORDED.replace(Some(Vec::new()));
    let result = work();
    (result, RECORDED.replace(outer).unwrap_or_default())
}

pub fn record(at: Option<Inst>, remark: impl FnOnce() -> Remark) {
    RECORDED.with_borrow_mut(|recorded| {
        if let Some(recorded) = recorded {
            recorded.push((remark(), at.map(frames).unwrap_or_default()));
        }
    });
}

/// Targets see only line tables, which have no symbols. That of the outermost function is still at hand.
fn frames(inst: Inst) -> Vec<Frame> {
    let (mut stack, symbol) = (Frame::stack(inst), inst.function().name());
    if let Some(outermost) = stack.last_mut().filter(|it| names::is_mangled(&symbol) && !names::is_mangled(&it.symbol))
    {
        outermost.symbol = symbol;
    }
    stack
}

pub fn stubbed(at: Inst, symbol: &str, action: StubAction) {
    record(Some(at), || Remark::Stubbed { symbol: symbol.into(), action });
}

pub fn dispatch(call: Inst, callees: impl Iterator<Item = Function>) {
    record(Some(call), || Remark::Dispatch(callees.map(|callee| Frame::of_symbol(*callee)).collect()));
}

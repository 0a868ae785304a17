//! Refusals that come from summaries. Only now is the code read, to find the user's line.

use kernlift_llvm::{Function, Global, Inst, Module, Opcode};

use super::crates::Crates;
use super::fingerprint::Reach;
use super::selection::Selection;
use super::shape::{Unfit, Why};
use crate::check::Diagnostic;
use crate::frame::Frame;
use crate::link::{self, Formatters};
use crate::names::{self, SourcePath};
use crate::references::{reached_from, symbols_in};
use crate::{Error, Result};

/// How far below a closure's first line the name of a capture is sought.
const MOST_LINES: usize = 200;

/// The code that a reach leads to.
pub struct Linked {
    /// It owns the root.
    _module: Module,
    root: Global,
}

impl Linked {
    pub fn of(crates: &Crates, reach: &Reach) -> Result<Self> {
        let (selection, module) = (Selection::of(crates, [reach]), link::empty_module(crates.session()?));
        let name = selection.name_of(reach.nodes[0])?;
        module.add_variable(&name, module.context().int(8), 0);
        selection.bare_library()?.link(&module, Formatters::Load)?;
        let root = module.global(&name).ok_or_else(|| Error::Internal(format!("`{name}` was not linked")))?;
        Ok(Self { _module: module, root })
    }

    /// The start of the first function that is neither the runtime's nor the standard library's.
    pub fn start(&self) -> Frame {
        first_users_frame(self.root).map_or_else(|| Frame::of_symbol(self.root), |frame| frame.start())
    }

    /// The user's line that names `symbol`, or else [`Self::start`].
    pub fn use_of(&self, symbol: &str) -> Frame {
        let names_it =
            |inst: &Inst| symbols_in(**inst).iter().any(|it| names::without_local_mark(&it.name()) == symbol);
        let uses = insts_from(self.root).filter(|inst| !inst.is(Opcode::LLVMRet) && names_it(inst)).map(Frame::of_site);
        uses.filter(Frame::is_own).max_by_key(|frame| frame.column > 0).unwrap_or_else(|| self.start())
    }
}

fn insts_from(root: Global) -> impl Iterator<Item = Inst> {
    reached_from(root).into_iter().filter_map(|global| global.as_function()).flat_map(Function::insts)
}

pub fn first_users_frame(root: Global) -> Option<Frame> {
    let mut frames = insts_from(root).flat_map(|inst| Frame::stack(inst).into_iter().rev());
    frames.find(|frame| frame.file.is_some() && !frame.is_plumbing())
}

/// As the user knows `function`, which may be a shim around their closure.
pub fn path_of(function: Function) -> SourcePath {
    SourcePath::of(&first_users_frame(*function).map_or_else(|| function.name(), |frame| frame.symbol))
}

pub fn refuse_capture(crates: &Crates, reach: &Reach, path: &SourcePath, unfit: &Unfit) -> Result<String> {
    let (name, start) = (path.within_crate().join("::"), Linked::of(crates, reach)?.start());
    let (what, help) = words(unfit);
    let (subject, frame) = match (unfit.role.as_str(), unfit.path.split_first()) {
        ("function", Some((capture, members))) => {
            // rustc names a capture of `a.b` by reference `_ref__a__b`.
            let capture = capture.trim_start_matches("_ref__").replace("__", ".");
            let frame = mention(&start, capture.split('.').next().unwrap_or(&capture)).unwrap_or(start);
            let inner =
                String::from_iter(members.iter().map(|member| format!(".{}", member.trim_start_matches("_ref__"))));
            (format!("it captures `{capture}{inner}`, which holds"), frame)
        }
        ("function", None) => ("it holds".to_owned(), start),
        ("results", _) => ("its results hold".to_owned(), start),
        _ => ("its items hold".to_owned(), start),
    };
    Ok(Diagnostic::at(frame, format!("`{name}` cannot run on a device: {subject} {what}"), help).render())
}

pub fn refuse_object(crates: &Crates, reach: &Reach, name: &str, unfit: &Unfit) -> Result<String> {
    let (what, help) = words(unfit);
    let title = format!("`{name}` cannot be copied to a device: it holds {what}");
    Ok(Diagnostic::at(Linked::of(crates, reach)?.start(), title, help).render())
}

fn words(Unfit { why, culprit, .. }: &Unfit) -> (String, &'static str) {
    match why {
        Why::Pointer => (
            format!("a pointer that a launch cannot follow, in `{culprit}`"),
            "capture a reference or a slice of the data, or a `Buffer`",
        ),
        Why::Cell => (
            format!("a `{culprit}`, of which the device would change only a copy"),
            "capture its value; to count or to collect, use `Buffer::atomics`, `Device::reduce` or the results",
        ),
        Why::InBuffer => (
            format!("pointers in a buffer of `{culprit}`, which mean nothing outside the memory that they came from"),
            "keep indices or an enum in the buffer; a slice that is captured may hold references",
        ),
        Why::OverAligned => (format!("a `{culprit}`, which is aligned to over 256 bytes"), "lower the alignment"),
    }
}

/// Where the variable `name` first stands, from `start` on. Debug info does not tell.
fn mention(start: &Frame, name: &str) -> Option<Frame> {
    let source = std::fs::read_to_string(start.file.as_ref()?).ok()?;
    let lines = source.trim_start_matches('\u{feff}').lines().zip(1..).skip(start.line.checked_sub(1)? as usize);
    lines.take(MOST_LINES).find_map(|(text, line)| {
        let body = if line == start.line { text.find('|').unwrap_or(0) } else { 0 };
        let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
        let is_whole = |&at: &usize| {
            at >= body && !text[..at].ends_with(is_in_name) && !text[at + name.len()..].starts_with(is_in_name)
        };
        let at = text.match_indices(name).map(|(at, _)| at).find(is_whole)?;
        let mut frame = start.clone();
        (frame.line, frame.column) = (line, text[..at].chars().count() as u32 + 1);
        Some(frame)
    })
}

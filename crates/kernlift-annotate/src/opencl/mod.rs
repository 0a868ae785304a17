//! Moves OpenCL C from `inline` and `noinline`, which each runtime reads in its own way, to two macros.
//! It works on tokens, so that it covers every `#if` branch and needs none of the host's `-D` flags.

mod declaration;
mod definitions;
mod excluded;
mod hints;
mod linkage;
mod project;
mod redefinitions;
mod rewrite;

use std::rc::Rc;

use crate::edits::Edits;
use crate::message::Message;
use crate::source::{Source, Sources};
use crate::{Request, Result, nesting};
use project::Project;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Macro {
    Inline,
    NoInline,
}

impl Macro {
    const ALL: [Self; 2] = [Self::Inline, Self::NoInline];

    fn name(self) -> &'static str {
        match self {
            Self::Inline => "INLINE",
            Self::NoInline => "NOINLINE",
        }
    }
}

/// Returns the warnings.
pub fn migrate(named: &[Rc<Source>], request: &Request, sources: &Sources, edits: &mut Edits) -> Result<Vec<Message>> {
    if named.is_empty() {
        return Ok(Vec::new());
    }
    let project = Project::of(named, request, sources)?;
    project.files.iter().try_for_each(|file| nesting::check(&file.source))?;
    let removed = redefinitions::remove(&project, edits)?;
    let warnings = excluded::warnings(&project, sources);
    if request.drop_inline {
        rewrite::drop(&project, edits);
        return Ok(warnings);
    }
    let moved = rewrite::move_to_macros(&project, edits);
    definitions::provide(&project, &moved.first_uses, &removed, edits);
    Ok(moved.warnings.into_iter().chain(warnings).collect())
}

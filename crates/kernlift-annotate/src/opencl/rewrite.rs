//! Rewrites each `inline` and `noinline`. Both macros say `static`, so a hint stays where that would do harm.

use std::collections::HashMap;

use super::Macro;
use super::hints::hints;
use super::linkage::Facts;
use super::project::{FileId, Project};
use crate::edits::Edits;
use crate::message::Message;

#[derive(Default)]
pub struct Moved {
    /// The offset of each macro's first new use in each file.
    pub first_uses: HashMap<(FileId, Macro), usize>,
    pub warnings: Vec<Message>,
}

pub fn drop(project: &Project, edits: &mut Edits) {
    let facts = Facts::of(project);
    for hint in hints(project).filter(|hint| project.files[hint.file].is_editable && !facts.is_extern_pair(hint)) {
        hint.remove(&hint.pieces(), edits);
    }
}

pub fn move_to_macros(project: &Project, edits: &mut Edits) -> Moved {
    let (facts, mut moved) = (Facts::of(project), Moved::default());
    for hint in hints(project).filter(|hint| project.files[hint.file].is_editable && !facts.is_extern_pair(hint)) {
        let (source, target) = (hint.source, hint.target());
        let defines_a_macro = |name: usize| Macro::ALL.iter().any(|it| it.name().as_bytes() == source.spelling(name));
        if hint.head.open_macro.is_some_and(defines_a_macro) || hint.word(&[b"kernel", b"__kernel"]).is_some() {
            continue;
        }
        if let Some(reason) = facts.obstacle(&hint) {
            let (name, place) = (target.name(), source.place_of(hint.token));
            moved.warnings.push(Message::new(
                format!("this does not become `{name}`: {reason}"),
                &place,
                "change it by hand",
            ));
            continue;
        }
        let mut offsets = vec![hint.replace(edits)];
        for (_, prototype) in facts.earlier_prototypes(&hint) {
            offsets.push(source.start_of(prototype.first()));
            edits.insert(&source.place_of(prototype.first()), format!("{} ", target.name()));
        }
        let first = moved.first_uses.entry((hint.file, target)).or_insert(usize::MAX);
        *first = offsets.into_iter().fold(*first, usize::min);
    }
    moved
}

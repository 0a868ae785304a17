//! Removes each `#define inline`, with the conditionals that hold nothing else.

use std::collections::HashMap;
use std::ops::Range;

use super::project::{FileId, Project};
use crate::edits::Edits;
use crate::lexer::{Directive, TOP};
use crate::message::{self, Message};
use crate::source::Source;
use crate::{Error, Result};

/// Returns, for each file, the first removed block that nothing but an include guard enclosed.
pub fn remove(project: &Project, edits: &mut Edits) -> Result<HashMap<FileId, Range<usize>>> {
    for (id, directive) in project.definitions("inline").filter(|(id, _)| !project.files[*id].is_editable) {
        let source = &project.files[id].source;
        if directive.tokens.clone().any(|token| source.spelling(token) == b"static") {
            let title = "this would turn `INLINE` into `static static inline`, and its file is not edited";
            let place = source.place_of(directive.tokens.start + 2);
            return Err(Error::Refused(message::errors(&[Message::new(title, &place, "migrate this file too")])));
        }
    }
    let mut removed = HashMap::new();
    for (id, source) in project.editable() {
        let directives = &source.lexed().directives;
        for index in (0..directives.len()).filter(|&index| redefines(source, &directives[index])) {
            let (first, last) = block_around(source, index);
            let bytes = directives[first].bytes.start..directives[last].bytes.end;
            edits.replace(source, bytes.clone(), "");
            if !source.is_conditional(directives[first].tokens.start) {
                removed.entry(id).or_insert(bytes);
            }
        }
    }
    Ok(removed)
}

fn redefines(source: &Source, directive: &Directive) -> bool {
    matches!(source.word_of(directive, 0), b"define" | b"undef") && source.word_of(directive, 1) == b"inline"
}

/// The first and the last directive.
fn block_around(source: &Source, index: usize) -> (usize, usize) {
    let lexed = source.lexed();
    let (mut block, mut branch) = ((index, index), lexed.tokens[lexed.directives[index].tokens.start].branch);
    let is_scaffolding = |directive: &Directive| {
        redefines(source, directive)
            || matches!(source.word_of(directive, 0), [b'i', b'f', ..] | [b'e', b'l', ..] | b"endif")
    };
    while let Some(closing) = lexed.branches[branch].closing.filter(|_| branch != TOP) {
        let opening = lexed.branches[branch].opening;
        let tokens = &lexed.tokens[lexed.directives[opening].tokens.start..lexed.directives[closing].tokens.end];
        if !tokens
            .iter()
            .all(|token| token.directive.is_some_and(|directive| is_scaffolding(&lexed.directives[directive])))
        {
            break;
        }
        (block, branch) = ((opening, closing), lexed.branches[branch].parent);
    }
    block
}

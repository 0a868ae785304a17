//! Finds each `inline` and `noinline`, and takes it out of its declaration.

use std::ops::Range;
use std::rc::Rc;

use super::Macro;
use super::declaration::{Head, is_inline, is_noinline};
use super::project::{FileId, Project};
use crate::edits::Edits;
use crate::lexer::is_in_word;
use crate::source::Source;

/// The hints of one declaration that stand in one branch.
pub struct Hint<'a> {
    pub file: FileId,
    pub source: &'a Rc<Source>,
    pub head: Head,
    pub inlines: Vec<usize>,
    pub noinlines: Vec<(usize, Range<usize>)>,
    pub token: usize,
}

pub fn hints(project: &Project) -> impl Iterator<Item = Hint<'_>> {
    project.files.iter().enumerate().flat_map(|(file, it)| {
        let source = &it.source;
        let is_hint = |&token: &usize| is_inline(source.spelling(token)) || is_noinline(source.spelling(token));
        (0..source.tokens().len()).filter(is_hint).filter_map(move |token| {
            let is_beside = |other: usize| source.tokens()[other].branch == source.tokens()[token].branch;
            let attribute =
                (token.saturating_sub(32)..token).rfind(|&it| source.spelling(it).starts_with(b"__attribute"));
            let head =
                Head::around(source, attribute.filter(|&it| source.past_brackets(it + 1) > token).unwrap_or(token))?;
            let inlines: Vec<_> =
                head.words.iter().copied().filter(|&it| is_inline(source.spelling(it)) && is_beside(it)).collect();
            let mut noinlines = head.noinlines(source);
            noinlines.retain(|(item, _)| is_beside(*item));
            let first = inlines.iter().chain(noinlines.iter().map(|(item, _)| item)).min();
            let is_redefinition = head.open_macro.is_some_and(|name| source.spelling(name) == b"inline");
            (first == Some(&token) && !is_redefinition).then_some(Hint {
                file,
                source,
                head,
                inlines,
                noinlines,
                token,
            })
        })
    })
}

impl<'a> Hint<'a> {
    pub fn target(&self) -> Macro {
        if self.noinlines.is_empty() { Macro::Inline } else { Macro::NoInline }
    }

    pub fn word(&self, spellings: &[&[u8]]) -> Option<usize> {
        self.head.words.iter().copied().find(|&word| spellings.contains(&self.source.spelling(word)))
    }

    pub fn name(&self) -> Option<&'a [u8]> {
        self.head.name.map(|name| self.source.spelling(name))
    }

    /// The `static` that goes into the macro.
    pub fn own_static(&self) -> Option<usize> {
        let tokens = self.source.tokens();
        self.word(&[b"static"]).filter(|&word| tokens[word].branch == tokens[self.token].branch)
    }

    /// Ranges of tokens. An attribute with other items keeps those.
    pub fn pieces(&self) -> Vec<Range<usize>> {
        let is_comma = |token: usize| self.source.spelling(token) == b",";
        let noinlines = self.noinlines.iter().map(|(item, attribute)| match *item {
            item if is_comma(item + 1) => item..item + 2,
            item if is_comma(item - 1) => item - 1..item + 1,
            _ => attribute.clone(),
        });
        self.inlines.iter().map(|&word| word..word + 1).chain(noinlines).collect()
    }

    /// Returns where the macro stands: in place of the first piece, or at the start if `static` may not stand there.
    pub fn replace(&self, edits: &mut Edits) -> usize {
        let (source, name) = (self.source, self.target().name());
        let mut pieces = self.pieces();
        pieces.extend(self.own_static().map(|word| word..word + 1));
        pieces.sort_by_key(|piece| piece.start);
        let first = pieces[0].clone();
        let is_in_list = self.head.attributes.iter().any(|it| it.start < first.start && first.start < it.end);
        let is_in_declarator = self.word(&[b"*"]).into_iter().chain(self.head.name).any(|token| token < first.start);
        let offset = source.start_of(if is_in_list || is_in_declarator { self.head.first() } else { first.start });
        if is_in_list || is_in_declarator {
            edits.insert(&source.place(offset), format!("{name} "));
        } else {
            edits.replace(source, offset..source.end_of(first.end - 1), name);
            pieces.remove(0);
        }
        self.remove(&pieces, edits);
        offset
    }

    /// Takes the blanks on one side of each piece too, and its line if nothing else is on it.
    pub fn remove(&self, pieces: &[Range<usize>], edits: &mut Edits) {
        let (source, text) = (self.source, &self.source.text);
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
        for piece in pieces {
            let (start, end) = (source.start_of(piece.start), source.end_of(piece.end - 1));
            let before = start - text[..start].iter().rev().take_while(is_blank).count();
            let after = end + text[end..].iter().take_while(is_blank).count();
            let (opens_line, ending) = (before == source.start_of_line(start), source.line_ending());
            let bytes = match &text[after..] {
                rest if rest.starts_with(ending) && opens_line && self.head.open_macro.is_none() => {
                    before..after + ending.len()
                }
                [] | [b'\n' | b'\r' | b';' | b')', ..] => before..after,
                _ if after == end => start..end,
                _ if opens_line || before < start || !is_in_word(text[start - 1]) => start..after,
                _ => start..end,
            };
            edits.replace(source, bytes, "");
        }
    }
}

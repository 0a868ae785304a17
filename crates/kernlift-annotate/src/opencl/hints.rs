//! Rewrites each `inline` and `noinline`. Both macros say `static`, so a hint stays where that would do harm.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::Macro;
use super::declaration::{Head, is_inline};
use super::project::{FileId, Project};
use crate::edits::Edits;
use crate::message::Message;
use crate::source::Source;

#[derive(Default)]
pub struct Moved {
    /// The offset of each macro's first new use in each file.
    pub first_uses: HashMap<(FileId, Macro), usize>,
    pub warnings: Vec<Message>,
}

/// The hints of one declaration that stand in one branch.
struct Hint<'a> {
    file: FileId,
    source: &'a Rc<Source>,
    head: Head,
    inlines: Vec<usize>,
    noinlines: Vec<(usize, Range<usize>)>,
    token: usize,
}

type Names<'a> = HashSet<&'a [u8]>;

struct Facts<'a> {
    project: &'a Project,
    /// `static`, `extern`, `kernel`, and the macros that may stand for one of them.
    linkages: Names<'a>,
    /// The macros that are used beside one of those.
    beside_linkage: Names<'a>,
    /// Prototypes outside functions that do not make their function local, by name.
    prototypes: HashMap<&'a [u8], Vec<(FileId, Head)>>,
    /// The functions that some file declares `extern inline`, or `extern` beside an `inline`.
    externs: Vec<(FileId, &'a [u8])>,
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
            let (name, place) = (target.name(), source.place(source.start_of(hint.token)));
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
            edits.insert(&source.place(source.start_of(prototype.first())), format!("{} ", target.name()));
        }
        let first = moved.first_uses.entry((hint.file, target)).or_insert(usize::MAX);
        *first = offsets.into_iter().fold(*first, usize::min);
    }
    moved
}

fn hints(project: &Project) -> impl Iterator<Item = Hint<'_>> {
    project.files.iter().enumerate().flat_map(|(file, it)| {
        let source = &it.source;
        let is_hint = |&token: &usize| {
            is_inline(source.spelling(token)) || matches!(source.spelling(token), b"noinline" | b"__noinline__")
        };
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
    fn target(&self) -> Macro {
        if self.noinlines.is_empty() { Macro::Inline } else { Macro::NoInline }
    }

    fn word(&self, spellings: &[&[u8]]) -> Option<usize> {
        self.head.words.iter().copied().find(|&word| spellings.contains(&self.source.spelling(word)))
    }

    fn name(&self) -> Option<&'a [u8]> {
        self.head.name.map(|name| self.source.spelling(name))
    }

    /// The `static` that goes into the macro.
    fn own_static(&self) -> Option<usize> {
        let tokens = self.source.tokens();
        self.word(&[b"static"]).filter(|&word| tokens[word].branch == tokens[self.token].branch)
    }

    /// Ranges of tokens. An attribute with other items keeps those.
    fn pieces(&self) -> Vec<Range<usize>> {
        let is_comma = |token: usize| self.source.spelling(token) == b",";
        let noinlines = self.noinlines.iter().map(|(item, attribute)| match *item {
            item if is_comma(item + 1) => item..item + 2,
            item if is_comma(item - 1) => item - 1..item + 1,
            _ => attribute.clone(),
        });
        self.inlines.iter().map(|&word| word..word + 1).chain(noinlines).collect()
    }

    /// Returns where the macro stands: in place of the first piece, or at the start if `static` may not stand there.
    fn replace(&self, edits: &mut Edits) -> usize {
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
            edits.replace(source, offset..source.tokens()[first.end - 1].bytes.end, name);
            pieces.remove(0);
        }
        self.remove(&pieces, edits);
        offset
    }

    /// Takes the blanks on one side of each piece too, and its line if nothing else is on it.
    fn remove(&self, pieces: &[Range<usize>], edits: &mut Edits) {
        let (source, text) = (self.source, &self.source.text);
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
        for piece in pieces {
            let (start, end) = (source.start_of(piece.start), source.tokens()[piece.end - 1].bytes.end);
            let before = start - text[..start].iter().rev().take_while(is_blank).count();
            let after = end + text[end..].iter().take_while(is_blank).count();
            let (opens_line, ending) = (before == source.start_of_line(start), source.line_ending());
            let bytes = match &text[after..] {
                rest if rest.starts_with(ending) && opens_line && self.head.open_macro.is_none() => {
                    before..after + ending.len()
                }
                [] | [b'\n' | b'\r' | b';' | b')', ..] => before..after,
                _ if after == end => start..end,
                _ if opens_line || before < start || !crate::lexer::is_in_word(text[start - 1]) => start..after,
                _ => start..end,
            };
            edits.replace(source, bytes, "");
        }
    }
}

impl<'a> Facts<'a> {
    fn of(project: &'a Project) -> Self {
        let linkages = HashSet::from([&b"static"[..], b"extern", b"kernel", b"__kernel", b"INLINE", b"NOINLINE"]);
        let mut facts =
            Self { project, linkages, beside_linkage: Names::new(), prototypes: HashMap::new(), externs: Vec::new() };
        // A macro that holds a hint is about to hold `static`.
        let hinted = hints(project).filter(|hint| hint.head.name.is_none());
        facts.linkages.extend(hinted.filter_map(|hint| Some(hint.source.spelling(hint.head.open_macro?))));
        while facts.spread_through_macros() {}
        for (id, file) in project.files.iter().enumerate() {
            facts.add_prototypes(id, &file.source);
        }
        let is_extern = |hint: &Hint| hint.word(&[b"extern"]).is_some();
        facts.externs.extend(hints(project).filter(is_extern).filter_map(|hint| Some((hint.file, hint.name()?))));
        facts
    }

    /// Returns whether anything was learnt.
    fn spread_through_macros(&mut self) -> bool {
        let known = self.linkages.len() + self.beside_linkage.len();
        for source in self.project.files.iter().map(|file| &*file.source) {
            let opens_known_macro = |token: usize| {
                let directive = source.tokens()[token].directive.map(|index| &source.lexed().directives[index]);
                directive.is_some_and(|it| {
                    it.tokens.start + 3 == token && self.beside_linkage.contains(source.word_of(it, 1))
                })
            };
            let is_seed = |&token: &usize| self.linkages.contains(source.spelling(token)) || opens_known_macro(token);
            for token in (0..source.tokens().len()).filter(is_seed).collect::<Vec<_>>() {
                let Some(head) = Head::around(source, token) else { continue };
                let open_macro = head.open_macro.map(|name| source.spelling(name)).filter(|&name| name != b"inline");
                let is_inherited = open_macro.is_some_and(|name| self.beside_linkage.contains(name));
                let others = head.words.iter().filter(|&&word| word != token || is_inherited);
                self.beside_linkage.extend(others.map(|&word| source.spelling(word)));
                if head.name.is_none() && self.linkages.contains(source.spelling(token)) {
                    self.linkages.extend(open_macro);
                }
            }
        }
        self.linkages.len() + self.beside_linkage.len() > known
    }

    fn add_prototypes(&mut self, id: FileId, source: &'a Source) {
        for (token, it) in source.tokens().iter().enumerate().skip(1) {
            if it.depth > 0 || it.directive.is_some() || source.spelling(token) != b"(" {
                continue;
            }
            let is_typed = |head: &Head| head.is_prototype && head.name == Some(token - 1) && head.words.len() > 1;
            let Some(head) = Head::around(source, token - 1).filter(is_typed) else { continue };
            let (name, mut words) = (source.spelling(token - 1), head.words.iter().map(|&word| source.spelling(word)));
            if words.clone().any(|word| word == b"extern") {
                self.externs.push((id, name));
            } else if !words.any(|word| is_inline(word) || self.linkages.contains(word))
                && head.noinlines(source).is_empty()
            {
                self.prototypes.entry(name).or_default().push((id, head));
            }
        }
    }

    fn is_extern_pair(&self, hint: &Hint) -> bool {
        let is_other_half =
            |&(file, name): &(FileId, &[u8])| Some(name) == hint.name() && self.project.are_related(file, hint.file);
        hint.word(&[b"extern"]).is_some() || self.externs.iter().any(is_other_half)
    }

    fn related_prototypes(&self, hint: &Hint<'a>) -> impl Iterator<Item = &(FileId, Head)> {
        let is_local_already = hint.own_static().is_some();
        let named = hint.name().filter(|_| !is_local_already).and_then(|name| self.prototypes.get(name));
        let file = hint.file;
        named.into_iter().flatten().filter(move |(other, _)| self.project.are_related(*other, file))
    }

    /// A `static` function may not have been declared otherwise before.
    fn earlier_prototypes(&self, hint: &Hint<'a>) -> Vec<&(FileId, Head)> {
        let is_earlier = |head: &Head| {
            head.first() < hint.token && !hint.source.lexed().exclude_each_other(head.first(), hint.token)
        };
        self.related_prototypes(hint).filter(|(file, head)| *file == hint.file && is_earlier(head)).collect()
    }

    fn obstacle(&self, hint: &Hint<'a>) -> Option<String> {
        let source = hint.source;
        let is_linkage = |&&word: &&usize| {
            let is_other_hint = is_inline(source.spelling(word)) && !hint.inlines.contains(&word);
            (self.linkages.contains(source.spelling(word)) || is_other_hint) && Some(word) != hint.own_static()
        };
        let text = |token: usize| String::from_utf8_lossy(source.spelling(token));
        if let Some(&word) = hint.head.words.iter().find(is_linkage) {
            return Some(format!("with `{}`, it could say `static` twice", text(word)));
        }
        if hint.head.noinlines(source).len() > hint.noinlines.len() {
            return Some("another branch adds `noinline`".into());
        }
        let open_macro = hint.head.open_macro.filter(|&name| self.beside_linkage.contains(source.spelling(name)));
        if let Some(name) = open_macro.filter(|_| hint.own_static().is_none()) {
            return Some(format!("`{}` is used beside `static`, `extern` or `kernel`", text(name)));
        }
        if let Some((file, _)) = self.related_prototypes(hint).find(|(file, _)| *file != hint.file) {
            let path = crate::source::shown(&self.project.files[*file].source.path);
            return Some(format!("{} declares the function, and not as `static`", path.display()));
        }
        let name = hint.target().name();
        let says_static = |(id, it): (FileId, &crate::lexer::Directive)| {
            it.tokens.clone().any(|token| self.project.files[id].source.spelling(token) == b"static")
        };
        let is_weaker =
            self.project.definitions(name).next().is_some() && !self.project.definitions(name).any(says_static);
        (is_weaker && hint.own_static().is_some()).then(|| format!("the project's own `{name}` lacks `static`"))
    }
}

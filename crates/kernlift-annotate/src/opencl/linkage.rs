//! What a project's macros and prototypes say of linkage, which decides whether a function may become `static`.

use std::collections::{HashMap, HashSet};

use super::declaration::{Head, is_inline};
use super::hints::{Hint, hints};
use super::project::{FileId, Project};
use crate::lexer::Directive;
use crate::source::{Source, shown};

type Names<'a> = HashSet<&'a [u8]>;

pub struct Facts<'a> {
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

impl<'a> Facts<'a> {
    pub fn of(project: &'a Project) -> Self {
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

    pub fn is_extern_pair(&self, hint: &Hint) -> bool {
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
    pub fn earlier_prototypes(&self, hint: &Hint<'a>) -> Vec<&(FileId, Head)> {
        let is_earlier = |head: &Head| {
            head.first() < hint.token && !hint.source.lexed().exclude_each_other(head.first(), hint.token)
        };
        self.related_prototypes(hint).filter(|(file, head)| *file == hint.file && is_earlier(head)).collect()
    }

    pub fn obstacle(&self, hint: &Hint<'a>) -> Option<String> {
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
            let path = shown(&self.project.files[*file].source.path);
            return Some(format!("{} declares the function, and not as `static`", path.display()));
        }
        let name = hint.target().name();
        let says_static = |(id, it): (FileId, &Directive)| {
            it.tokens.clone().any(|token| self.project.files[id].source.spelling(token) == b"static")
        };
        let is_weaker =
            self.project.definitions(name).next().is_some() && !self.project.definitions(name).any(says_static);
        (is_weaker && hint.own_static().is_some()).then(|| format!("the project's own `{name}` lacks `static`"))
    }
}

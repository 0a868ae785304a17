//! The head of a function's declaration, as far as tokens tell: all that comes before its parameters.

use std::ops::Range;

use crate::source::Source;

pub struct Head {
    /// From every branch that may be compiled together with the token that it was found from. Attributes are left out.
    pub words: Vec<usize>,
    pub attributes: Vec<Range<usize>>,
    pub name: Option<usize>,
    /// Whether a `;` follows the parameters.
    pub is_prototype: bool,
    /// The macro that it opens, whose uses may put more specifiers around it.
    pub open_macro: Option<usize>,
}

pub fn is_inline(word: &[u8]) -> bool {
    matches!(word, b"inline" | b"__inline" | b"__inline__")
}

pub fn is_noinline(word: &[u8]) -> bool {
    matches!(word, b"noinline" | b"__noinline__")
}

fn is_attribute(word: &[u8]) -> bool {
    matches!(word, b"__attribute__" | b"__attribute")
}

impl Head {
    /// None in a directive, unless in a macro's body.
    pub fn around(source: &Source, token: usize) -> Option<Self> {
        let lexed = source.lexed();
        let directive = lexed.tokens[token].directive;
        let scope = match directive {
            Some(directive) => source.macro_body(&lexed.directives[directive]).filter(|body| body.contains(&token))?,
            None => 0..lexed.tokens.len(),
        };
        let is_seen =
            |&other: &usize| lexed.tokens[other].directive == directive && !lexed.exclude_each_other(token, other);
        let boundary = start_before(source, (scope.start..token).filter(is_seen));
        let mut head = Self {
            words: Vec::new(),
            attributes: Vec::new(),
            name: None,
            is_prototype: false,
            open_macro: directive
                .filter(|_| boundary.is_none())
                .map(|directive| lexed.directives[directive].tokens.start + 2),
        };
        let mut at = boundary.map_or(scope.start, |boundary| boundary + 1);
        while let Some(next) = (at..scope.end).find(is_seen) {
            at = next + 1;
            match source.spelling(next) {
                word if is_attribute(word) => {
                    at = source.past_brackets(at).min(scope.end);
                    head.attributes.push(next..at);
                }
                b";" | b"{" | b"}" | b"=" => {
                    head.is_prototype = head.name.is_some() && source.spelling(next) == b";";
                    break;
                }
                b"(" => {
                    head.name = head.words.last().copied().filter(|&last| source.is_word(last)).or(head.name);
                    at = source.past_brackets(next);
                }
                _ => head.words.push(next),
            }
        }
        Some(head)
    }

    /// The items that say `noinline`, each with its attribute.
    pub fn noinlines(&self, source: &Source) -> Vec<(usize, Range<usize>)> {
        let item = |attribute: &Range<usize>| {
            let item = attribute.clone().find(|&token| is_noinline(source.spelling(token)));
            Some((item?, attribute.clone()))
        };
        self.attributes.iter().filter_map(item).collect()
    }

    pub fn first(&self) -> usize {
        self.words.first().copied().into_iter().chain(self.attributes.first().map(|it| it.start)).min().unwrap_or(0)
    }
}

/// The last token of whatever comes before. A macro's use may end with no `;`, and is then known by ending its line.
fn start_before(source: &Source, earlier: impl DoubleEndedIterator<Item = usize>) -> Option<usize> {
    let (mut depth, mut closing) = (0, 0);
    for token in earlier.rev() {
        match source.spelling(token) {
            b";" | b"{" | b"}" => return Some(token),
            b")" => {
                closing = if depth == 0 { token } else { closing };
                depth += 1;
            }
            b"(" if depth == 1 && token > 0 && !is_attribute(source.spelling(token - 1)) => {
                let gap = &source.text[source.start_of(closing)..source.start_of(closing + 1)];
                if gap.contains(&b'\n') && !is_attribute(source.spelling(closing + 1)) {
                    return Some(closing);
                }
                depth = 0;
            }
            b"(" if depth > 0 => depth -= 1,
            _ => {}
        }
    }
    None
}

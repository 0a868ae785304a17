//! Splits C, C++ or OpenCL C into tokens without preprocessing it, so every `#if` branch and macro body is there.

use std::cmp::Ordering;
use std::ops::Range;

use memchr::memmem;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// The branch that no `#if` encloses.
pub const TOP: usize = 0;

/// Of a raw string, in C++.
const LONGEST_DELIMITER: usize = 16;

/// A word, a literal, or one byte of punctuation.
pub struct Token {
    pub bytes: Range<usize>,
    pub directive: Option<usize>,
    pub branch: usize,
    /// How many braces are open. Those of directives do not count.
    pub depth: usize,
}

pub struct Directive {
    /// From `#`.
    pub tokens: Range<usize>,
    /// Whole lines, with the last one's ending.
    pub bytes: Range<usize>,
}

/// What follows one `#if`, `#elif` or `#else`. Those directives, and `#endif`, belong to its parent.
pub struct Branch {
    pub parent: usize,
    /// The directive that opens the conditional.
    pub opening: usize,
    pub closing: Option<usize>,
    /// The branch before it in its conditional.
    previous: Option<usize>,
    depth: usize,
}

pub struct Lexed {
    pub tokens: Vec<Token>,
    pub directives: Vec<Directive>,
    pub branches: Vec<Branch>,
}

pub fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

pub fn past_byte_order_mark(text: &[u8]) -> usize {
    if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

impl Lexed {
    pub fn of(text: &[u8]) -> Self {
        let top = Branch { parent: TOP, opening: usize::MAX, closing: None, previous: None, depth: 0 };
        let mut lexed = Self { tokens: Vec::new(), directives: Vec::new(), branches: vec![top] };
        let mut at = past_byte_order_mark(text);
        let (mut branch, mut depth) = (TOP, 0);
        while at < text.len() {
            let (line, end) = logical_line(text, at);
            let is_directive = line.first().is_some_and(|first| text[first.start] == b'#');
            let directive = is_directive.then_some(lexed.directives.len());
            let name = line.get(1).filter(|_| is_directive).map_or(&[][..], |name| &text[name.clone()]);
            let is_alternative = (name.starts_with(b"elif") || name == b"else") && branch != TOP;
            let left = branch;
            if is_alternative || name == b"endif" {
                branch = lexed.branches[left].parent;
            }
            if is_directive {
                // A comment that starts before the `#` is not part of it.
                let start = if text[at..line[0].start].trim_ascii().is_empty() { at } else { line[0].start };
                let tokens = lexed.tokens.len()..lexed.tokens.len() + line.len();
                lexed.directives.push(Directive { tokens, bytes: start..end });
            }
            for bytes in line {
                let first = if is_directive { b'#' } else { text[bytes.start] };
                lexed.tokens.push(Token { bytes, directive, branch, depth });
                depth = (depth + usize::from(first == b'{')).saturating_sub(usize::from(first == b'}'));
            }
            let Branch { opening, depth: depth_at_opening, .. } = lexed.branches[left];
            if name == b"endif" {
                let mut next = Some(left);
                while let Some(sibling) = next {
                    lexed.branches[sibling].closing = directive;
                    next = lexed.branches[sibling].previous;
                }
            } else if is_alternative || name.starts_with(b"if") {
                let opening = if is_alternative { opening } else { lexed.directives.len() - 1 };
                depth = if is_alternative { depth_at_opening } else { depth };
                let previous = is_alternative.then_some(left);
                lexed.branches.push(Branch { parent: branch, opening, closing: None, previous, depth });
                branch = lexed.branches.len() - 1;
            }
            at = end;
        }
        lexed
    }

    /// `branch` and those around it, innermost first, without the top.
    pub fn enclosing(&self, branch: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(branch), |&inner| Some(self.branches[inner].parent)).take_while(|&at| at != TOP)
    }

    /// Whether no build sees both tokens.
    pub fn exclude_each_other(&self, one: usize, other: usize) -> bool {
        let (mut one, mut other) = (self.tokens[one].branch, self.tokens[other].branch);
        // A conditional opens after all that enclose it.
        while one != other && one != TOP && other != TOP {
            match self.branches[one].opening.cmp(&self.branches[other].opening) {
                Ordering::Equal => return true,
                Ordering::Greater => one = self.branches[one].parent,
                Ordering::Less => other = self.branches[other].parent,
            }
        }
        false
    }
}

/// The tokens up to the next line ending that is neither escaped nor in a comment, and where the next line starts.
fn logical_line(text: &[u8], mut at: usize) -> (Vec<Range<usize>>, usize) {
    let mut tokens = Vec::new();
    while at < text.len() {
        let rest = &text[at..];
        at += match rest {
            [b'\r', b'\n', ..] => return (tokens, at + 2),
            [b'\n' | b'\r', ..] => return (tokens, at + 1),
            [b' ' | b'\t' | 0x0b | 0x0c, ..] => 1,
            [b'\\', ..] if splice(rest) > 0 => splice(rest),
            [b'/', b'*', body @ ..] => memmem::find(body, b"*/").map_or(rest.len(), |length| length + 4),
            [b'/', b'/', ..] => line_comment(rest),
            _ => {
                let length = token(rest);
                tokens.push(at..at + length);
                length
            }
        };
    }
    (tokens, text.len())
}

/// The length of a backslash that joins two lines, or 0. Compilers allow blanks after it.
fn splice(text: &[u8]) -> usize {
    let [b'\\', rest @ ..] = text else { return 0 };
    let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match rest[blanks..] {
        [b'\r', b'\n', ..] => blanks + 3,
        [b'\n' | b'\r', ..] => blanks + 2,
        _ => 0,
    }
}

fn line_comment(text: &[u8]) -> usize {
    let mut at = 0;
    while at < text.len() && !matches!(text[at], b'\n' | b'\r') {
        at += splice(&text[at..]).max(1);
    }
    at
}

fn token(text: &[u8]) -> usize {
    if matches!(text[0], b'"' | b'\'') {
        // An apostrophe in the prose of an `#error` or an `#if 0` opens nothing.
        return quoted(text).unwrap_or(1);
    }
    let is_number = text[0].is_ascii_digit();
    let mut length = 0;
    while let Some(&byte) = text.get(length) {
        let separates_digits = is_number && byte == b'\'' && text.get(length + 1).is_some_and(u8::is_ascii_hexdigit);
        if !is_in_word(byte) && !separates_digits {
            break;
        }
        length += 1;
    }
    let is_raw = matches!(&text[..length], b"R" | b"LR" | b"uR" | b"UR" | b"u8R") && text.get(length) == Some(&b'"');
    (length + if is_raw { raw_string(&text[length..]).unwrap_or(0) } else { 0 }).max(1)
}

fn quoted(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += match *text.get(at)? {
            byte if byte == text[0] => return Some(at + 1),
            b'\n' | b'\r' => return None,
            b'\\' => splice(&text[at..]).max(2),
            _ => 1,
        };
    }
}

fn raw_string(text: &[u8]) -> Option<usize> {
    let delimiter = &text[1..text.iter().take(LONGEST_DELIMITER + 2).position(|&byte| byte == b'(')?];
    let closing = [b")", delimiter, b"\""].concat();
    Some(memmem::find(text, &closing)? + closing.len())
}

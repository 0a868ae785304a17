//! Splits PTX text into tokens.

use std::fmt;

use super::Literal;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    /// A directive or modifier, without its dot.
    Dotted(&'a str),
    Literal(Literal),
    /// Between quotes, with escapes left in.
    Text(&'a str),
    Symbol(char),
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "`{name}`"),
            Self::Dotted(name) => write!(f, "`.{name}`"),
            Self::Literal(_) => f.write_str("a number"),
            Self::Text(_) => f.write_str("a string"),
            Self::Symbol(symbol) => write!(f, "`{symbol}`"),
            Self::End => f.write_str("the end of the text"),
        }
    }
}

pub(super) struct Lexer<'a> {
    rest: &'a str,
    line: u32,
    /// That of the last token, which is also where the text is said to end.
    token_line: u32,
    /// Why the tokens ended before the text did.
    pub error: Option<Error>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.trim_start_matches('\u{feff}').trim_end_matches('\0'), line: 1, token_line: 1, error: None }
    }

    /// The next token with its line, or [`Token::End`] from then on.
    pub fn read(&mut self) -> (Token<'a>, u32) {
        while !self.rest.is_empty() {
            let (token, length) = next_token(self.rest).unwrap_or_else(|error| {
                self.error = Some(error.at_line(self.line));
                (Some(Token::End), self.rest.len())
            });
            let (taken, rest) = self.rest.split_at(length);
            self.rest = rest;
            if let Some(token) = token {
                self.token_line = self.line;
                return (token, self.line);
            }
            self.line += taken.bytes().filter(|&byte| byte == b'\n').count() as u32;
        }
        (Token::End, self.token_line)
    }
}

/// The token at the start of `text`, which is `None` for blanks and comments, and its length.
fn next_token(text: &str) -> Result<(Option<Token<'_>>, usize)> {
    Ok(match text.as_bytes() {
        [blank, ..] if blank.is_ascii_whitespace() => (None, 1),
        [b'/', b'/', ..] => (None, text.find('\n').unwrap_or(text.len())),
        [b'/', b'*', ..] => (None, text[2..].find("*/").ok_or_else(|| Error::parse("a comment has no end"))? + 4),
        [b'"', ..] => {
            let end = closing_quote(text.as_bytes()).ok_or_else(|| Error::parse("a string has no end"))?;
            (Some(Token::Text(&text[1..end])), end + 1)
        }
        [b'.', ..] => {
            let mut end = word_end(text, 1);
            while text[end..].starts_with("::") {
                end = word_end(text, end + 2);
            }
            (Some(Token::Dotted(&text[1..end])), end)
        }
        [b'0'..=b'9', ..] => {
            let word = &text[..number_end(text)];
            let literal = number(word).ok_or_else(|| Error::parse(format!("`{word}` is not a number")))?;
            (Some(Token::Literal(literal)), word.len())
        }
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'%', ..] => {
            let end = word_end(text, 1);
            (Some(Token::Name(&text[..end])), end)
        }
        &[symbol, ..] if symbol.is_ascii_punctuation() => (Some(Token::Symbol(symbol.into())), 1),
        _ => return Err(Error::parse(format!("unexpected character {:?}", text.chars().next().unwrap_or_default()))),
    })
}

fn word_end(text: &str, start: usize) -> usize {
    start + text[start..].bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte)).count()
}

fn closing_quote(text: &[u8]) -> Option<usize> {
    let mut index = 1;
    loop {
        match text.get(index)? {
            b'"' => return Some(index),
            b'\n' => return None,
            b'\\' => index += 2,
            _ => index += 1,
        }
    }
}

fn number_end(text: &str) -> usize {
    let mut end = word_end(text, 0);
    if text[end..].starts_with('.') {
        end = word_end(text, end + 1);
    }
    let is_decimal = |mantissa: &str| mantissa.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if text[..end].strip_suffix(['e', 'E']).is_some_and(is_decimal) && text[end..].starts_with(['+', '-']) {
        end = word_end(text, end + 1);
    }
    end
}

fn number(word: &str) -> Option<Literal> {
    let integer = |digits: &str, radix| u64::from_str_radix(digits.trim_end_matches('U'), radix).ok();
    match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => integer(&word[2..], 16).map(Literal::Integer),
        [b'0', b'b' | b'B', ..] => integer(&word[2..], 2).map(Literal::Integer),
        [b'0', b'f' | b'F', digits @ ..] if digits.len() == 8 => Some(Literal::F32(integer(&word[2..], 16)? as u32)),
        [b'0', b'd' | b'D', digits @ ..] if digits.len() == 16 => integer(&word[2..], 16).map(Literal::F64),
        _ if word.contains(['.', 'e', 'E']) => Some(Literal::F64(word.parse::<f64>().ok()?.to_bits())),
        [b'0', ..] => integer(word, 8).map(Literal::Integer),
        _ => integer(word, 10).map(Literal::Integer),
    }
}

/// Undoes the escapes in a file name. LLVM writes each byte that is not ASCII in octal.
pub(super) fn unescape(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    loop {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', escaped @ (b'\\' | b'"'), ..] => (escaped, 2),
            [byte, ..] => (byte, 1),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

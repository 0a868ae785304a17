//! A cursor over tokens, which the other files of the parser share.

use super::lexer::{Token, tokens};
use crate::error::{Error, Result};

/// Bounds the parser's recursion.
const MAX_NESTING: u32 = 64;

pub(super) struct Parser<'a> {
    tokens: Vec<(Token<'a>, u32)>,
    position: usize,
    nesting: u32,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        Ok(Self { tokens: tokens(text)?, position: 0, nesting: 0 })
    }

    pub fn peek(&self) -> Token<'a> {
        self.tokens[self.position].0
    }

    pub fn peek_second(&self) -> Token<'a> {
        self.tokens.get(self.position + 1).map_or(Token::End, |&(token, _)| token)
    }

    pub fn line(&self) -> u32 {
        self.tokens[self.position].1
    }

    pub fn advance(&mut self) {
        self.position = (self.position + 1).min(self.tokens.len() - 1);
    }

    pub fn take(&mut self, token: Token) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn take_symbol(&mut self, symbol: char) -> bool {
        self.take(Token::Symbol(symbol))
    }

    pub fn take_dotted(&mut self) -> Option<&'a str> {
        let Token::Dotted(name) = self.peek() else { return None };
        self.advance();
        Some(name)
    }

    pub fn take_text(&mut self) -> Option<&'a str> {
        let Token::Text(text) = self.peek() else { return None };
        self.advance();
        Some(text)
    }

    pub fn expected(&self, what: &str) -> Error {
        Error::parse(format!("expected {what}, found {}", self.peek())).at_line(self.line())
    }

    pub fn symbol(&mut self, symbol: char) -> Result<()> {
        if self.take_symbol(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    pub fn name(&mut self) -> Result<&'a str> {
        let Token::Name(name) = self.peek() else { return Err(self.expected("a name")) };
        self.advance();
        Ok(name)
    }

    /// One or more items, with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take_symbol(',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items, with commas between them, and then `close`.
    pub fn list<T>(&mut self, close: char, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let items = if self.peek() == Token::Symbol(close) { Vec::new() } else { self.separated(item)? };
        self.symbol(close)?;
        Ok(items)
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            return Err(Error::unsupported(format_args!("nesting deeper than {MAX_NESTING}")));
        }
        self.nesting += 1;
        let result = inner(self);
        self.nesting -= 1;
        result
    }
}

//! A cursor over tokens, which the other files of the parser share.

use super::lexer::{Lexer, Token};
use crate::error::{Error, Result};
use crate::limits;

pub(super) struct Parser<'a> {
    pub lexer: Lexer<'a>,
    /// The next two tokens, with their lines.
    ahead: [(Token<'a>, u32); 2],
    nesting: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Lexer::new(text);
        Self { ahead: [lexer.read(), lexer.read()], lexer, nesting: 0 }
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead[0].0
    }

    pub fn peek_second(&self) -> Token<'a> {
        self.ahead[1].0
    }

    pub fn line(&self) -> u32 {
        self.ahead[0].1
    }

    pub fn advance(&mut self) {
        self.ahead = [self.ahead[1], self.lexer.read()];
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
        limits::NESTING.check(self.nesting + 1)?;
        self.nesting += 1;
        let result = inner(self);
        self.nesting -= 1;
        result
    }
}

//! Parses the body of a function.

use super::lexer::Token;
use super::parser::Parser;
use super::{Instruction, Position, Statement};
use crate::error::Result;
use crate::limits;

impl<'a> Parser<'a> {
    /// The statements after a `{`, up to its `}`.
    pub fn block(&mut self) -> Result<Vec<Statement<'a>>> {
        let mut statements = Vec::new();
        while !self.take_symbol('}') {
            if self.take_symbol('{') {
                statements.push(Statement::Block(self.nested(Self::block)?));
            } else if self.take(Token::Dotted("loc")) {
                statements.push(self.location()?);
            } else if self.take(Token::Dotted("pragma")) {
                self.pragma()?;
            } else if let Token::Dotted(_) = self.peek() {
                statements.extend(self.variables(false)?.into_iter().map(Statement::Variable));
            } else if self.peek_second() == Token::Symbol(':') {
                statements.push(self.labelled()?);
            } else if !self.take_symbol(';') {
                statements.push(Statement::Instruction(self.instruction()?));
            }
        }
        Ok(statements)
    }

    /// Pragmas only guide the optimiser.
    pub fn pragma(&mut self) -> Result<()> {
        self.list(';', |parser| parser.take_text().ok_or_else(|| parser.expected("a string"))).map(drop)
    }

    fn location(&mut self) -> Result<Statement<'a>> {
        let (position, mut inlined_at) = (self.position()?, None);
        while self.take_symbol(',') {
            if self.take(Token::Name("inlined_at")) {
                inlined_at = Some(self.position()?);
            } else if self.take(Token::Name("function_name")) {
                if self.take_dotted().is_none() {
                    self.name()?;
                }
                if self.take_symbol('+') {
                    self.plain_integer()?;
                }
            } else {
                return Err(self.expected("`function_name` or `inlined_at`"));
            }
        }
        Ok(Statement::Location { position, inlined_at })
    }

    fn position(&mut self) -> Result<Position> {
        let mut next = || self.plain_integer().map(|value| value as u32);
        Ok(Position { file: next()?, line: next()?, column: next()? })
    }

    fn labelled(&mut self) -> Result<Statement<'a>> {
        let (line, name) = (self.line(), self.name()?);
        self.symbol(':')?;
        Ok(if self.take(Token::Dotted("callprototype")) {
            Statement::Prototype(name, Box::new(self.nested(|parser| parser.function(false))?))
        } else if self.take(Token::Dotted("branchtargets")) || self.take(Token::Dotted("calltargets")) {
            Statement::Targets(name, self.list(';', Self::name)?)
        } else {
            Statement::Label { name, line }
        })
    }

    fn instruction(&mut self) -> Result<Instruction<'a>> {
        let line = self.line();
        let guard = if self.take_symbol('@') { Some(self.scalar()?) } else { None };
        let name = self.name().map_err(|_| self.expected("an instruction or `}`"))?;
        let modifiers: Vec<_> = std::iter::from_fn(|| self.take_dotted()).take(limits::MODIFIERS.most + 1).collect();
        limits::MODIFIERS.check(modifiers.len())?;
        let operands = self.list(';', |parser| parser.operand(name == "call"))?;
        Ok(Instruction { line, guard, name, modifiers, operands })
    }
}

//! Parses operands and constant expressions.

use super::lexer::Token;
use super::parser::Parser;
use super::{Initial, Literal, Operand};
use crate::error::{Error, Result};

impl<'a> Parser<'a> {
    pub fn operand(&mut self, in_call: bool) -> Result<Operand<'a>> {
        if self.take_symbol('[') {
            return self.address();
        }
        if in_call && self.take_symbol('(') {
            return Ok(Operand::List(self.list(')', Self::scalar)?));
        }
        let first = if self.take_symbol('{') { Operand::Vector(self.list('}', Self::scalar)?) } else { self.scalar()? };
        Ok(if self.take_symbol('|') { Operand::Pair(Box::new([first, self.scalar()?])) } else { first })
    }

    pub fn scalar(&mut self) -> Result<Operand<'a>> {
        match (self.peek(), self.peek_second()) {
            (Token::Symbol('!'), Token::Name(_)) => {
                self.advance();
                Ok(Operand::Not(self.name()?))
            }
            (Token::Name(name), _) if name != "WARP_SZ" => {
                self.advance();
                if let Some(component) = self.take_dotted() {
                    return Ok(Operand::Component(name, component));
                }
                if self.take_symbol('[') {
                    let index = self.integer()?;
                    self.symbol(']')?;
                    return Ok(Operand::Element(name, index));
                }
                Ok(match self.offset()? {
                    0 => Operand::Name(name),
                    offset => Operand::Offset(name, offset),
                })
            }
            _ => Ok(Operand::Literal(self.expression(0)?)),
        }
    }

    fn address(&mut self) -> Result<Operand<'a>> {
        let address = match self.peek() {
            Token::Name(_) => Operand::Address(Some(self.name()?), self.offset()?),
            _ => Operand::Address(None, self.integer()?),
        };
        if self.peek() == Token::Symbol(',') {
            return Err(Error::unsupported("textures, surfaces and tensors"));
        }
        self.symbol(']')?;
        Ok(address)
    }

    fn offset(&mut self) -> Result<u64> {
        if matches!(self.peek(), Token::Symbol('+' | '-')) { self.integer() } else { Ok(0) }
    }

    /// A number, `name+8`, `generic(name)+8`, or one of them under a byte mask: `0xFF00(name+8)`.
    pub fn initial(&mut self) -> Result<Initial<'a>> {
        let (Token::Literal(Literal::Integer(mask @ 1..)), Token::Symbol('(')) = (self.peek(), self.peek_second())
        else {
            return self.masked_initial(u64::MAX);
        };
        self.advance();
        self.advance();
        let initial = self.masked_initial(mask)?;
        self.symbol(')')?;
        Ok(initial)
    }

    fn masked_initial(&mut self, mask: u64) -> Result<Initial<'a>> {
        let Token::Name(mut name) = self.peek() else {
            return Ok(Initial::Literal(match self.expression(0)? {
                Literal::Integer(value) => Literal::Integer((value & mask) >> mask.trailing_zeros()),
                float => float,
            }));
        };
        self.advance();
        let generic = name == "generic" && self.take_symbol('(');
        if generic {
            name = self.name()?;
            self.symbol(')')?;
        }
        Ok(Initial::Address { name, generic, offset: self.offset()?, mask })
    }

    pub fn integer(&mut self) -> Result<u64> {
        as_integer(self.expression(0)?)
    }

    /// A number with no operators after it.
    pub fn plain_integer(&mut self) -> Result<u64> {
        as_integer(self.unary()?)
    }

    /// Operators that bind at least as tightly as `least`.
    fn expression(&mut self, least: u8) -> Result<Literal> {
        let mut left = self.unary()?;
        while let Token::Symbol(operator) = self.peek() {
            let is_shift = matches!(operator, '<' | '>') && self.peek_second() == self.peek();
            let precedence = match operator {
                '|' => 0,
                '^' => 1,
                '&' => 2,
                _ if is_shift => 3,
                '+' | '-' => 4,
                '*' | '/' => 5,
                _ => break,
            };
            if precedence < least {
                break;
            }
            self.advance();
            if is_shift {
                self.advance();
            }
            let (a, b) = (as_integer(left)? as i64, as_integer(self.expression(precedence + 1)?)? as i64);
            // Whether these two are signed depends on how their literals were spelled, which is not kept.
            if matches!(operator, '>' | '/') && (a < 0 || b < 0) {
                return Err(Error::unsupported("`>>` and `/` on negative constants"));
            }
            left = Literal::Integer(match operator {
                '|' => a | b,
                '^' => a ^ b,
                '&' => a & b,
                '<' => a.unbounded_shl(b as u32),
                '>' => a.unbounded_shr(b as u32),
                '+' => a.wrapping_add(b),
                '-' => a.wrapping_sub(b),
                '*' => a.wrapping_mul(b),
                _ => a.checked_div(b).ok_or_else(|| Error::parse("a constant is divided by zero"))?,
            } as u64);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Literal> {
        let token = self.peek();
        if !matches!(token, Token::Literal(_) | Token::Name("WARP_SZ") | Token::Symbol('(' | '+' | '-' | '~' | '!')) {
            return Err(self.expected("a value"));
        }
        self.advance();
        Ok(match token {
            Token::Literal(literal) => literal,
            Token::Symbol('(') => {
                let value = self.nested(|parser| parser.expression(0))?;
                self.symbol(')')?;
                value
            }
            Token::Symbol(operator) => match (operator, self.nested(Self::unary)?) {
                ('+', value) => value,
                ('-', Literal::F32(bits)) => Literal::F32(bits ^ 1 << 31),
                ('-', Literal::F64(bits)) => Literal::F64(bits ^ 1 << 63),
                ('-', value) => Literal::Integer(as_integer(value)?.wrapping_neg()),
                ('~', value) => Literal::Integer(!as_integer(value)?),
                (_, value) => Literal::Integer(u64::from(as_integer(value)? == 0)),
            },
            _ => Literal::Integer(crate::lanes::WARP_SIZE as u64),
        })
    }
}

fn as_integer(literal: Literal) -> Result<u64> {
    let Literal::Integer(value) = literal else { return Err(Error::parse("expected an integer, found a float")) };
    Ok(value)
}

//! Parses a module's directives, functions and variables.

use super::lexer::{Token, unescape};
use super::parser::Parser;
use super::{Alias, Function, Initial, Module, Variable};
use crate::error::{Error, Result};
use crate::limits;
use crate::memory::Space;
use crate::types::Type;

const MAX_ALIGN: u64 = 1 << 23;

pub(crate) fn parse(text: &str) -> Result<Module<'_>> {
    limits::TEXT.check(text.len())?;
    // Counting beforehand spares building a tree that is then refused.
    limits::STATEMENTS.check(text.bytes().filter(|&byte| byte == b';').count())?;
    let mut parser = Parser::new(text);
    let module = parser.module().map_err(|error| error.at_line(parser.line()));
    parser.lexer.error.map_or(module, Err)
}

impl<'a> Parser<'a> {
    fn module(&mut self) -> Result<Module<'a>> {
        self.header()?;
        let mut module = Module::default();
        while self.peek() != Token::End {
            let line = self.line();
            let is_extern = self.take(Token::Dotted("extern"));
            if let Token::Dotted("visible" | "weak" | "common") = self.peek() {
                self.advance();
            }
            let Token::Dotted(directive) = self.peek() else { return Err(self.expected("a directive")) };
            if !matches!(directive, "entry" | "func" | "file" | "section" | "pragma" | "alias") {
                module.variables.extend(self.variables(is_extern)?);
                continue;
            }
            self.advance();
            match directive {
                "file" => {
                    module.files.insert(self.plain_integer()? as u32, self.file_name()?);
                }
                "section" => self.skip_section()?,
                "pragma" => self.pragma()?,
                "alias" => match self.list(';', Self::name)?[..] {
                    [name, target] => module.aliases.push(Alias { line, name, target }),
                    _ => return Err(Error::parse("`.alias` takes two names").at_line(line)),
                },
                _ => module.functions.push(self.function(directive == "entry")?),
            }
        }
        Ok(module)
    }

    fn header(&mut self) -> Result<()> {
        if !self.take(Token::Dotted("version")) {
            return Err(self.expected("`.version`, with which PTX begins"));
        }
        let Token::Literal(_) = self.peek() else { return Err(self.expected("a version")) };
        self.advance();
        if !self.take(Token::Dotted("target")) {
            return Err(self.expected("`.target`"));
        }
        if self.separated(Self::name)?.contains(&"map_f64_to_f32") {
            return Err(Error::unsupported("`map_f64_to_f32`"));
        }
        let line = self.line();
        if !self.take(Token::Dotted("address_size")) || self.plain_integer()? != 64 {
            return Err(Error::unsupported("modules without `.address_size 64`").at_line(line));
        }
        Ok(())
    }

    /// `"name"`, `"folder" "name"` or `"name", time, size`.
    fn file_name(&mut self) -> Result<String> {
        let first = unescape(self.take_text().ok_or_else(|| self.expected("a file name"))?);
        let second = self.take_text().map(unescape);
        while self.take_symbol(',') {
            self.plain_integer()?;
        }
        Ok(second.map_or_else(|| first.clone(), |name| std::path::Path::new(&first).join(name).display().to_string()))
    }

    /// Sections hold only DWARF.
    fn skip_section(&mut self) -> Result<()> {
        while !self.take_symbol('}') {
            if self.peek() == Token::End {
                return Err(self.expected("`}`"));
            }
            self.advance();
        }
        Ok(())
    }

    pub fn function(&mut self, is_entry: bool) -> Result<Function<'a>> {
        let line = self.line();
        let (results, name, parameters) = (self.parameters()?, self.name()?, self.parameters()?);
        let (mut max_threads, mut required_block) = (None, None);
        while let Some(directive) = self.take_dotted() {
            match directive {
                "maxntid" => max_threads = Some(self.extents()?.into_iter().fold(1, u64::saturating_mul)),
                "reqntid" => required_block = Some(self.extents()?),
                "maxnreg"
                | "minnctapersm"
                | "maxnctapersm"
                | "maxclusterrank"
                | "abi_preserve"
                | "abi_preserve_control" => drop(self.plain_integer()?),
                "pragma" => self.pragma()?,
                "noreturn" => {}
                _ => return Err(Error::unsupported(format_args!("the directive `.{directive}`"))),
            }
        }
        let body = if self.take_symbol('{') { Some(self.block()?) } else { self.symbol(';').map(|()| None)? };
        Ok(Function { line, name, is_entry, results, parameters, max_threads, required_block, body })
    }

    fn extents(&mut self) -> Result<[u64; 3]> {
        let given = self.separated(Self::plain_integer)?;
        Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(1)))
    }

    fn parameters(&mut self) -> Result<Vec<Variable<'a>>> {
        if !self.take_symbol('(') {
            return Ok(Vec::new());
        }
        self.list(')', |parser| {
            let common = parser.attributes()?;
            if !matches!(common.space, None | Some(Space::Param)) {
                return Err(Error::parse("a parameter must be `.param` or `.reg`"));
            }
            parser.declarator(common)
        })
    }

    pub fn variables(&mut self, is_extern: bool) -> Result<Vec<Variable<'a>>> {
        let common = Variable { is_extern, ..self.attributes()? };
        self.list(';', |parser| parser.declarator(common.clone()))
    }

    /// What stands before the name: state space, alignment and type.
    fn attributes(&mut self) -> Result<Variable<'a>> {
        let line = self.line();
        let space = match self.peek() {
            Token::Dotted("reg") => None,
            Token::Dotted(name) if Space::parse(name).is_some() => Space::parse(name),
            Token::Dotted("tex") => return Err(Error::unsupported("textures")),
            _ => return Err(self.expected("a declaration")),
        };
        self.advance();
        let (mut ty, mut count, mut align, mut is_pointer) = (None, 1, None, false);
        while let Some(attribute) = self.take_dotted() {
            match attribute {
                "align" => {
                    let value = self.plain_integer()?;
                    if !value.is_power_of_two() || value > MAX_ALIGN {
                        return Err(Error::parse(format!("{value} is not a valid alignment")));
                    }
                    // After `.ptr`, it is the alignment of what is pointed to.
                    align = if is_pointer { align } else { Some(value as usize) };
                }
                "ptr" => is_pointer = true,
                "v2" => count = 2,
                "v4" => count = 4,
                "attribute" => {
                    self.symbol('(')?;
                    if !self.take(Token::Dotted("managed")) {
                        return Err(Error::unsupported("attributes other than `.managed`"));
                    }
                    self.symbol(')')?;
                }
                _ if is_pointer && Space::parse(attribute).is_some() => {}
                _ if ty.is_none() && Type::parse(attribute).is_some() => ty = Type::parse(attribute),
                _ => return Err(Error::unsupported(format_args!("`.{attribute}` in a declaration"))),
            }
        }
        let ty = ty.ok_or_else(|| self.expected("a type"))?;
        let align = align.unwrap_or(ty.size() * count);
        Ok(Variable {
            line,
            name: "",
            space,
            ty,
            count,
            align,
            is_extern: false,
            is_pointer,
            numbered: None,
            initial: Vec::new(),
        })
    }

    /// The name, and what follows it: extents and initial values.
    fn declarator(&mut self, mut variable: Variable<'a>) -> Result<Variable<'a>> {
        variable.name = self.name()?;
        if self.take_symbol('<') {
            variable.numbered = Some(self.plain_integer()?);
            self.symbol('>')?;
        }
        let (mut extents, mut is_open) = (Vec::new(), false);
        while self.take_symbol('[') {
            limits::DIMENSIONS.check(extents.len() + 1)?;
            if extents.is_empty() && self.take_symbol(']') {
                is_open = true;
                extents.push(1);
            } else {
                extents.push(self.integer()? as usize);
                self.symbol(']')?;
            }
        }
        extents.extend((variable.count > 1).then_some(variable.count));
        // How many elements the whole has, then one row of it, and so on down to 1.
        let mut sizes = vec![1_usize; extents.len() + 1];
        for (level, extent) in extents.iter().enumerate().rev() {
            sizes[level] = sizes[level + 1].saturating_mul(*extent);
            limits::ELEMENTS.check(sizes[level])?;
        }
        let end = if self.take_symbol('=') { self.initialiser(0, &sizes, &mut variable.initial)? } else { 0 };
        variable.count = if is_open { end.next_multiple_of(sizes[0].max(1)) } else { sizes[0] };
        limits::ELEMENTS.check(variable.count)?;
        if end > variable.count {
            return Err(Error::parse(format!("`{}` has too many initial values", variable.name)));
        }
        Ok(variable)
    }

    /// Reads the values of the elements from `start` on, and returns the index after them.
    fn initialiser(&mut self, start: usize, sizes: &[usize], values: &mut Vec<(usize, Initial<'a>)>) -> Result<usize> {
        if sizes.len() == 1 || !self.take_symbol('{') {
            values.push((start, self.initial()?));
            return Ok(start + 1);
        }
        let mut next = start;
        self.list('}', |parser| {
            let least = if parser.peek() == Token::Symbol('{') { next + sizes[1] } else { next };
            next = parser.nested(|parser| parser.initialiser(next, &sizes[1..], values))?.max(least);
            Ok(())
        })?;
        Ok(next)
    }
}

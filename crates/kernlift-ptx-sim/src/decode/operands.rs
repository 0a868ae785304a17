//! Resolves operands to registers, constants and addresses.

use super::Decoder;
use crate::error::{Error, Result};
use crate::lanes::{WARP_SIZE, copy, dense, each};
use crate::load::Symbol;
use crate::program::{Guard, Operation, Register, Source, Special};
use crate::syntax::Operand;
use crate::types::Type;

impl<'a> Decoder<'_, '_, 'a> {
    pub fn guard(&mut self, operand: &'a Operand<'a>) -> Result<Guard> {
        let &(Operand::Name(name) | Operand::Not(name)) = operand else {
            return Err(Error::parse("expected a predicate"));
        };
        Ok(Guard { predicate: self.predicate(name)?, negated: matches!(operand, Operand::Not(_)) })
    }

    fn predicate(&mut self, name: &'a str) -> Result<Source> {
        match self.declared(name)? {
            Symbol::Register { first, ty: Type::Pred, count: 1 } => Ok(self.read(first)),
            _ => Err(Error::parse(format!("`{name}` is not a predicate"))),
        }
    }

    pub fn declared(&mut self, name: &'a str) -> Result<Symbol<'a>> {
        self.symbol(name).ok_or_else(|| Error::parse(format!("`{name}` is not declared")))
    }

    pub fn result_and_sources(&mut self, types: &[Type]) -> Result<(&'a Operand<'a>, Vec<Source>)> {
        match self.instruction.operands.split_first() {
            Some((result, operands)) if operands.len() == types.len() => {
                let sources = operands.iter().zip(types).map(|(operand, &ty)| self.source(operand, ty));
                Ok((result, sources.collect::<Result<_>>()?))
            }
            _ => Err(self.wrong_operand_count()),
        }
    }

    /// The scalar register that `operand` names, if it names one.
    pub fn register(&mut self, operand: &'a Operand<'a>) -> Option<(Register, Type)> {
        let (name, component) = match *operand {
            Operand::Name(name) => (name, None),
            Operand::Component(name, component) => (name, Some(axis(component)?)),
            _ => return None,
        };
        match (self.symbol(name)?, component) {
            (Symbol::Register { first, ty, count: 1 }, None) => Some((first, ty)),
            (Symbol::Register { first, ty, count }, Some(axis)) if axis < count => Some((first + axis as Register, ty)),
            _ => None,
        }
    }

    pub fn source(&mut self, operand: &'a Operand<'a>, ty: Type) -> Result<Source> {
        if let Some((register, declared)) = self.register(operand) {
            if declared.size() < ty.size() || (declared == Type::Pred) != (ty == Type::Pred) {
                return Err(Error::parse(format!("a .{declared} register is used as .{ty}")));
            }
            return Ok(self.read(register));
        }
        match *operand {
            Operand::Literal(literal) => Ok(self.constant(literal.bits(ty))),
            Operand::Not(name) => {
                let predicate = self.predicate(name)?;
                Ok(self.derive(&[predicate], dense(|[predicate, ..]| !predicate)))
            }
            Operand::Name(name) if self.symbol(name).is_none() => self.special(name),
            Operand::Name(name) => self.address_of(name),
            Operand::Component(name, component) => self.special_axis(name, component),
            Operand::Offset(name, offset) => self.offset_address(name, offset),
            Operand::Element(name, index) => {
                let offset = self.element_offset(name, index)?;
                self.offset_address(name, offset)
            }
            _ => Err(Error::parse("expected a register or a constant")),
        }
    }

    pub fn destination(&mut self, operand: &'a Operand<'a>) -> Result<Register> {
        match (self.register(operand), operand) {
            (Some((register, _)), _) => Ok(self.write(register)),
            (_, Operand::Name("_")) => Ok(self.temporary()),
            (_, Operand::Name(name)) => {
                self.declared(name).and(Err(Error::parse(format!("`{name}` is not a register"))))
            }
            _ => Err(Error::parse("expected a register")),
        }
    }

    /// `d` or `d|p`.
    pub fn destinations(&mut self, operand: &'a Operand<'a>) -> Result<(Register, Option<Register>)> {
        match operand {
            Operand::Pair(pair) => Ok((self.destination(&pair[0])?, Some(self.destination(&pair[1])?))),
            _ => Ok((self.destination(operand)?, None)),
        }
    }

    /// One for each of `count` elements, or two for each `.b128`. A `_` gives `None`.
    pub fn sources(&mut self, operand: &'a Operand<'a>, ty: Type, count: usize) -> Result<Vec<Option<Source>>> {
        if let Some(rows) = self.rows(operand, ty, count)? {
            return Ok(rows.into_iter().map(|row| Some(self.read(row))).collect());
        }
        let source = |element| if is_sink(element) { Ok(None) } else { self.source(element, ty).map(Some) };
        elements(operand, count)?.iter().map(source).collect()
    }

    /// As [`Self::sources`].
    pub fn results(&mut self, operand: &'a Operand<'a>, ty: Type, count: usize) -> Result<Vec<Option<Register>>> {
        if let Some(rows) = self.rows(operand, ty, count)? {
            return Ok(rows.into_iter().map(|row| Some(self.write(row))).collect());
        }
        let result = |element| if is_sink(element) { Ok(None) } else { self.destination(element).map(Some) };
        elements(operand, count)?.iter().map(result).collect()
    }

    /// The rows of `.b128` registers, or of a whole vector register.
    fn rows(&mut self, operand: &'a Operand<'a>, ty: Type, count: usize) -> Result<Option<Vec<Register>>> {
        if ty == Type::B128 {
            let mut rows = Vec::new();
            for element in elements(operand, count)? {
                let Some((low, Type::B128)) = self.register(element) else {
                    return Err(Error::parse("expected a .b128 register"));
                };
                rows.extend([low, low + 1]);
            }
            return Ok(Some(rows));
        }
        let &Operand::Name(name) = operand else { return Ok(None) };
        Ok(match self.symbol(name) {
            Some(Symbol::Register { first, count: length @ 2.., .. }) if length == count => {
                Some((first..).take(count).collect())
            }
            _ => None,
        })
    }

    /// In the variable's own state space.
    pub fn address_of(&mut self, name: &'a str) -> Result<Source> {
        match self.declared(name)? {
            Symbol::Local { pointer, .. } => Ok(Source::Register(pointer)),
            Symbol::Parameter { first, input: Some(index), .. } => Ok(self.parameter_address(index, first)),
            Symbol::Parameter { .. } => Err(Error::unsupported("addresses of arguments and results")),
            _ => {
                let address = self.linker.address_of(name, false)?;
                Ok(self.constant(address))
            }
        }
    }

    pub fn element_offset(&mut self, array: &'a str, index: u64) -> Result<u64> {
        match self.declared(array)? {
            Symbol::Parameter { element_size, .. }
            | Symbol::Local { element_size, .. }
            | Symbol::Variable { element_size, .. } => Ok(index.wrapping_mul(element_size as u64)),
            _ => Err(Error::parse(format!("`{array}` is not an array"))),
        }
    }

    fn offset_address(&mut self, name: &'a str, offset: u64) -> Result<Source> {
        let base = match self.declared(name)? {
            Symbol::Register { first, .. } => self.read(first),
            _ => self.address_of(name)?,
        };
        Ok(self.derive(&[base], each(move |[base, ..]| base.wrapping_add(offset))))
    }

    pub fn read_special(&mut self, register: Special) -> Source {
        let result = self.temporary();
        self.emit(Operation::Special { result, register });
        Source::Register(result)
    }

    /// There is one multiprocessor, and every cluster is one block.
    fn special(&mut self, name: &str) -> Result<Source> {
        let of_lane: fn(u64) -> u64 = match name {
            "%laneid" => |lane| lane,
            "%lanemask_eq" => |lane| 1 << lane,
            "%lanemask_lt" => |lane| (1 << lane) - 1,
            "%lanemask_le" => |lane| (2 << lane) - 1,
            "%lanemask_gt" => |lane| !1 << lane,
            "%lanemask_ge" => |lane| !0 << lane,
            "%warpid" => return Ok(self.read_special(Special::Warp)),
            "%dynamic_smem_size" => return Ok(self.read_special(Special::DynamicSharedBytes)),
            "%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo" => return Ok(self.read_special(Special::Clock)),
            "%clock_hi" | "%globaltimer_hi" => {
                let clock = self.read_special(Special::Clock);
                return Ok(self.derive(&[clock], each(|[clock, ..]| clock >> 32)));
            }
            "%reserved_smem_offset_1" => return self.linker.reserved_shared().map(|address| self.constant(address)),
            "%smid" | "%cluster_ctarank" | "%is_explicit_cluster" => |_| 0,
            "%nsmid" | "%gridid" | "%cluster_nctarank" => |_| 1,
            "%nwarpid" => |_| 64,
            _ if ["%pm", "%envreg", "%reserved_smem", "%current_graph"]
                .iter()
                .any(|prefix| name.starts_with(prefix))
                || name.ends_with("_smem_size") =>
            {
                return Err(Error::unsupported(format_args!("the special register `{name}`")));
            }
            _ => return Err(Error::parse(format!("`{name}` is not declared"))),
        };
        let (row, unused): ([u64; WARP_SIZE], _) = (std::array::from_fn(|lane| of_lane(lane as u64)), self.constant(0));
        Ok(self.derive(&[unused], Box::new(move |result, _, mask| copy(result, &row, mask))))
    }

    fn special_axis(&mut self, name: &str, component: &str) -> Result<Source> {
        let register = match (name, axis(component)) {
            ("%tid", Some(axis @ ..3)) => Special::Thread(axis),
            ("%ntid", Some(axis @ ..3)) => Special::BlockSize(axis),
            ("%ctaid" | "%clusterid", Some(axis @ ..3)) => Special::Block(axis),
            ("%nctaid" | "%nclusterid", Some(axis @ ..3)) => Special::GridSize(axis),
            ("%tid" | "%ntid" | "%ctaid" | "%nctaid", Some(3)) | ("%cluster_ctaid", Some(_)) => {
                return Ok(self.constant(0));
            }
            ("%cluster_nctaid", Some(..3)) => return Ok(self.constant(1)),
            _ => return Err(Error::parse(format!("`{name}.{component}` is not declared"))),
        };
        Ok(self.read_special(register))
    }
}

fn axis(component: &str) -> Option<usize> {
    ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|&name| name == component).map(|index| index % 4)
}

fn is_sink(operand: &Operand) -> bool {
    matches!(operand, Operand::Name("_"))
}

fn elements<'a>(operand: &'a Operand<'a>, count: usize) -> Result<&'a [Operand<'a>]> {
    let elements = if let Operand::Vector(elements) = operand { elements } else { std::slice::from_ref(operand) };
    if elements.len() == count {
        Ok(elements)
    } else {
        Err(Error::parse(format!("expected {count} elements, found {}", elements.len())))
    }
}

//! Builds one function: its scopes, registers, constants and labels.

use std::collections::HashMap;

use super::{Linker, Symbol, passes, ranks, signature};
use crate::decode;
use crate::error::{Error, Result};
use crate::lanes::{Lanewise, WARP_SIZE, dense};
use crate::limits;
use crate::memory::Space;
use crate::module::Entry;
use crate::program::{
    Control, Function, Guard, Instruction, Local, MAX_SOURCES, Operation, Register, Source, parameter_address,
};
use crate::syntax::{self, Statement, Variable};
use crate::types::Type;

pub(crate) struct Builder<'l, 'a> {
    pub linker: &'l mut Linker<'a>,
    definition: &'a syntax::Function<'a>,
    entry: Option<Entry>,
    function: Function,
    usage: Vec<Usage>,
    constants: HashMap<u64, u32>,
    /// For each parameter whose address is taken, the register that points to its copy.
    parameter_copies: HashMap<usize, Register>,
    /// Where each label is. Until the function is finished, branches hold indices into this.
    labels: Vec<usize>,
    /// Counts the labels passed. Between two of them, whatever comes first runs first.
    stretch: u32,
    position: Option<u32>,
    carry: Option<Register>,
    /// What the instruction at hand does and writes.
    operations: Vec<Operation>,
    written: Vec<Register>,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    written_in_stretch: Option<u32>,
    is_read: bool,
    may_be_read_unwritten: bool,
}

impl<'l, 'a> Builder<'l, 'a> {
    pub(super) fn build(linker: &'l mut Linker<'a>, definition: &'a syntax::Function<'a>) -> Result<Function> {
        let (name, is_entry) = (definition.name.into(), definition.is_entry);
        let mut builder = Self {
            linker,
            definition,
            entry: is_entry.then(|| super::entry(definition)).transpose()?,
            function: Function { name, is_entry, signature: signature(definition), ..Default::default() },
            usage: Vec::new(),
            constants: HashMap::new(),
            parameter_copies: HashMap::new(),
            labels: Vec::new(),
            stretch: 0,
            position: None,
            carry: None,
            operations: Vec::new(),
            written: Vec::new(),
        };
        builder.linker.scopes.open();
        for (index, parameter) in definition.parameters.iter().enumerate() {
            builder.declare(parameter, Some(index))?;
        }
        builder.function.first_result = builder.usage.len() as Register;
        definition.results.iter().try_for_each(|result| builder.declare(result, None))?;
        (builder.function.first_result..builder.usage.len() as Register).for_each(|result| _ = builder.read(result));
        builder.block(definition.body.as_deref().unwrap_or_default())?;
        builder.linker.scopes.close();
        builder.linker.expansion.add(builder.row_count())?;
        Ok(builder.finish())
    }

    fn block(&mut self, statements: &'a [Statement<'a>]) -> Result<()> {
        self.linker.scopes.open();
        let mut next_label = self.labels.len();
        for statement in statements {
            let (name, symbol) = match statement {
                Statement::Label { name, line } => {
                    self.linker
                        .scopes
                        .define(name, Symbol::Label(self.labels.len()))
                        .map_err(|error| error.at_line(*line))?;
                    self.labels.push(0);
                    continue;
                }
                Statement::Prototype(name, prototype) => (name, Symbol::Prototype(signature(prototype))),
                Statement::Targets(name, targets) => (name, Symbol::Targets(targets)),
                _ => continue,
            };
            self.linker.scopes.define(name, symbol)?;
        }
        for statement in statements {
            match statement {
                Statement::Block(inner) => self.block(inner)?,
                Statement::Variable(variable) => {
                    self.declare(variable, None).map_err(|error| error.at_line(variable.line))?
                }
                Statement::Label { .. } => {
                    self.labels[next_label] = self.function.code.len();
                    next_label += 1;
                    self.stretch += 1;
                }
                &Statement::Location { position, inlined_at } => {
                    self.position = Some(self.linker.position(position, inlined_at))
                }
                Statement::Instruction(instruction) => self.instruction(instruction).map_err(|error| {
                    let sources = self.linker.program.lines.sources(self.position).take(MAX_SOURCES);
                    error.at_line(instruction.line).with_sources(sources.collect())
                })?,
                Statement::Prototype(..) | Statement::Targets(..) => {}
            }
        }
        self.linker.scopes.close();
        Ok(())
    }

    fn declare(&mut self, variable: &'a Variable<'a>, input: Option<usize>) -> Result<()> {
        let &Variable { name, ty, count, align, .. } = variable;
        let (size, element_size) = (variable.size(), ty.size());
        let symbol = match (variable.space, variable.numbered) {
            (Some(Space::Global | Space::Const | Space::Shared), _) => {
                return self.linker.define_variables(std::slice::from_ref(variable));
            }
            _ if !variable.initial.is_empty() => {
                return Err(Error::parse(format!("`{name}` cannot have initial values")));
            }
            (None, _) if !matches!(count, 1 | 2 | 4) => return Err(Error::parse("a register cannot be an array")),
            (None, None) if input.is_some() && count > 1 => {
                return Err(Error::unsupported("vector registers as parameters"));
            }
            (None, None) => Symbol::Register { first: allocate(&mut self.usage, rows(ty, count)), ty, count },
            (None, Some(limit)) if input.is_none() => {
                self.linker.scopes.define_numbered(name, limit, ty, count);
                return Ok(());
            }
            (_, Some(_)) => return Err(Error::unsupported("numbered variables and parameters")),
            (Some(Space::Param), _) => {
                limits::PARAMETER.check(size)?;
                Symbol::Parameter { first: allocate(&mut self.usage, size.div_ceil(8)), size, element_size, input }
            }
            (Some(Space::Local), _) => Symbol::Local { pointer: self.local(size, align, None), element_size },
        };
        limits::REGISTERS.check(self.row_count())?;
        self.linker.scopes.define(name, symbol)
    }

    fn row_count(&self) -> usize {
        self.usage.len() + self.constants.len()
    }

    fn instruction(&mut self, instruction: &'a syntax::Instruction<'a>) -> Result<()> {
        let mut guard = decode::instruction(self, instruction)?;
        if guard.is_none() {
            self.written
                .iter()
                .for_each(|&register| self.usage[register as usize].written_in_stretch = Some(self.stretch));
        }
        let operations = std::mem::take(&mut self.operations);
        // One of several operations might change the guard under the rest.
        if let Some(guard) = guard.as_mut().filter(|_| operations.len() > 1) {
            guard.predicate = self.derive(&[guard.predicate], dense(|[predicate, ..]| predicate));
            let copy = self.operations.remove(0);
            self.push(copy, None, None, instruction.line);
        }
        let mut opcode = Some(self.linker.opcode(instruction));
        operations.into_iter().for_each(|operation| self.push(operation, guard, opcode.take(), instruction.line));
        self.written.clear();
        limits::REGISTERS.check(self.row_count())
    }

    fn push(&mut self, operation: Operation, guard: Option<Guard>, opcode: Option<u32>, ptx_line: u32) {
        self.function.code.push(Instruction { operation, guard, opcode, rank: 0, ptx_line, position: self.position });
    }

    fn finish(mut self) -> Function {
        self.push(Operation::Control(Control::Return), None, None, self.definition.line);
        let Self { mut function, usage, labels, .. } = self;
        for instruction in &mut function.code {
            match &mut instruction.operation {
                Operation::Branch(target) => *target = labels[*target],
                Operation::Control(Control::IndexedBranch { targets, .. }) => {
                    targets.iter_mut().for_each(|target| *target = labels[*target]);
                }
                _ => {}
            }
        }
        function.register_count = usage.len();
        function.junk_registers =
            (0..).zip(&usage).filter(|(_, usage)| usage.may_be_read_unwritten).map(|(register, _)| register).collect();
        passes::skip_unused_elements(&mut function.code, |register| usage[register as usize].is_read);
        passes::strengthen_first_guesses(&mut function.code);
        ranks::assign(&mut function.code);
        function
    }

    pub fn symbol(&mut self, name: &'a str) -> Option<Symbol<'a>> {
        self.linker.scopes.resolve(name, |ty, count| allocate(&mut self.usage, rows(ty, count)))
    }

    pub fn emit(&mut self, operation: Operation) {
        self.operations.push(operation);
    }

    /// Replaces all that the instruction at hand has emitted.
    pub fn fail(&mut self, error: Error) {
        self.operations = vec![Operation::Fail(error)];
    }

    pub fn compute(&mut self, result: Register, operands: &[Source], function: Lanewise) {
        let operands = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
        self.emit(Operation::Compute { result, operands, function });
    }

    /// Computes a value that only the instruction at hand uses.
    pub fn derive(&mut self, operands: &[Source], function: Lanewise) -> Source {
        let result = self.temporary();
        self.compute(result, operands, function);
        Source::Register(result)
    }

    pub fn temporary(&mut self) -> Register {
        allocate(&mut self.usage, 1)
    }

    pub fn constant(&mut self, value: u64) -> Source {
        Source::Constant(*self.constants.entry(value).or_insert_with(|| {
            self.function.constants.push([value; WARP_SIZE]);
            self.function.constants.len() as u32 - 1
        }))
    }

    pub fn read(&mut self, register: Register) -> Source {
        let usage = &mut self.usage[register as usize];
        usage.is_read = true;
        usage.may_be_read_unwritten |= usage.written_in_stretch != Some(self.stretch);
        Source::Register(register)
    }

    pub fn write(&mut self, register: Register) -> Register {
        self.written.push(register);
        register
    }

    pub fn carry(&mut self) -> Register {
        *self.carry.get_or_insert_with(|| allocate(&mut self.usage, 1))
    }

    /// Makes the function give back, when it returns, whatever it takes of the stack.
    pub fn mark_stack(&mut self) {
        self.function.stack_mark.get_or_insert_with(|| allocate(&mut self.usage, 1));
    }

    fn local(&mut self, size: usize, align: usize, initial: Option<Register>) -> Register {
        self.mark_stack();
        let pointer = self.temporary();
        self.function.locals.push(Local { pointer, size, align, initial });
        pointer
    }

    /// An entry's parameter has an address in the parameter space; a function's is copied to local memory.
    pub fn parameter_address(&mut self, index: usize, first: Register) -> Source {
        if let Some(entry) = &self.entry {
            return self.constant(parameter_address() + entry.parameters[index].offset as u64);
        }
        let parameter = &self.definition.parameters[index];
        let copy = self.parameter_copies.get(&index).copied();
        let copy = copy.unwrap_or_else(|| self.local(parameter.size(), parameter.align, Some(first)));
        self.parameter_copies.insert(index, copy);
        Source::Register(copy)
    }
}

fn rows(ty: Type, count: usize) -> usize {
    ty.size().div_ceil(8) * count
}

fn allocate(usage: &mut Vec<Usage>, rows: usize) -> Register {
    let first = usage.len();
    usage.resize(first + rows, Usage::default());
    first as Register
}

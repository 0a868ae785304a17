//! Turns a module's text into a [`Program`], with its variables in the device's memory.

mod builder;
mod passes;
mod ranks;
mod scopes;
mod variables;

use std::collections::{BTreeSet, HashMap};

pub(crate) use builder::Builder;
pub(crate) use scopes::Symbol;

use crate::error::{Error, Result};
use crate::limits::Expansion;
use crate::memory::GlobalMemory;
use crate::module::{Entry, Parameter};
use crate::program::{Kernel, Program, Signature};
use crate::syntax::{self, Position, Variable};
use scopes::Scopes;

/// The most that CUDA passes to a kernel.
const MAX_PARAMETER_BYTES: usize = 32764;

pub(crate) struct Linker<'a> {
    pub program: Program,
    pub expansion: Expansion,
    memory: &'a mut GlobalMemory,
    scopes: Scopes<'a>,
    opcodes: HashMap<String, u32>,
    /// The latest `.loc` at each position, which is the one that an `inlined_at` means.
    positions: HashMap<Position, u32>,
    /// The functions that an indirect call may reach.
    address_taken: BTreeSet<usize>,
    reserved_shared: Option<u64>,
}

pub(crate) fn load(text: &str, memory: &mut GlobalMemory) -> Result<Program> {
    let module = syntax::parse(text)?;
    let mut linker = Linker {
        program: Program::default(),
        expansion: Expansion::default(),
        memory,
        scopes: Scopes::default(),
        opcodes: HashMap::new(),
        positions: HashMap::new(),
        address_taken: BTreeSet::new(),
        reserved_shared: None,
    };
    linker.link(&module).inspect_err(|_| unload(&linker.program, linker.memory))?;
    Ok(linker.program)
}

pub(crate) fn unload(program: &Program, memory: &mut GlobalMemory) {
    for &address in &program.allocations {
        // This fails only if the user has already freed the variable by its address.
        memory.free(address).ok();
    }
}

impl<'a> Linker<'a> {
    fn link(&mut self, module: &'a syntax::Module<'a>) -> Result<()> {
        self.program.lines.files = module.files.clone();
        self.scopes.open();
        let definitions: Vec<_> = module.functions.iter().filter(|function| function.body.is_some()).collect();
        self.declare_functions(module, &definitions)?;
        self.define_variables(&module.variables)?;
        for (index, definition) in definitions.iter().enumerate() {
            let function = Builder::build(self, definition).map_err(|error| error.at_line(definition.line))?;
            self.program.functions[index] = function;
        }
        let stack_bytes = passes::stack_needs(&self.program.functions, &self.address_taken, &mut self.expansion)?;
        for (function, definition) in definitions.iter().enumerate().filter(|(_, definition)| definition.is_entry) {
            let syntax::Function { max_threads, required_block, .. } = **definition;
            self.program.entries.push(entry(definition)?);
            self.program.kernels.push(Kernel {
                function,
                max_threads,
                required_block,
                stack_bytes: stack_bytes[function],
            });
        }
        Ok(())
    }

    fn declare_functions(&mut self, module: &syntax::Module<'a>, definitions: &[&syntax::Function<'a>]) -> Result<()> {
        for (index, definition) in definitions.iter().enumerate() {
            self.scopes
                .define(definition.name, Symbol::Function(index))
                .map_err(|error| error.at_line(definition.line))?;
            let (signature, is_entry) = (signature(definition), definition.is_entry);
            self.program.functions.push(crate::program::Function { signature, is_entry, ..Default::default() });
        }
        for alias in &module.aliases {
            let target = self.scopes.get(alias.target).cloned();
            let target = target.ok_or_else(|| Error::parse(format!("`{}` is not defined", alias.target)));
            target
                .and_then(|target| self.scopes.define(alias.name, target))
                .map_err(|error| error.at_line(alias.line))?;
        }
        for function in &module.functions {
            if self.scopes.get(function.name).is_none() {
                self.scopes.define(function.name, Symbol::External)?;
            }
        }
        Ok(())
    }

    pub fn opcode(&mut self, instruction: &syntax::Instruction) -> u32 {
        let name = std::iter::once(instruction.name).chain(instruction.modifiers.iter().copied());
        *self.opcodes.entry(name.collect::<Vec<_>>().join(".")).or_insert_with_key(|name| {
            self.program.opcodes.push(name.clone());
            self.program.opcodes.len() as u32 - 1
        })
    }

    fn position(&mut self, position: Position, inlined_at: Option<Position>) -> u32 {
        let outer =
            inlined_at.map(|outer| self.positions.get(&outer).copied().unwrap_or_else(|| self.position(outer, None)));
        let index = self.program.lines.positions.len() as u32;
        self.program.lines.positions.push((position, outer));
        self.positions.insert(position, index);
        index
    }
}

fn signature(function: &syntax::Function) -> Signature {
    let sizes = |variables: &[Variable]| variables.iter().map(Variable::size).collect();
    Signature { parameters: sizes(&function.parameters), results: sizes(&function.results) }
}

fn entry(function: &syntax::Function) -> Result<Entry> {
    let mut end = 0_usize;
    let place = |variable: &Variable| {
        let &Variable { ty, align, is_pointer, .. } = variable;
        let (offset, size) = (end.next_multiple_of(align), variable.size());
        end = offset + size;
        Parameter { name: variable.name.into(), ty, is_pointer, size, align, offset }
    };
    let parameters = function.parameters.iter().map(place).collect();
    if end > MAX_PARAMETER_BYTES {
        let message =
            format!("`{}` takes {end} bytes of parameters, but the limit is {MAX_PARAMETER_BYTES}", function.name);
        return Err(Error::parse(message).at_line(function.line));
    }
    Ok(Entry { name: function.name.into(), parameters, parameter_bytes: end })
}

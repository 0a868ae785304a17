//! Places global, constant and shared variables, and writes their initial values.

use std::collections::HashSet;

use super::{Linker, Symbol};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{Extent, FUNCTION_BASE, FUNCTION_STRIDE, Space};
use crate::module::Global;
use crate::program::dynamic_shared_address;
use crate::syntax::{Initial, Variable};

/// What every GPU allows, without the opt-in that only dynamic shared memory has.
const MAX_STATIC_SHARED_BYTES: usize = 48 << 10;
const MAX_CONST_BYTES: usize = 64 << 10;

impl<'a> Linker<'a> {
    /// All are placed before any is initialised, since they may hold each other's addresses.
    pub(super) fn define_variables(&mut self, variables: &[Variable<'a>]) -> Result<()> {
        let mut defined: HashSet<_> =
            variables.iter().filter(|other| !other.is_extern).map(|other| other.name).collect();
        let mut placed = Vec::new();
        for variable in variables.iter().filter(|variable| !variable.is_extern || defined.insert(variable.name)) {
            placed.push((variable, self.place(variable).map_err(|error| error.at_line(variable.line))?));
        }
        placed.into_iter().try_for_each(|(variable, address)| {
            self.initialise(variable, address).map_err(|error| error.at_line(variable.line))
        })
    }

    /// Returns its generic address.
    fn place(&mut self, variable: &Variable<'a>) -> Result<u64> {
        let &Variable { name, align, is_extern, .. } = variable;
        let size = variable.size();

        let (space, address) = match variable.space {
            _ if variable.numbered.is_some() => return Err(Error::unsupported("numbered variables in memory")),
            Some(space @ Space::Shared) if is_extern => {
                self.program.has_dynamic_shared = true;
                (space, dynamic_shared_address())
            }
            Some(space @ Space::Shared) => (space, self.place_shared(name, size, align)?),
            Some(Space::Global | Space::Const) if is_extern => {
                return self.scopes.define(name, Symbol::External).map(|()| 0);
            }
            Some(space @ Space::Const) if size > MAX_CONST_BYTES => return Err(too_large(name, space)),
            Some(space @ (Space::Global | Space::Const)) => {
                let address = self.memory.allocate(space, size, align, 0)?;
                self.program.allocations.push(address);
                self.program.globals.entry(name.into()).or_insert(Global { address, size });
                (space, address - space.window())
            }
            _ => return Err(Error::unsupported("registers, parameters and local variables outside functions")),
        };
        self.scopes.define(name, Symbol::Variable { space, address, element_size: variable.ty.size() })?;
        Ok(address + space.window())
    }

    fn place_shared(&mut self, name: &str, size: usize, align: usize) -> Result<u64> {
        let extent = Space::Shared.place_after(self.program.shared.last().copied(), size, align);
        let fits =
            |extent: &Extent| size <= MAX_STATIC_SHARED_BYTES && extent.address < dynamic_shared_address() - (1 << 20);
        let extent = extent.filter(fits).ok_or_else(|| too_large(name, Space::Shared))?;
        self.program.shared.push(extent);
        Ok(extent.address)
    }

    /// The shared memory that CUDA keeps for cooperative groups.
    pub fn reserved_shared(&mut self) -> Result<u64> {
        let address = self.reserved_shared.map_or_else(|| self.place_shared("%reserved_smem", 1024, 16), Ok)?;
        Ok(*self.reserved_shared.insert(address))
    }

    fn initialise(&mut self, variable: &Variable<'a>, address: u64) -> Result<()> {
        if !variable.initial.is_empty() && (variable.is_extern || variable.space == Some(Space::Shared)) {
            return Err(Error::parse(format!("`{}` cannot have initial values", variable.name)));
        }
        let size = variable.ty.size();
        for &(index, initial) in &variable.initial {
            let value = match initial {
                Initial::Literal(literal) => literal.bits(variable.ty),
                Initial::Address { name, generic, offset, mask } => {
                    (self.address_of(name, generic)?.wrapping_add(offset) & mask) >> mask.trailing_zeros()
                }
            };
            let bytes = self.memory.bytes(address + (index * size) as u64, size)?;
            bytes.copy_from_slice(&u128::from(value).to_le_bytes()[..size]);
        }
        Ok(())
    }

    /// Of a function, or of a variable with a fixed address.
    pub fn address_of(&mut self, name: &str, generic: bool) -> Result<u64> {
        match self.scopes.get(name) {
            Some(&Symbol::Variable { space, address, .. }) => Ok(address + if generic { space.window() } else { 0 }),
            Some(&Symbol::Function(index)) => {
                self.address_taken.insert(index);
                Ok(FUNCTION_BASE + index as u64 * FUNCTION_STRIDE)
            }
            Some(Symbol::External) => Err(Error::unsupported(format_args!("the external symbol `{name}`"))),
            Some(_) => Err(Error::parse(format!("`{name}` has no address"))),
            None => Err(Error::parse(format!("`{name}` is not declared"))),
        }
    }
}

fn too_large(name: &str, space: Space) -> Error {
    Error::new(ErrorKind::OutOfMemory, format!("`{name}` does not fit in {space} memory"))
}

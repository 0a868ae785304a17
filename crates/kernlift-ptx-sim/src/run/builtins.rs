//! The functions that the CUDA driver gives to kernels.

use super::interpreter::Interpreter;
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{JUNK, Space};
use crate::program::Builtin;

impl Interpreter<'_, '_, '_, '_> {
    pub fn builtin(&mut self, builtin: Builtin, arguments: &[u64]) -> Result<u64> {
        let machine = &mut *self.context.machine;
        machine.has_changed = true;
        match (builtin, arguments[0]) {
            (Builtin::Malloc, size) => Ok(machine.memory.allocate(Space::Global, size as usize, 1, JUNK).unwrap_or(0)),
            (Builtin::Free, 0) => Ok(0),
            (Builtin::Free, address) => {
                machine.memory.free(address).map(|()| 0).map_err(|error| error.during("a free"))
            }
            (Builtin::AssertFail, condition) => {
                let (condition, file, line) = (self.text(condition)?, self.text(arguments[1])?, arguments[2] as u32);
                Err(Error::new(ErrorKind::Trap, format!("assertion `{condition}` failed at {file}:{line}")))
            }
        }
    }

    fn text(&mut self, start: u64) -> Result<String> {
        let mut bytes = Vec::new();
        loop {
            let next = self.context.machine.memory.bytes(start + bytes.len() as u64, 1);
            match next.map_err(|error| error.during("the text of a failed assertion"))?[0] {
                0 => return Ok(String::from_utf8_lossy(&bytes).into_owned()),
                byte => bytes.push(byte),
            }
        }
    }
}

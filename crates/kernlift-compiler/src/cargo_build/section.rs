//! The object file that carries a program's closures.

use std::collections::HashSet;
use std::error::Error as StdError;
use std::fs;
use std::os::unix::fs::FileExt;
use std::path::Path;

use kernlift_bundle::closures::{SECTION, SITE_MAGIC, Table};
use object::{
    Architecture, BinaryFormat, Endianness, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind, elf,
};

use crate::closures::{Compiled, symbol_number};
use crate::{Error, Result};

/// How many copies of each function there is room for at first.
const COPIES: usize = 4;

pub struct Section {
    compiled: Compiled,
    /// The functions that the host may choose.
    numbers: HashSet<u64>,
    functions: Vec<(i64, u64)>,
    room: usize,
}

impl Section {
    pub fn new(compiled: Compiled) -> Self {
        let numbers: HashSet<_> = compiled.table.choices.iter().flat_map(|it| &it.functions).map(|it| it.1).collect();
        Self { room: COPIES * numbers.len(), compiled, numbers, functions: Vec::new() }
    }

    pub fn needs_addresses(&self) -> bool {
        !self.numbers.is_empty()
    }

    pub fn object(&self) -> Result<Vec<u8>> {
        let mut object = object::write::Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
        // Without this, some linkers make the stack executable.
        object.add_section(Vec::new(), b".note.GNU-stack".to_vec(), SectionKind::Other);
        let section = object.add_section(Vec::new(), SECTION.into(), SectionKind::ReadOnlyData);
        let section = object.section_mut(section);
        section.flags =
            object::SectionFlags::Elf { sh_type: elf::SHT_PROGBITS, sh_flags: elf::SHF_ALLOC | elf::SHF_GNU_RETAIN };
        section.set_data(
            self.compiled.table.to_bytes(&Table::header(&self.functions, self.room), &self.compiled.bundles),
            1,
        );
        object.write().map_err(|error| Error::Internal(error.to_string()))
    }

    /// Writes the functions' addresses into the linked `program`. If there is no room, it makes some for the next link
    /// and returns false.
    pub fn fill_in(&mut self, program: &Path) -> Result<bool> {
        self.try_fill_in(program).map_err(|error| Error::Input(format!("cannot finish {}: {error}", program.display())))
    }

    fn try_fill_in(&mut self, program: &Path) -> std::result::Result<bool, Box<dyn StdError>> {
        let bytes = object::ReadCache::new(fs::File::open(program)?);
        let file = object::File::parse(&bytes)?;
        let section = file.section_by_name(SECTION).ok_or("the linker dropped the closures")?;
        let start = memchr::memmem::find(section.data()?, &SITE_MAGIC).ok_or("the linker dropped the closures")? as u64;
        let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.is_definition());
        let functions = functions.filter_map(|symbol| {
            let number = Some(symbol_number(symbol.name().ok()?)).filter(|number| self.numbers.contains(number))?;
            Some((symbol.address().wrapping_sub(section.address() + start).cast_signed(), number))
        });
        let functions: Vec<_> = functions.collect();
        if functions.len() > self.room {
            self.room = functions.len();
            return Ok(false);
        }
        self.functions = functions;
        let (offset, _) = section.file_range().ok_or("the closures are not in the file")?;
        let header = Table::header(&self.functions, self.room);
        fs::OpenOptions::new().write(true).open(program)?.write_all_at(&header, offset + start)?;
        Ok(true)
    }
}

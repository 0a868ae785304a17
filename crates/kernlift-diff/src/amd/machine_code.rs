//! A kernel's instructions and those of its callees. All kernels of a code object share one section, so the distance to
//! a callee or a variable changes with its neighbours. Each distance is therefore replaced by what it leads to.

use std::collections::BTreeMap;

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind};

/// `s_getpc_b64` on gfx9, on gfx10, and from gfx11, without its destination.
const GET_PC: [u32; 3] = [0xbe80_1c00, 0xbe80_1f00, 0xbe80_4700];
const DESTINATION: u32 = 0x7f << 16;

/// `s_add_u32` and `s_addc_u32` of a literal, which is the next word.
const ADD_LITERAL: [u32; 2] = [0x8000_ff00, 0x8200_ff00];

/// How many words after `s_getpc_b64` both additions lie within. gfx12 puts others between them.
const WINDOW: usize = 10;

pub struct Code<'a> {
    text: &'a [u8],
    start: u64,
    /// Functions and variables, by address.
    symbols: BTreeMap<u64, Symbol<'a>>,
}

struct Symbol<'a> {
    name: &'a str,
    size: u64,
}

impl<'a> Code<'a> {
    pub fn of(file: &ElfFile64<'a, Endianness>) -> Result<Self, Box<dyn std::error::Error>> {
        let text = file.section_by_name(".text");
        let (text, start) = text.map_or(Ok((&[][..], 0)), |text| text.data().map(|data| (data, text.address())))?;
        let mut symbols = BTreeMap::new();
        for symbol in file.symbols().chain(file.dynamic_symbols()) {
            if symbol.size() > 0 && matches!(symbol.kind(), SymbolKind::Text | SymbolKind::Data) {
                symbols.insert(symbol.address(), Symbol { name: symbol.name()?, size: symbol.size() });
            }
        }
        Ok(Self { text, start, symbols })
    }

    /// What to compare, and the bytes of code in it.
    pub fn reached_from(&self, kernel: &str) -> Option<(Vec<u8>, u64)> {
        let mut functions = vec![*self.symbols.iter().find(|(_, symbol)| symbol.name == kernel)?.0];
        let (mut compared, mut next, mut has_unnamed_callee) = (Vec::new(), 0, false);
        while let Some(&function) = functions.get(next) {
            let bytes = self.text.get(function.checked_sub(self.start)? as usize..)?;
            let bytes = bytes.get(..self.symbols[&function].size as usize)?;
            let mut words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
            for at in 0..words.len() {
                let Some([low, high]) = distance_after(&words, at) else { continue };
                let address =
                    function.wrapping_add(4 * (at as u64 + 1)).wrapping_add_signed((words[low] as i32).into());
                let is_code = address.wrapping_sub(self.start) < self.text.len() as u64;
                [words[low], words[high]] = match self.holder_of(address) {
                    Some(callee) if is_code => {
                        if !functions.contains(&callee) {
                            functions.push(callee);
                        }
                        [functions.iter().position(|&it| it == callee)? as u32, (address - callee) as u32]
                    }
                    Some(variable) => [u32::MAX, (address - variable) as u32],
                    None => {
                        has_unnamed_callee |= is_code;
                        [u32::MAX; 2]
                    }
                };
            }
            compared.extend(words.into_iter().flat_map(u32::to_le_bytes));
            next += 1;
        }
        let size = compared.len() as u64;
        // Without symbols, any of the code may be the callee's.
        if has_unnamed_callee {
            compared.extend(self.text);
        }
        Some((compared, size))
    }

    fn holder_of(&self, address: u64) -> Option<u64> {
        let (&start, symbol) = self.symbols.range(..=address).next_back()?;
        (address - start < symbol.size).then_some(start)
    }
}

/// If word `at` reads the program counter, the places of the two halves that are added to it.
fn distance_after(words: &[u32], at: usize) -> Option<[usize; 2]> {
    let register = GET_PC.contains(&(words[at] & !DESTINATION)).then_some((words[at] & DESTINATION) >> 16)?;
    let literal = |half: usize| {
        let register = register + half as u32;
        let addition = ADD_LITERAL[half] | register << 16 | register;
        (at + 2..words.len().min(at + 2 + WINDOW)).find(|&literal| words[literal - 1] == addition)
    };
    Some([literal(0)?, literal(1)?])
}

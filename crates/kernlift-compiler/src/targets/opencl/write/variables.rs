//! Where variables lie. OpenCL 1.2 has no mutable globals, so they are all in the state buffer, and those that a block
//! shares are in one `__local` parameter.

use std::collections::HashMap;

use indexmap::IndexMap;
use kernlift_bundle::abi::{CONSOLE_GLOBAL, HEAP_GLOBAL, STATE_GLOBAL};
use kernlift_bundle::opencl::{CONSOLE_OFFSET, HEAP_OFFSET, VARIABLES_OFFSET};
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Function, Global, Module, TypeKind, Value};

use super::names::{self, Names};
use super::unit::{Unit, member_count};
use crate::builtins::SHARED_SECTION;
use crate::call_graph::CallGraph;
use crate::targets::opencl::builtins::DYNAMIC_SHARED;
use crate::targets::shared_memory::{self, Plan};

pub struct Place {
    /// Of the constant that holds the offset.
    pub name: String,
    pub offset: u64,
    align: u64,
}

pub struct Variables {
    pub places: IndexMap<Global, Place>,
    /// Where the variables end that do not start as zeros. They come first.
    pub filled_end: u64,
    pub state_bytes: u64,
    /// For each entry.
    pub local_bytes: HashMap<Function, u64>,
}

fn starts_as_zeros(variable: Global) -> bool {
    variable.initializer().is_none_or(|value| value.is_zero() || value.is_undefined())
}

impl Variables {
    pub fn place(module: &Module, entries: &[Function], names: &mut Names) -> Self {
        let (layout, mut places) = (module.layout(), IndexMap::new());
        // Returns where the variable ends.
        let mut put = |variable: Global, least: u64, least_align: u64| {
            let align = u64::from(variable.align().max(layout.align(variable.value_type()))).max(least_align);
            let (name, offset) = (names.claim(&names::short(&variable.name()), None), least.next_multiple_of(align));
            places.insert(variable, Place { name, offset, align });
            offset + layout.size(variable.value_type())
        };

        let fixed = [(STATE_GLOBAL, 0), (HEAP_GLOBAL, HEAP_OFFSET), (CONSOLE_GLOBAL, CONSOLE_OFFSET)];
        let mut global = module.variables();
        global.retain(|variable| variable.is_used() && variable.section() != SHARED_SECTION);
        global.sort_by_key(|&variable| starts_as_zeros(variable));
        let (mut filled_end, mut end) = (VARIABLES_OFFSET, VARIABLES_OFFSET);
        for variable in global {
            match fixed.iter().find(|(name, _)| *name == variable.name()) {
                Some(&(_, offset)) => drop(put(variable, offset, 8)),
                None => end = put(variable, end, 8).next_multiple_of(8),
            }
            if !starts_as_zeros(variable) {
                filled_end = end;
            }
        }

        // A variable has one offset, which is past all that the entries that use it have so far.
        let graph = CallGraph::of(module);
        let plans: Vec<_> =
            entries.iter().map(|&entry| (entry, Plan::of(module, &graph.reached_from(entry)))).collect();
        let (mut shared, mut local_bytes) = (shared_memory::variables(module), HashMap::new());
        shared.sort_by_key(|variable| variable.name() == DYNAMIC_SHARED);
        for variable in shared {
            let users = plans.iter().filter(|(_, plan)| plan.offsets.iter().any(|used| used.0 == variable));
            let least = users.clone().filter_map(|(entry, _)| local_bytes.get(entry).copied()).max();
            let end = put(variable, least.unwrap_or(0), 1);
            local_bytes.extend(users.map(|&(entry, _)| (entry, end)));
        }
        Self { places, filled_end, state_bytes: end, local_bytes }
    }

    /// The most that any variable in shared memory, or any other, is aligned to.
    pub fn align(&self, is_shared: bool) -> u64 {
        let places = self.places.iter().filter(|(variable, _)| (variable.section() == SHARED_SECTION) == is_shared);
        places.map(|(_, place)| place.align).fold(8, u64::max)
    }

    pub fn offsets(&self) -> String {
        let lines: String = self.places.values().map(|it| format!("    {} = {},\n", it.name, it.offset)).collect();
        if lines.is_empty() { lines } else { format!("// Offsets in kl_state or kl_shared.\nenum {{\n{lines}}};\n\n") }
    }
}

/// The state buffer's first contents. A pointer is an offset, to which the buffer's address is to be added.
pub struct Image<'a> {
    unit: &'a Unit,
    pub bytes: Vec<u8>,
    /// Where the pointers are.
    pub pointers: Vec<u64>,
}

impl<'a> Image<'a> {
    pub fn of(unit: &'a Unit) -> Self {
        let variables = &unit.variables;
        let mut image = Self { unit, bytes: vec![0; variables.filled_end as usize], pointers: Vec::new() };
        for (&variable, place) in &variables.places {
            if let Some(value) = variable.initializer().filter(|_| variable.section() != SHARED_SECTION) {
                image.write(value, 8 * place.offset);
            }
        }
        image
    }

    fn write(&mut self, value: Value, bit: u64) {
        let (layout, ty) = (self.unit.layout, value.ty());
        if value.is_zero() || value.is_undefined() {
            return;
        }
        if let Some(bytes) = value.as_bytes() {
            return self.put(bytes, bit);
        }
        let start_of = |at: u64| match ty.kind() {
            TypeKind::Struct => Some(8 * layout.field_offset(ty, at as usize)),
            TypeKind::Array(element, _) => Some(8 * at * layout.size(element)),
            TypeKind::Vector(lane, _) => Some(at * layout.bits(lane)),
            _ => None,
        };
        if start_of(0).is_some() && value.operation().is_none() {
            for at in 0..member_count(ty) {
                let (member, start) = value.element(at as u32).zip(start_of(at)).expect("it has members");
                self.write(member, bit + start);
            }
            return;
        }
        let words = self.unit.words(value).or_else(|| match self.evaluate(value)? {
            (0, number) => Some(vec![number & u64::MAX >> 64u64.checked_sub(layout.bits(ty))?]),
            (1, offset) if layout.bits(ty) == 64 => {
                self.pointers.push(bit / 8);
                Some(vec![offset])
            }
            _ => None,
        });
        match words {
            Some(words) => self.put(words.into_iter().flat_map(u64::to_le_bytes), bit),
            None => drop(self.unit.refuse(format!("a variable starts as `{value:?}`"))),
        }
    }

    fn put(&mut self, bytes: impl IntoIterator<Item = u8>, bit: u64) {
        for (at, byte) in (bit as usize / 8..).zip(bytes) {
            let parts = (u16::from(byte) << (bit % 8)).to_le_bytes();
            (at..).zip(parts).filter(|&(_, part)| part != 0).for_each(|(at, part)| self.bytes[at] |= part);
        }
    }

    /// As so many times the buffer's address, plus a number.
    fn evaluate(&self, constant: Value) -> Option<(i64, u64)> {
        if let Some(variable) = constant.as_global() {
            return Some((1, self.unit.variables.places.get(&variable)?.offset));
        }
        let Some(operation) = constant.operation() else { return Some((0, self.unit.words(constant)?[0])) };
        let (times, number) = self.evaluate(constant.operand(0))?;
        let (more_times, more) = match operation {
            LLVMGetElementPtr => (0, constant.offset_terms(self.unit.layout).0 as u64),
            LLVMPtrToInt | LLVMIntToPtr | LLVMAddrSpaceCast | LLVMTrunc => (0, 0),
            LLVMAdd => self.evaluate(constant.operand(1))?,
            LLVMSub => self.evaluate(constant.operand(1)).map(|(times, number)| (-times, number.wrapping_neg()))?,
            _ => return None,
        };
        Some((times + more_times, number.wrapping_add(more)))
    }
}

//! Where variables lie. OpenCL 1.2 has no mutable globals, so they are all in the state buffer, and those that a block
//! shares are in one `__local` parameter.

use std::collections::HashMap;

use indexmap::IndexMap;
use kernlift_bundle::abi::{CONSOLE_GLOBAL, HEAP_GLOBAL, STATE_GLOBAL};
use kernlift_bundle::opencl::{CONSOLE_OFFSET, HEAP_OFFSET, VARIABLES_OFFSET};
use kernlift_llvm::{Function, Global, Module};

use super::names::{self, Names};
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

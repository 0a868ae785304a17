//! The source lines of a definition. They are kept apart from its digest, since an edit above it moves them all.

use indexmap::IndexSet;
use kernlift_bundle::closures::Line;
use kernlift_llvm::{DebugLoc, Function, Global};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

/// Where a `core::panic::Location` has these, after the pointer to its file's name.
const LENGTH: std::ops::Range<usize> = 0..8;
const LINE: std::ops::Range<usize> = 8..12;

#[derive(Default, Serialize, Deserialize)]
pub struct Lines {
    /// In the order of their first use.
    pub distinct: Vec<Line>,
    /// A digest of which one each instruction has.
    pub order: u64,
    /// Whether the code looks into a `Location`, so that a line may bear on its results.
    pub are_read: bool,
}

impl Lines {
    /// Also sets the line of a constant `Location` to 0.
    pub fn take_from(definition: Global) -> Self {
        match definition.as_function() {
            Some(function) => Self::of_function(function),
            None => Self { distinct: Vec::from_iter(take_location(definition)), ..Self::default() },
        }
    }

    fn of_function(function: Function) -> Self {
        let (mut distinct, mut order, mut are_read) = (IndexSet::new(), Xxh3Default::new(), false);
        let start = function.subprogram().map(|subprogram| subprogram.start());
        let places = start.into_iter().chain(function.insts().into_iter().filter_map(|inst| inst.location()));
        for place in places.flat_map(|place| std::iter::successors(Some(place), |&it| DebugLoc::inlined_at(it))) {
            let (_, file) = place.file().unwrap_or_default();
            are_read |= file.ends_with("core/src/panic/location.rs");
            if !file.starts_with("/rustc/") {
                order.update(&distinct.insert_full(Line::new(&file, place.line())).0.to_le_bytes());
            }
        }
        Self { distinct: Vec::from_iter(distinct), order: order.digest(), are_read }
    }
}

fn take_location(variable: Global) -> Option<Line> {
    let [name, numbers] = variable.initializer().filter(|_| variable.is_read_only())?.operands()[..] else {
        return None;
    };
    let (file, mut numbers) =
        (name.as_global().filter(|it| it.is_variable())?.initializer()?.as_bytes()?, numbers.as_bytes()?);
    // Unlike any `&str`, the name has a zero past its length.
    let file = str::from_utf8(file.strip_suffix(&[0])?).ok()?;
    if numbers.len() != 16 || numbers[LENGTH] != file.len().to_le_bytes() {
        return None;
    }
    let line = u32::from_le_bytes(numbers[LINE].try_into().ok()?);
    numbers[LINE].fill(0);
    let context = name.ty().context();
    let without_line = context.const_packed_struct(&[name, context.const_bytes(&numbers)]);
    (without_line.ty() == variable.value_type()).then(|| {
        variable.set_initializer(without_line);
        Line::new(file, line)
    })
}

//! Turns libclang's locations into places in the sources that may be edited.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use crate::clang::Location;
use crate::source::{Place, Source, Sources};

pub struct Files<'a> {
    sources: &'a Sources,
    /// None for a file that is not edited.
    by_name: HashMap<PathBuf, Option<Rc<Source>>>,
}

impl<'a> Files<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, by_name: HashMap::new() }
    }

    /// None in a file that is not edited.
    pub fn place(&mut self, location: Location) -> Option<Place> {
        if location.is_in_system_header() {
            return None;
        }
        let (name, offset) = location.in_file()?;
        let editable =
            |name: &PathBuf| self.sources.get(name).ok().filter(|source| !self.sources.is_excluded(&source.path));
        Some(self.by_name.entry(name).or_insert_with_key(editable).as_ref()?.place(offset))
    }
}

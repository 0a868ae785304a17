//! Which functions the name in a `--stub` stands for.

use std::collections::BTreeSet;

use crate::entries::{self, Lookup};
use crate::link::{Library, Role, SymbolKind};
use crate::names::{self, SourcePath};

pub struct Pattern {
    pub name: String,
    wanted: Vec<String>,
    /// The inputs' definitions that an entry of this name could mean.
    defined: Vec<(String, SourcePath)>,
}

impl Pattern {
    pub fn new(name: &str, library: &Library) -> Self {
        let candidates = match entries::look_up_name(library, name) {
            Lookup::Found(candidate) => vec![candidate],
            Lookup::Ambiguous(candidates) => candidates,
            Lookup::Missing => Vec::new(),
        };
        let defined = candidates.into_iter().map(|candidate| (candidate.linked_name, candidate.path)).collect();
        Self { name: name.into(), wanted: names::segments(name), defined }
    }

    pub fn is_defined(&self) -> bool {
        !self.defined.is_empty()
    }

    pub fn fits(&self, symbol: &str) -> bool {
        if symbol == self.name || self.defined.iter().any(|(defined, _)| defined == symbol) {
            return true;
        }
        let path = SourcePath::of(symbol);
        if path.is_standard() && self.fits_standard(&path) {
            return true;
        }
        // Beside a definition, a name also covers its overloads and instances elsewhere, but no other namesake.
        let is_sibling = || self.defined.iter().any(|(_, defined)| defined.seen_from(None) == path.seen_from(None));
        entries::fit(&self.name, &self.wanted, symbol, &path).is_some() && (!self.is_defined() || is_sibling())
    }

    /// Standard libraries define much in modules that users never name: `std::chrono::_V2::steady_clock::now`.
    fn fits_standard(&self, path: &SourcePath) -> bool {
        let [root, middle @ .., last] = &self.wanted[..] else { return false };
        let mut segments = path.segments.iter().map(|segment| names::without_arguments(segment));
        names::STANDARD_ROOTS.contains(&root.as_str())
            && last == path.base_name()
            && middle.iter().all(|wanted| segments.any(|segment| segment == wanted))
            && (!path.is_rust || !middle.is_empty())
    }

    /// For a name that fits nothing. `seen` has the symbols that the entries reach.
    pub fn complaint(&self, library: &Library, seen: &BTreeSet<String>) -> String {
        let own =
            library.definitions().filter(|(unit, it, _)| unit.role <= Role::Member && it.kind != SymbolKind::Variable);
        let paths = seen.iter().map(|symbol| SourcePath::of(symbol)).chain(own.map(|(_, symbol, _)| symbol.path()));
        let base = self.wanted.last().map_or("", |last| names::without_arguments(last));
        // The C library's headers rename functions, as `scanf` to `__isoc99_scanf`.
        let alike = paths.filter(|path| {
            strsim::jaro_winkler(base, path.base_name()) > 0.85
                || path.base_name().split('_').any(|part| part == base && !part.is_empty())
        });
        let alike = alike.map(|path| path.seen_from(path.crate_name().filter(|_| !path.is_standard())));
        let help = match alike.min_by_key(|alike| strsim::levenshtein(&self.name, alike)) {
            Some(alike) => format!("did you mean `{alike}`?"),
            None => "`kernlift explain --all` lists what the entries reach. A macro cannot be stubbed, and a Rust \
                function in an .rlib may need `#[inline(never)]`"
                .into(),
        };
        format!("`--stub {}` matches no function\n  = help: {help}", self.name)
    }
}

//! The calls between functions as the source has them, with those that were inlined.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;
use kernlift_llvm::{Global, Module};

use super::{Call, Function, FunctionId, Line, Origin, Site};
use crate::entries::Loaded;
use crate::frame::Frame;
use crate::link::Library;
use crate::names::{self, SourcePath};
use crate::references::{reached_from, symbols_in};
use crate::{stubs, support};

/// Static functions in different files may share a name.
type Key = (String, Option<std::path::PathBuf>);

pub struct Graph {
    functions: IndexMap<Key, Function>,
    callers: Vec<Vec<Call>>,
    by_place: HashMap<Line, Vec<FunctionId>>,
    /// The entries' crate.
    home: Option<String>,
}

fn key(frame: &Frame) -> Key {
    let symbol = names::without_local_mark(&frame.symbol);
    (symbol.to_owned(), frame.start().file.filter(|_| !names::is_mangled(symbol)))
}

fn line(frame: &Frame) -> Option<Line> {
    Some(Line { file: frame.shown_file()?, line: frame.line })
}

impl Graph {
    pub fn of(module: &Module, entries: &[Loaded], library: &Library) -> Self {
        let mut calls: IndexMap<Key, Vec<(Frame, Frame)>> = IndexMap::new();
        let (mut origins, mut known) = (HashMap::new(), HashSet::new());
        let reached: indexmap::IndexSet<_> = entries.iter().flat_map(|it| reached_from(*it.function(module))).collect();
        for function in reached.iter().filter_map(|global| global.as_function()) {
            origins.insert(key(&Frame::of_symbol(*function)), origin(function, library));
            for inst in function.insts() {
                let callees = symbols_in(*inst).into_iter().filter(is_shown).map(Frame::of_symbol);
                let stack = without_panic_helpers(Frame::stack(inst));
                let direct = callees.map(|callee| (stack[0].clone(), callee));
                for (from, to) in stack.windows(2).map(|pair| (pair[1].clone(), pair[0].clone())).chain(direct) {
                    if known.insert((key(&from), from.line, key(&to))) {
                        calls.entry(key(&from)).or_default().push((from, to));
                    }
                }
            }
        }

        let home = entries.first().and_then(|entry| entry.path.crate_name()).map(String::from);
        let mut graph = Self { functions: IndexMap::new(), callers: Vec::new(), by_place: HashMap::new(), home };
        for entry in entries {
            let id = graph.add(&Frame::of_symbol(*entry.function(module)), Origin::Own, None);
            graph.functions[id].name = entry.path.seen_from(graph.home.as_deref());
            graph.functions[id].full_name = entry.path.segments.join("::");
        }
        let mut next = 0;
        while let Some((caller, _)) = graph.functions.get_index(next) {
            let mut made = calls.swap_remove(caller).unwrap_or_default();
            made.sort_by_cached_key(|(from, to)| (from.line, from.column, names::demangled(&to.symbol)));
            for (from, to) in made {
                let origin = origins.get(&key(&to)).copied().unwrap_or_else(|| origin_by_file(&to));
                let caller = Call { at: line(&from), function: next };
                let callee = graph.add(&to, origin, Some(caller.clone()));
                graph.functions[next].calls.push(Call { at: line(&from), function: callee });
                graph.callers[callee].push(caller);
            }
            next += 1;
        }
        graph
    }

    fn add(&mut self, frame: &Frame, origin: Origin, reached_from: Option<Call>) -> FunctionId {
        let entry = self.functions.entry(key(frame));
        let id = entry.index();
        entry.or_insert_with(|| {
            self.callers.push(Vec::new());
            line(&frame.start()).into_iter().for_each(|place| self.by_place.entry(place).or_default().push(id));
            let prefixes = [stubs::PREFIX, support::PREFIX];
            let symbol = prefixes.iter().find_map(|prefix| frame.symbol.strip_prefix(prefix)).unwrap_or(&frame.symbol);
            // Such as `kernlift.start_up`.
            let symbol = symbol.rsplit('.').next().filter(|_| symbol.starts_with("kernlift.")).unwrap_or(symbol);
            let (name, full_name) = (SourcePath::of(symbol).seen_from(self.home.as_deref()), names::demangled(symbol));
            Function { name, full_name, origin, defined_at: line(&frame.start()), reached_from, calls: Vec::new() }
        });
        id
    }

    pub fn id(&self, frame: &Frame) -> Option<FunctionId> {
        self.functions.get_index_of(&key(frame))
    }

    pub fn name_of(&self, symbol: &str) -> String {
        SourcePath::of(symbol).seen_from(self.home.as_deref())
    }

    /// The user's lines that lead to the instruction with these frames. Empty if the entries do not reach it.
    pub fn sites(&self, stack: &[Frame]) -> BTreeSet<Site> {
        let mut inner = Vec::new();
        for frame in stack {
            match self.candidates(frame)[..] {
                [] => {}
                [function, ..] if self.functions[function].origin == Origin::Own => {
                    let through = inner.first().copied();
                    return BTreeSet::from([Site { at: line(frame), function, through }]);
                }
                ref candidates => inner = candidates.to_vec(),
            }
        }
        let (mut sites, mut pending, mut seen) = (BTreeSet::new(), inner, HashSet::new());
        while let Some(callee) = pending.pop() {
            for Call { at, function } in self.callers[callee].iter().cloned() {
                if self.functions[function].origin == Origin::Own {
                    sites.insert(Site { at, function, through: Some(callee) });
                } else if seen.insert(function) {
                    pending.push(function);
                }
            }
        }
        sites
    }

    /// A frame of a line table has only a place, which the instances of a generic share.
    fn candidates(&self, frame: &Frame) -> Vec<FunctionId> {
        let by_place = || self.by_place.get(&line(&frame.start())?).cloned();
        self.id(frame).map(|id| vec![id]).or_else(by_place).unwrap_or_default()
    }

    pub fn into_functions(self) -> Vec<Function> {
        self.functions.into_values().collect()
    }
}

/// These are inlined to make a fault of each panic, and are then no call any more.
fn without_panic_helpers(mut stack: Vec<Frame>) -> Vec<Frame> {
    let helper = stack[..stack.len() - 1].iter().rposition(|frame| frame.symbol.contains("4core9panicking"));
    stack.split_off(helper.map_or(0, |at| at + 1))
}

/// Faults have a list of their own.
fn is_shown(global: &Global) -> bool {
    global.as_function().is_some_and(|it| !it.is_intrinsic() && !it.name().starts_with(crate::passes::FAULT_PREFIX))
}

fn origin(function: kernlift_llvm::Function, library: &Library) -> Origin {
    match function.name() {
        symbol if symbol.starts_with(stubs::PREFIX) => Origin::Stub,
        symbol if symbol.starts_with(support::PREFIX) || library.is_made_up(function) => Origin::Kernlift,
        _ if function.is_declaration() => Origin::Missing,
        symbol if library.is_standard(&symbol) => Origin::Library,
        _ => origin_by_file(&Frame::of_symbol(*function)),
    }
}

fn origin_by_file(frame: &Frame) -> Origin {
    if frame.is_own() { Origin::Own } else { Origin::Library }
}

//! From the name that the user gives to a symbol.

use crate::link::{Library, Role, Symbol, SymbolKind, Unit};
use crate::names::{self, SourcePath};
use crate::{EntryRequest, Error, Result};

const MOST_LISTED: usize = 10;

#[derive(Clone, PartialEq)]
pub struct Chosen {
    pub symbol: String,
    pub path: SourcePath,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Map,
    Kernel,
    Loop,
}

impl Form {
    pub fn map_if(is_map: bool) -> Self {
        if is_map { Self::Map } else { Self::Kernel }
    }
}

pub enum Lookup<'a> {
    Found(Candidate<'a>),
    Ambiguous(Vec<Candidate<'a>>),
    Missing,
}

pub struct Candidate<'a> {
    unit: &'a Unit,
    symbol: &'a Symbol,
    pub linked_name: String,
    pub path: SourcePath,
}

/// With no requests, the entries that the inputs mark.
pub fn choose(library: &Library, requests: &[EntryRequest]) -> Result<Vec<Chosen>> {
    let chosen_as = |candidate: Candidate, form| Chosen { symbol: candidate.linked_name, path: candidate.path, form };
    if requests.is_empty() {
        let if_marked = |candidate: Candidate| match candidate.symbol.kind {
            SymbolKind::Kernel => Some(chosen_as(candidate, Form::Kernel)),
            SymbolKind::Loop => Some(chosen_as(candidate, Form::Loop)),
            _ => None,
        };
        let marked: Vec<_> = functions(library).filter_map(if_marked).collect();
        return if marked.is_empty() { Err(Error::NoKernel) } else { Ok(marked) };
    }
    let (mut chosen, mut errors) = (Vec::new(), Vec::new());
    for request in requests {
        let name = request.name();
        match look_up(library, request) {
            Lookup::Found(candidate) => {
                let form = match request {
                    EntryRequest::Map(_) => Form::Map,
                    EntryRequest::Kernel(_) => Form::Kernel,
                    EntryRequest::Loop(_) => Form::Loop,
                };
                let entry = chosen_as(candidate, form);
                if !chosen.contains(&entry) {
                    chosen.push(entry);
                }
            }
            Lookup::Ambiguous(candidates) => errors.push(ambiguous(name, &candidates)),
            Lookup::Missing => errors.push(missing(library, name)),
        }
    }
    if errors.is_empty() { Ok(chosen) } else { Err(Error::Input(errors.join("\nerror: "))) }
}

pub fn look_up<'a>(library: &'a Library, request: &EntryRequest) -> Lookup<'a> {
    look_up_name(library, request.name())
}

pub fn look_up_name<'a>(library: &'a Library, name: &str) -> Lookup<'a> {
    let wanted = names::segments(name);
    // Demangling every symbol takes long, and one of Rust spells out its function's name.
    let last = wanted.last().map_or("", |last| names::without_arguments(last));
    let is_spelled_out = last.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let may_fit = |symbol: &str| !(is_spelled_out && symbol.starts_with("_R")) || symbol.contains(last);
    let ranked =
        functions_where(library, may_fit).filter_map(|candidate| Some((candidate.rank(name, &wanted)?, candidate)));
    let ranked: Vec<_> = ranked.collect();
    let best = ranked.iter().map(|(rank, _)| *rank).min();
    let mut best: Vec<_> = ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, found)| found).collect();
    match best.len() {
        0 => Lookup::Missing,
        1 => Lookup::Found(best.remove(0)),
        _ => Lookup::Ambiguous(best),
    }
}

fn functions(library: &Library) -> impl Iterator<Item = Candidate<'_>> {
    functions_where(library, |_| true)
}

fn functions_where(library: &Library, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Candidate<'_>> {
    let is_function = |unit: &Unit, symbol: &Symbol| unit.role != Role::Standard && symbol.kind != SymbolKind::Variable;
    let functions =
        library.definitions().filter(move |(unit, symbol, _)| is_function(unit, symbol) && is_wanted(&symbol.name));
    functions.map(|(unit, symbol, linked_name)| Candidate { unit, symbol, linked_name, path: symbol.path() })
}

impl Candidate<'_> {
    /// `None` if the name does not fit. The user's own inputs come first, then whole paths before their endings.
    fn rank(&self, name: &str, wanted: &[String]) -> Option<(bool, Fit)> {
        Some((self.unit.role == Role::Dependency, fit(name, wanted, &self.symbol.name, &self.path)?))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Whole,
    Ending,
}

/// How the user's `name`, whose segments are `wanted`, fits a function.
pub fn fit(name: &str, wanted: &[String], symbol: &str, path: &SourcePath) -> Option<Fit> {
    let is_whole = match wanted {
        _ if symbol == name || name.contains('(') && is_same(name, &names::demangled(symbol)) => true,
        [] => return None,
        [root, rest @ ..] if root == "crate" => return fits(rest, path.within_crate()).then_some(Fit::Whole),
        _ => fits(wanted, &path.segments) || !path.is_standard() && fits(wanted, path.within_crate()),
    };
    if is_whole {
        return Some(Fit::Whole);
    }
    let ending = &path.segments[path.segments.len().checked_sub(wanted.len())?..];
    (!path.is_standard() && fits(wanted, ending)).then_some(Fit::Ending)
}

/// Generic arguments may be left out.
fn fits(wanted: &[String], path: &[String]) -> bool {
    let is_fit =
        |(wanted, segment): (&String, &String)| is_same(wanted, segment) || wanted == names::without_arguments(segment);
    wanted.len() == path.len() && wanted.iter().zip(path).all(is_fit)
}

fn is_same(one: &str, other: &str) -> bool {
    let letters = |text| str::chars(text).filter(|character| !character.is_whitespace());
    letters(one).eq(letters(other))
}

fn ambiguous(name: &str, candidates: &[Candidate]) -> String {
    let mut message = format!("`{name}` names {} functions", candidates.len());
    for Candidate { unit, symbol, path, .. } in candidates.iter().take(MOST_LISTED) {
        let full = if symbol.path.is_some() { path.segments.join("::") } else { names::demangled(&symbol.name) };
        message += &format!("\n  = note: `{full}` in {}, whose symbol is `{}`", unit.origin, symbol.name);
    }
    message + "\n  = help: give the whole name as it stands above, or the symbol"
}

fn missing(library: &Library, name: &str) -> String {
    let wanted = SourcePath { segments: names::segments(name), is_rust: false };
    let own =
        functions(library).filter(|candidate| candidate.unit.role <= Role::Member).map(|candidate| candidate.path);
    let alike =
        own.filter(|path| !path.is_standard() && strsim::jaro_winkler(wanted.base_name(), path.base_name()) > 0.8);
    let help = match alike.min_by_key(|path| strsim::levenshtein(name, &path.within_crate().join("::"))) {
        Some(path) => format!("did you mean `{}`?", path.within_crate().join("::")),
        None if library.units().iter().any(|unit| unit.role == Role::Dependency) => {
            "for a function of a dependency, give that crate's folder as an input too; \
             for a generic, name a plain function that calls it"
                .to_owned()
        }
        None => "a generic or a template may leave no code of its own; \
            name a plain function that calls it"
            .to_owned(),
    };
    format!("entry `{name}` is not found\n  = help: {help}")
}

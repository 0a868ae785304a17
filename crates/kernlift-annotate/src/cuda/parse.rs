//! Has libclang parse a unit, once for each pass of its compiler that sees different code.
//!
//! clang drops a call from a kernel to a host function, which is the very call to be found. So the preludes turn
//! execution spaces into labels that mean nothing to clang, and launches are blanked into plain calls.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use super::program::{Pass, Program};
use super::read::{self, Context};
use super::{Unit, nim, toolkit};
use crate::clang::{Diagnostic, Library, TranslationUnit};
use crate::flags::Dialect;
use crate::message::{self, Message};
use crate::source::{Source, Sources, shown};
use crate::{Error, Result, nesting};

/// What nvcc 13 compiles for by default.
const DEFAULT_ARCHITECTURE: u32 = 750;

const PASS_MACROS: [&str; 4] = ["__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__", "__gfx", "NV_IF_"];

/// Parts of the errors that come from reading all code as host and device code at once.
const NOT_THE_USERS_FAULT: [&str; 6] = ["__host__", "__device__", "device code", "asm", "target", "thread-local"];

const MOST_ERRORS: usize = 10;

struct Parser<'a> {
    unit: &'a Unit,
    dialect: Dialect,
    library: &'a Library,
    sources: &'a Sources,
    arguments: Vec<OsString>,
    overlays: Vec<(PathBuf, Vec<u8>)>,
}

/// Returns the files that are not system headers.
pub fn add_unit(
    program: &mut Program,
    index: usize,
    unit: &Unit,
    library: &Library,
    sources: &Sources,
) -> Result<Vec<PathBuf>> {
    let (dialect, known) = (unit.dialect(sources), unit.sources(sources));
    known.iter().try_for_each(nesting::check)?;
    let arguments = toolkit::clang_arguments(unit, dialect, library)?;
    let mut parser =
        Parser { unit, dialect, library, sources, arguments, overlays: vec![toolkit::prelude(dialect, &known)] };
    // Its text may not be that of its file.
    parser.overlay(unit.path.clone(), &*sources.get(&unit.path)?);
    known.iter().for_each(|source| parser.blank_launches(source.path.clone(), source));
    let mut passes = device_passes(unit, dialect, &known);
    let has_passes = known.iter().any(|source| PASS_MACROS.iter().any(|name| source.mentions(name)));
    if has_passes {
        passes.push("KERNLIFT_HOST_PASS".into());
    } else {
        passes.truncate(1);
    }
    let (is_nim, mut files) = (known.iter().any(|source| nim::is_nim(source)), BTreeSet::new());
    for (number, definition) in passes.iter().enumerate() {
        let pass = match has_passes {
            false => Pass::Both,
            true if number + 1 == passes.len() => Pass::Host,
            true => Pass::Device,
        };
        let tree = parser.parse(definition)?;
        let own_files = tree.files().into_iter().filter(|file| !file.is_in_system_header());
        files.extend(own_files.filter_map(|file| Some(file.in_file()?.0)).filter(|path| path.is_file()));
        let is_separate = unit.flags.is_separate;
        read::add(program, &tree, Context { unit: index, dialect, pass, is_nim, is_separate, sources });
    }
    Ok(files.into_iter().collect())
}

/// The macro that defines each pass. With no architecture named, there is a pass for each that the code tests for.
fn device_passes(unit: &Unit, dialect: Dialect, sources: &[Rc<Source>]) -> Vec<String> {
    let named: BTreeSet<_> = unit.flags.architectures.iter().map(String::as_str).collect();
    if dialect == Dialect::Hip {
        return if named.is_empty() { ["gfx90a"].into() } else { named }
            .iter()
            .map(|gpu| format!("__{gpu}__"))
            .collect();
    }
    let number = |name: &&str| name.trim_matches(|letter: char| !letter.is_ascii_digit()).parse::<u16>().ok();
    let mut numbers: BTreeSet<_> = named.iter().filter_map(number).map(|number| u32::from(number) * 10).collect();
    if numbers.is_empty() {
        numbers.extend(sources.iter().flat_map(|source| tested_architectures(source)).chain([DEFAULT_ARCHITECTURE]));
        numbers.retain(|&number| number >= DEFAULT_ARCHITECTURE);
    }
    numbers.iter().map(|number| format!("__CUDA_ARCH__={number}")).collect()
}

/// For each comparison with `__CUDA_ARCH__`, the first number on its upper side.
fn tested_architectures(source: &Source) -> impl Iterator<Item = u32> {
    (0..source.tokens().len()).filter(|&token| source.spelling(token) == b"__CUDA_ARCH__").filter_map(|token| {
        let length = 1 + usize::from(source.spelling(token + 2) == b"=");
        let operator: Vec<u8> = (1..=length).flat_map(|step| source.spelling(token + step)).copied().collect();
        let number: u16 = str::from_utf8(source.spelling(token + length + 1)).ok()?.parse().ok()?;
        Some(u32::from(number) + if operator == b">" || operator == b"<=" { 10 } else { 0 })
    })
}

impl Parser<'_> {
    fn parse(&mut self, definition: &str) -> Result<TranslationUnit> {
        let mut arguments = vec![format!("-D{definition}").into()];
        arguments.extend(
            definition.strip_prefix("__CUDA_ARCH__").map(|value| format!("-D__CUDA_ARCH_LIST__{value}").into()),
        );
        let arguments = [&self.arguments[..], &arguments, &[self.unit.path.clone().into()]].concat();
        loop {
            let tree = self.library.parse(&arguments, &self.overlays).ok_or_else(|| {
                let name = shown(&self.unit.path).display();
                let title = format!("cannot read {name}: libclang refuses its flags, such as -std, or fails on it");
                Error::Refused(message::errors(&[Message { title, place: None, note: None, help: None }]))
            })?;
            let (errors, known) = (tree.errors(), self.overlays.clone());
            // A library's headers may launch kernels too.
            if errors.iter().any(|error| error.text.contains("kernel call") || error.text.contains("Configur")) {
                for (path, _) in tree.files().into_iter().filter_map(|file| file.in_file()) {
                    self.sources.get(&path).into_iter().for_each(|source| self.blank_launches(path.clone(), &source));
                }
            }
            let is_twin = |error: &&Diagnostic| {
                error.text.starts_with("redefinition of") || error.text.ends_with("cannot be redeclared")
            };
            for (path, offset) in
                errors.iter().filter(is_twin).filter_map(|error| tree.spelled(error.location)?.in_file())
            {
                self.rename_twin(path, offset);
            }
            if self.overlays == known {
                self.refuse(&errors)?;
                return Ok(tree);
            }
        }
    }

    /// What clang reads in place of `source`. Offsets stay as they are.
    fn overlay(&mut self, path: PathBuf, source: &Source) -> &mut [u8] {
        let known =
            self.overlays.iter().position(|(known, _)| known.canonicalize().is_ok_and(|real| real == source.path));
        let index = known.unwrap_or_else(|| {
            self.overlays.push((path, source.text.clone()));
            self.overlays.len() - 1
        });
        &mut self.overlays[index].1
    }

    fn blank_launches(&mut self, path: PathBuf, source: &Source) {
        if source.mentions("<<<") || source.mentions("<< <") {
            let text = self.overlay(path, source);
            for token in (1..source.tokens().len()).filter_map(|token| launch_at(source, token)).flatten() {
                text[source.tokens()[token].bytes.clone()].fill(b' ');
            }
        }
    }

    /// To clang, two functions may differ only in their spaces. With labels they clash, and calls of them are dropped.
    fn rename_twin(&mut self, path: PathBuf, offset: usize) {
        let Ok(source) = self.sources.get(&path) else { return };
        let name = source.token_at(offset);
        if self.dialect == Dialect::Hip && source.spelling(name + 1) == b"(" && source.spelling(name) != b"operator" {
            self.overlay(path, &source)[offset] = read::TWIN_INITIAL as u8;
        }
    }

    /// An error in the user's code may hide a call. System headers hold much that only their own compiler accepts.
    fn refuse(&self, errors: &[Diagnostic]) -> Result<()> {
        let counts = |error: &&Diagnostic| {
            let is_excused = NOT_THE_USERS_FAULT
                .iter()
                .any(|part| error.text.split('\'').step_by(2).any(|words| words.contains(part)));
            error.is_fatal || !error.location.is_in_system_header() && !is_excused
        };
        let message = |error: &Diagnostic| {
            let place = error.location.in_file().and_then(|(path, at)| Some(self.sources.get(&path).ok()?.place(at)));
            let help = "give the compiler's flags after `--`, such as `-- -I include -D NAME`";
            let note = format!("found by libclang while reading {}", shown(&self.unit.path).display());
            Message { title: error.text.clone(), place, note: Some(note), help: error.is_fatal.then(|| help.into()) }
        };
        let messages: Vec<_> = errors.iter().filter(counts).take(MOST_ERRORS).map(message).collect();
        if messages.is_empty() { Ok(()) } else { Err(Error::Refused(message::errors(&messages))) }
    }
}

/// The tokens of the `<<<...>>>` that starts at `first`.
fn launch_at(source: &Source, first: usize) -> Option<Range<usize>> {
    let has_three = |from: usize, sign: &[u8]| (from..from + 3).all(|token| source.spelling(token) == sign);
    if !has_three(first, b"<") || source.spelling(first - 1) == b"operator" {
        return None;
    }
    let mut token = first + 3;
    while !has_three(token, b">") || source.spelling(token + 3) == b">" {
        token = match source.spelling(token) {
            b"" | b";" => return None,
            b"(" | b"{" => source.past_brackets(token),
            _ => token + 1,
        };
    }
    Some(first..token + 3)
}

//! Nim emits only what is used, so the main module asks for the entries by name.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use kernlift_llvm::{Function, Linkage, Module};

use super::{names, params, runtime};
use crate::frame::Frame;
use crate::link::{Binding, Symbol, Unit};
use crate::names::{SourcePath, segments};
use crate::{Error, Result, input};

/// What `kernlift_entries.nim` calls with each proc that it finds.
const NOTE: &str = "kernlift_nim_entry";

/// The first file is included, so its private procs are at hand. It is not the main module of a program here.
pub fn main_module(files: &[PathBuf], requests: &[&str]) -> String {
    let mut text = format!("const isMainModule {{.used.}} = false\ninclude {}\n", quoted(&files[0]));
    let mut scopes = vec![String::new()];
    for (number, file) in files.iter().enumerate().skip(1) {
        text += &format!("import {} {{.all.}} as kernliftInput{number}\n", quoted(file));
        scopes.push(format!("kernliftInput{number}."));
    }
    text += "from kernlift_entries import nil\n";
    for (request, (name, arguments)) in requests.iter().filter_map(|request| Some((request, expression(request)?))) {
        for scope in &scopes {
            text += &format!(
                "when compiles(kernlift_entries.accept({scope}{name})): \
                kernlift_entries.keep(\"{request}\", {scope}{name}{arguments})\n"
            );
        }
    }
    text
}

fn quoted(file: &Path) -> String {
    let escaped = file.as_os_str().as_encoded_bytes().iter().map(|byte| format!("\\x{byte:02x}"));
    format!("\"{}\"", escaped.collect::<String>())
}

/// `filters.scale[float32]` as a name and generic arguments. `None` for what cannot be a name of Nim.
fn expression(request: &str) -> Option<(String, &str)> {
    let is_identifier = |name: &str| {
        let is_word = |word: &str| !word.is_empty() && word.chars().all(char::is_alphanumeric);
        name.starts_with(char::is_alphabetic) && name.split('_').all(is_word)
    };
    let (path, arguments) = request.split_at(request.find('[').unwrap_or(request.len()));
    let parts: Vec<_> = path.split("::").flat_map(|part| part.split('.')).collect();
    let is_plain = arguments.chars().all(|character| character.is_alphanumeric() || "[], _".contains(character));
    (is_plain && parts.iter().all(|part| is_identifier(part))).then(|| (format!("`{}`", parts.join("`.`")), arguments))
}

/// The proc of each request that has one. It is made external, and knows its parameters.
pub fn find<'a>(module: &Module, requests: &[&'a str]) -> Result<Vec<(&'a str, Function)>> {
    let notes = module.function(NOTE).map(Function::calls).unwrap_or_default();
    let mut found = Vec::new();
    for &request in requests {
        let mut procs = IndexSet::new();
        for note in notes.iter().filter(|note| names::text_at(note.operand(0)).as_deref() == Some(request)) {
            if let Some(function) = note.operand(1).as_function().filter(|&it| runtime::is_users(it)) {
                params::describe(function, &names::text_at(note.operand(2)).unwrap_or_default());
                procs.insert(function);
            }
        }
        if procs.iter().any(|it| it.signature().result().is_void()) {
            procs.retain(|it| it.signature().result().is_void());
        }
        if procs.len() > 1 {
            return Err(overloaded(request, &procs));
        }
        let by_symbol = module.function(request).filter(|it| names::is_exported(**it));
        found.extend(procs.pop().or(by_symbol).map(|function| (request, function)));
    }
    notes.into_iter().for_each(|note| note.erase());
    found.iter().for_each(|(_, function)| function.set_linkage(Linkage::LLVMExternalLinkage));
    Ok(found)
}

fn overloaded(request: &str, procs: &IndexSet<Function>) -> Error {
    let mut notes: Vec<_> = procs.iter().map(|it| Frame::of_symbol(**it)).collect();
    notes.sort_by_key(Frame::place);
    let notes: String = notes.iter().map(|frame| format!("\n  = note: {}", frame.describe(None))).collect();
    let help = "call the one that you mean from a proc with a name of its own";
    Error::Input(format!("`{request}` names {} procs{notes}\n  = help: {help}", procs.len()))
}

/// Makes each request find its proc, however it spells the name, and no other of Nim's. The procs that Nim did not emit
/// are listed too, for `--stub` and for suggestions.
pub fn list(unit: &mut Unit, found: &[(&str, Function)], requests: &[&str], files: &[&Path]) -> Result<()> {
    let path_of = |name: &str| SourcePath { segments: segments(name), is_rust: false };
    let listed = |symbol, binding, name: &str| Symbol { path: Some(path_of(name)), ..Symbol::listed(symbol, binding) };
    let is_requested = |path: &SourcePath| requests.iter().any(|request| path_of(request) == *path);
    let is_entry = |symbol: &Symbol| found.iter().any(|(_, function)| function.name() == symbol.name);
    unit.symbols
        .retain(|symbol| !is_entry(symbol) && (symbol.binding != Binding::Local || !is_requested(&symbol.path())));
    let found: IndexSet<_> = found.iter().collect();
    unit.symbols.extend(found.iter().map(|(request, function)| listed(function.name(), Binding::Strong, request)));
    for file in files {
        for line in String::from_utf8_lossy(&input::read_file(file)?).lines() {
            let rest = line.strip_prefix("proc ").or(line.strip_prefix("func ")).unwrap_or_default();
            let name = rest.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
            let path = path_of(name);
            if !name.is_empty() && !is_requested(&path) && unit.symbols.iter().all(|it| it.path.as_ref() != Some(&path))
            {
                unit.symbols.push(listed(format!("{name}.unused"), Binding::Local, name));
            }
        }
    }
    Ok(())
}

//! A refusal, as the user reads it.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use kernlift_llvm::Function;

use crate::frame::Frame;

pub struct Diagnostic {
    pub(super) title: String,
    pub(super) frame: Frame,
    pub(super) label: String,
    pub(super) notes: Vec<String>,
    pub(super) helps: Vec<String>,
}

impl Diagnostic {
    pub fn at_start_of(function: Function, title: String, help: &str) -> Self {
        Self::at(Frame::of_symbol(*function), title, help)
    }

    pub fn at(frame: Frame, title: String, help: &str) -> Self {
        Self { title, frame, label: String::new(), notes: Vec::new(), helps: vec![help.into()] }
    }

    /// The `file:line:column` of one that was rendered.
    pub fn place_in(rendered: &str) -> Option<&str> {
        rendered.lines().find_map(|line| line.trim_start().strip_prefix("--> "))
    }

    pub fn render(&self) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.title));
        let (line, column) = (self.frame.line as usize, self.frame.column as usize);
        let note = |text| Level::NOTE.no_name().message(text);
        // Debug info may name a pipe or a device, which has no end.
        let file = self.frame.file.as_ref().filter(|file| file.is_file());
        let source = file.and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
        let source = String::from_utf8_lossy(&source);
        if let Some(text) =
            line.checked_sub(1).and_then(|index| source.trim_start_matches('\u{feff}').lines().nth(index))
        {
            let is_rust = self.frame.file.as_ref().is_some_and(|file| file.extension() == Some("rs".as_ref()));
            let label = Some(self.label.as_str()).filter(|label| !label.is_empty());
            let annotation = AnnotationKind::Primary.span(expression_at(text, column, is_rust)).label(label);
            group = group
                .element(Snippet::source(text).line_start(line).path(self.frame.shown_file()).annotation(annotation));
        } else {
            group = group.elements(self.frame.shown_file().map(|file| Origin::path(file).line(line)));
            group = group.elements((!self.label.is_empty()).then(|| note(&self.label)));
        }
        Renderer::plain().render(&[group
            .elements(self.notes.iter().map(note))
            .elements(self.helps.iter().map(|help| Level::HELP.message(help)))])
    }
}

/// The name or the call that starts at `column`, or else the whole line. rustc counts characters, clang bytes.
fn expression_at(line: &str, column: usize, is_rust: bool) -> Range<usize> {
    let whole = line.len() - line.trim_start().len()..line.trim_end().len();
    let start = column.checked_sub(1).and_then(|column| match is_rust {
        true => line.char_indices().nth(column).map(|(at, _)| at),
        false => Some(column).filter(|&at| at < line.len() && line.is_char_boundary(at)),
    });
    let Some(start) = start else { return whole.start.min(whole.end)..whole.end };
    let is_in_name = |character: char| character.is_alphanumeric() || "_:!".contains(character);
    let name_end = line[start..].find(|character| !is_in_name(character)).map_or(line.len(), |length| start + length);
    if !line[name_end..].starts_with(['(', '[']) {
        return start..name_end.max(line.ceil_char_boundary(start + 1));
    }
    let mut depth = 0;
    let closing = line[name_end..].find(|character| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        depth == 0
    });
    start..closing.map_or(whole.end, |length| name_end + length + 1)
}

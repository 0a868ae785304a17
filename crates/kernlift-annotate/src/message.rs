//! An error or a warning, as the user reads it.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Place, shown};

pub struct Message {
    pub title: String,
    pub place: Option<Place>,
    pub note: Option<String>,
    pub help: Option<String>,
}

impl Message {
    pub fn new(title: impl Into<String>, place: &Place, help: impl Into<String>) -> Self {
        Self { title: title.into(), place: Some(place.clone()), note: None, help: Some(help.into()) }
    }

    pub fn as_warning(&self) -> String {
        self.render(Level::WARNING)
    }

    fn render(&self, level: Level<'static>) -> String {
        let mut group = Group::with_title(level.primary_title(&self.title));
        if let Some(place @ Place { source, offset }) = &self.place {
            let rest = &source.text[*offset..];
            let rest = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
            let (word, after) = rest.split_at(source.spelling(source.token_at(*offset)).len().min(rest.len()));
            let [before, word, after] =
                [&source.text[source.start_of_line(*offset)..*offset], word, after].map(String::from_utf8_lossy);
            group = group.element(
                Snippet::source(format!("{before}{word}{after}"))
                    .line_start(place.line())
                    .path(shown(&source.path).display().to_string())
                    .annotation(AnnotationKind::Primary.span(before.len()..before.len() + word.len())),
            );
        }
        Renderer::plain().render(&[group
            .elements(self.note.iter().map(|note| Level::NOTE.no_name().message(note)))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)))])
    }
}

pub fn errors(messages: &[Message]) -> String {
    messages.iter().map(|message| message.render(Level::ERROR)).collect::<Vec<_>>().join("\n\n")
}

pub fn file_and_line(place: &Place) -> String {
    format!("{}:{}", shown(&place.source.path).display(), place.line())
}

//! Finds where a mark goes: before a declaration's specifiers, after any `template <...>` or `[[attribute]]`.

use std::ops::Range;

use clang_sys::CXCursor_CompoundStmt;

use super::files::Files;
use super::index::Written;
use crate::clang::{Cursor, Location, TranslationUnit};
use crate::source::{Place, Source};

/// None if it would be in a file that is not edited.
pub fn in_declaration(written: Written, tree: &TranslationUnit, files: &mut Files) -> Option<Place> {
    let Written { cursor, previous, parent, .. } = written;
    let start = files.place(cursor.start())?;
    let (source, first) = (&start.source, start.source.token_at(start.offset));
    let spelled = tree.spelled(cursor.start())?;
    if spelled.in_file() == cursor.start().in_file() {
        return Some(past_prefix(&start, first));
    }

    // The declaration starts in a macro. A mark before that macro's use touches nothing else, so it is tried first.
    let name = files.place(cursor.location())?;
    let spelled = files.place(spelled);
    let is_template = cursor.is_template()
        || cursor.template().is_some()
        || written.is_pattern && parent.is_none_or(|it| !it.is_class() && !it.is_template());
    let is_before_start = |end: Location| {
        end.in_file().zip(cursor.start().in_file()).is_none_or(|(end, start)| end.0 != start.0 || end.1 <= start.1)
    };
    let opens_macro = parent.is_none_or(|parent| parent.start().in_file() != cursor.start().in_file())
        && previous.is_none_or(|previous| is_before_start(previous.end()));
    if opens_macro && !is_template && !spelled.as_ref().is_some_and(follows_attribute) {
        return Some(start);
    }
    if name != start {
        let has_arguments = source.spelling(first + 1) == b"(";
        return Some(past_prefix(&start, if has_arguments { source.past_brackets(first + 1) } else { first + 1 }));
    }
    let mut spell = |location| files.place(tree.spelled(location)?);
    let name = spell(cursor.location());
    let inside = in_macro(cursor, spelled, spell)?;
    Some(name.filter(|name| is_argument_used_once(name, &start, &inside)).unwrap_or(inside))
}

/// A mark in the macro's definition is on all its uses. One before the name as an argument is on this use alone.
fn is_argument_used_once(name: &Place, call: &Place, inside: &Place) -> bool {
    let (source, definition) = (&call.source, &inside.source);
    let (Some(body), first) = (definition_around(inside), source.token_at(call.offset)) else { return false };
    let header = (0..body.start).rfind(|&token| definition.spelling(token) == b"define").map_or(0, |token| token + 1);
    if name.source != *source || definition.spelling(header) != source.spelling(first) {
        return false;
    }
    let (name, mut token, mut index) = (source.token_at(name.offset), first + 2, 0);
    while token < name {
        index += usize::from(source.spelling(token) == b",");
        token = if source.spelling(token) == b"(" { source.past_brackets(token) } else { token + 1 };
    }
    let parameter = definition.spelling(header + 2 + 2 * index);
    let uses: Vec<_> = body.filter(|&token| definition.spelling(token) == parameter).collect();
    let follows_type = |token: usize| definition.is_word(token - 1) && definition.spelling(token - 1) != b"operator";
    token == name
        && matches!(source.spelling(name - 1), b"(" | b",")
        && matches!(uses[..], [only] if follows_type(only))
}

/// The start may come from an argument, or from another macro that all declarations share. The other parts tell.
fn in_macro<'u>(
    cursor: Cursor<'u>,
    start: Option<Place>,
    spelled: impl FnMut(Location<'u>) -> Option<Place>,
) -> Option<Place> {
    let children = cursor.children();
    let body = children.last().filter(|last| last.kind() == CXCursor_CompoundStmt);
    let parts = body.into_iter().chain([&cursor]).copied().chain(cursor.arguments()).map(Cursor::location);
    let parts: Vec<_> = parts.filter_map(spelled).filter_map(|part| Some((definition_around(&part)?, part))).collect();
    let is_beside = |start: &Place, (body, part): &(Range<usize>, Place)| {
        part.source == start.source && body.contains(&start.source.token_at(start.offset))
    };
    if let Some(start) = start.filter(|start| parts.is_empty() || parts.iter().any(|part| is_beside(start, part))) {
        return Some(past_prefix(&start, start.source.token_at(start.offset)));
    }
    let (body, part) = parts.first()?;
    let ends_another = |token: usize| match part.source.spelling(token) {
        b";" | b"{" | b"}" => true,
        b":" => matches!(part.source.spelling(token - 1), b"public" | b"protected" | b"private"),
        _ => false,
    };
    let boundary = (body.start..part.source.token_at(part.offset)).rfind(|&token| ends_another(token));
    Some(past_prefix(part, boundary.map_or(body.start, |boundary| boundary + 1)))
}

/// After the captures and any template parameters.
pub fn in_lambda(operator: Cursor, tree: &TranslationUnit, files: &mut Files) -> Option<Place> {
    let Place { source, offset } = files.place(tree.spelled(operator.class()?.location())?)?;
    let next = source.past_brackets(source.token_at(offset));
    let next = if source.spelling(next) == b"<" { past_angles(&source, next) } else { next };
    Some(source.place(source.end_of(next - 1)))
}

pub fn braces(function: Cursor) -> Option<(usize, usize)> {
    let body = function.children().pop().filter(|last| last.kind() == CXCursor_CompoundStmt)?;
    Some((body.start().in_file()?.1, body.end().in_file()?.1 - 1))
}

/// The tokens of the macro whose definition holds `place`.
fn definition_around(place: &Place) -> Option<Range<usize>> {
    let source = &place.source;
    source.macro_body(&source.lexed().directives[source.tokens().get(source.token_at(place.offset))?.directive?])
}

fn follows_attribute(place: &Place) -> bool {
    place.source.token_at(place.offset).checked_sub(1).is_some_and(|before| place.source.spelling(before) == b"]")
}

fn past_prefix(within: &Place, mut token: usize) -> Place {
    let source = &within.source;
    let directive_of = |token: usize| source.tokens().get(token).and_then(|token| token.directive);
    let home = directive_of(source.token_at(within.offset));
    loop {
        token = match (source.spelling(token), source.spelling(token + 1)) {
            _ if home.is_none() && directive_of(token).is_some() => token + 1,
            (b"template", b"<") => past_angles(source, token + 1),
            (b"requires", _) | (b"&", b"&") | (b"|", b"|") => past_constraint(source, token),
            (b"[", b"[") => source.past_brackets(token),
            (b"extern", [b'"', ..]) => token + 2,
            _ => return source.place_of(token),
        };
    }
}

/// Past `requires`, `&&` or `||`, and the one term that follows.
fn past_constraint(source: &Source, operator: usize) -> usize {
    let mut token = operator + if source.is_word(operator) { 1 } else { 2 };
    if source.spelling(token) == b"requires" {
        token = if source.spelling(token + 1) == b"(" { source.past_brackets(token + 1) } else { token + 1 };
    }
    if matches!(source.spelling(token), b"(" | b"{") {
        return source.past_brackets(token);
    }
    loop {
        token += if source.spelling(token) == b":" { 3 } else { 1 };
        token = if source.spelling(token) == b"<" { past_angles(source, token) } else { token };
        if source.spelling(token) != b":" {
            return token;
        }
    }
}

/// A `<` that compares is told by its neighbours: no name before it, a second sign, or a space on each side.
fn past_angles(source: &Source, opening: usize) -> usize {
    let (mut token, mut depth) = (opening + 1, 1);
    while depth > 0 && token < source.tokens().len() {
        let at = source.start_of(token);
        let (before, after) = (source.text[at - 1], source.text.get(at + 1).copied().unwrap_or_default());
        let is_spaced = before == b' ' && after == b' ' && source.spelling(token - 1) != b"template";
        match source.spelling(token) {
            b"(" | b"[" | b"{" => token = source.past_brackets(token) - 1,
            b"<" if source.is_word(token - 1) && !b"<=".contains(&after) && !is_spaced => depth += 1,
            b">" if before != b'-' && !(before == b' ' && after == b'=') => depth -= 1,
            _ => {}
        }
        token += 1;
    }
    token
}

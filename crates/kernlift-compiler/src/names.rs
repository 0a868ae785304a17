//! Symbols as the source spells them.

use kernlift_bundle::{DemangleOptions, demangle_cpp};

/// Comes between a local symbol and the number that makes it unique. Demanglers know it from ThinLTO.
pub const LOCAL_MARK: &str = ".llvm.";

/// The first segments of the paths in the standard libraries.
pub const STANDARD_ROOTS: [&str; 4] = ["std", "core", "alloc", "__gnu_cxx"];

/// A function's or a variable's path, such as `app`, `filters`, `blur<f32>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePath {
    pub segments: Vec<String>,
    /// Whether the first segment is a crate.
    pub is_rust: bool,
}

pub fn without_local_mark(symbol: &str) -> &str {
    symbol.split(LOCAL_MARK).next().unwrap_or(symbol)
}

pub fn is_rust(symbol: &str) -> bool {
    is_mangled(symbol) && rustc_demangle::try_demangle(symbol).is_ok()
}

pub fn is_mangled(symbol: &str) -> bool {
    symbol.starts_with("_R") || symbol.starts_with("_Z")
}

/// In full, with the parameters of a C++ function.
pub fn demangled(symbol: &str) -> String {
    demangle(symbol, DemangleOptions::new().no_return_type())
}

fn demangle(symbol: &str, options: DemangleOptions) -> String {
    let symbol = without_local_mark(symbol);
    if is_rust(symbol) {
        return format!("{:#}", rustc_demangle::demangle(symbol));
    }
    demangle_cpp(symbol, &options).unwrap_or_else(|| symbol.to_owned())
}

impl SourcePath {
    pub fn of(symbol: &str) -> Self {
        let text = demangle(symbol, DemangleOptions::new().no_return_type().no_params());
        // libstdc++ tags whatever returns a `std::string`.
        let text = text.replace("[abi:cxx11]", "");
        Self { segments: segments(&text), is_rust: is_rust(symbol) }
    }

    pub fn is_standard(&self) -> bool {
        self.segments.len() > 1 && STANDARD_ROOTS.contains(&self.segments[0].as_str())
    }

    pub fn crate_name(&self) -> Option<&str> {
        self.segments.first().filter(|_| self.is_rust && self.segments.len() > 1).map(String::as_str)
    }

    pub fn within_crate(&self) -> &[String] {
        &self.segments[usize::from(self.crate_name().is_some())..]
    }

    /// The last segment, without its generic arguments.
    pub fn base_name(&self) -> &str {
        self.segments.last().map_or("", |last| without_arguments(last))
    }

    /// As code in the crate `home` would write it. Generic arguments, which can fill pages, are left out.
    pub fn seen_from(&self, home: Option<&str>) -> String {
        let segments = if self.crate_name() == home { self.within_crate() } else { &self.segments };
        segments.iter().map(|segment| without_arguments(segment)).collect::<Vec<_>>().join("::")
    }
}

pub fn without_arguments(segment: &str) -> &str {
    let has_arguments = segment.ends_with('>') && !segment.starts_with("operator<");
    segment.split('<').next().filter(|_| has_arguments).unwrap_or(segment)
}

/// Splits a path as a demangler or a user writes it. `<app::Grid as Trait>::at::<f32>` is `app`, `Grid`, `at<f32>`.
pub fn segments(path: &str) -> Vec<String> {
    let mut result: Vec<String> = Vec::new();
    for part in split_outside_brackets(path, "::").into_iter().map(str::trim) {
        match (part.strip_prefix('<').and_then(|inner| inner.strip_suffix('>')), result.last_mut()) {
            (Some(_), Some(last)) => last.push_str(part),
            (Some(implementer), None) => result = segments(split_outside_brackets(implementer, " as ")[0]),
            _ if part.is_empty() || part == "(anonymous namespace)" => {}
            _ => result.push(part.to_owned()),
        }
    }
    result
}

pub fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        match character {
            '<' | '(' | '[' | '{' => depth += 1,
            '>' if text[..at].ends_with('-') => {}
            '>' | ')' | ']' | '}' => depth -= 1,
            _ if depth == 0 && at >= start && text[at..].starts_with(separator) => {
                parts.push(&text[start..at]);
                start = at + separator.len();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_split_only_outside_brackets() {
        assert_eq!(segments("<app::Grid<a::B> as core::ops::Index>::at::<f32>"), ["app", "Grid<a::B>", "at<f32>"]);
        assert_eq!(
            segments("app::apply::<fn(a::B) -> u8>::{closure#0}"),
            ["app", "apply<fn(a::B) -> u8>", "{closure#0}"]
        );
        assert_eq!(segments("::ns::(anonymous namespace)::f<ns::T>"), ["ns", "f<ns::T>"]);
    }

    #[test]
    fn a_c_name_is_not_read_as_a_cpp_type() {
        assert_eq!(SourcePath::of("f.llvm.3").segments, ["f"]);
        assert_eq!(SourcePath::of("_ZN2ns1fEi.llvm.3").segments, ["ns", "f"]);
    }
}

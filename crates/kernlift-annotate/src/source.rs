//! Source files as bytes. Nothing is decoded, so every encoding that extends ASCII is kept as it is.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsStr;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs};

use crate::lexer::{self, Directive, Lexed, TOP, Token};
use crate::{Error, Result};

pub struct Source {
    /// Absolute, and through no symbolic link.
    pub path: PathBuf,
    pub text: Vec<u8>,
    lexed: OnceCell<Lexed>,
}

#[derive(Clone)]
pub struct Place {
    pub source: Rc<Source>,
    pub offset: usize,
}

pub struct Include<'a> {
    pub name: &'a Path,
    /// Where the name stands.
    pub offset: usize,
    pub directive: &'a Directive,
    pub is_conditional: bool,
    is_quoted: bool,
}

/// Reads each file once, and knows which may be edited.
#[derive(Default)]
pub struct Sources {
    read: RefCell<HashMap<PathBuf, Rc<Source>>>,
    excluded: Vec<PathBuf>,
}

impl Sources {
    /// Each path starts from the current folder, or from any of `folders`.
    pub fn excluding(paths: &[PathBuf], folders: &[PathBuf]) -> Result<Self> {
        let mut sources = Self::default();
        for path in paths {
            let named = [path.clone()].into_iter().chain(folders.iter().map(|folder| folder.join(path)));
            let real: Vec<_> = named.filter_map(|path| path.canonicalize().ok()).collect();
            if real.is_empty() {
                return Err(Error::Input(format!(
                    "cannot exclude {}: there is no such file or folder",
                    path.display()
                )));
            }
            sources.excluded.extend(real);
        }
        Ok(sources)
    }

    pub fn get(&self, path: &Path) -> Result<Rc<Source>> {
        let real = path.canonicalize().map_err(|error| Error::unreadable(path, error))?;
        if let Some(source) = self.read.borrow().get(&real) {
            return Ok(source.clone());
        }
        if !real.is_file() {
            return Err(Error::unreadable(path, "it is not a plain file"));
        }
        let text = fs::read(&real).map_err(|error| Error::unreadable(path, error))?;
        if text.contains(&0) {
            return Err(Error::unreadable(path, "it is UTF-16, UTF-32 or not text; save it as UTF-8"));
        }
        let source = Source::new(real.clone(), text);
        self.read.borrow_mut().insert(real, source.clone());
        Ok(source)
    }

    /// From now on, `text` stands for what the file holds.
    pub fn substitute(&self, source: &Source, text: Vec<u8>) {
        self.read.borrow_mut().insert(source.path.clone(), Source::new(source.path.clone(), text));
    }

    pub fn excluded(&self) -> &[PathBuf] {
        &self.excluded
    }

    pub fn is_excluded(&self, real_path: &Path) -> bool {
        self.excluded.iter().any(|excluded| real_path.starts_with(excluded))
    }

    /// `source` and all that it includes, in any branch, from beside it or from `folders`.
    pub fn with_includes(&self, source: &Rc<Source>, folders: &[PathBuf]) -> Vec<Rc<Source>> {
        let mut found = vec![source.clone()];
        let mut next = 0;
        while let Some(source) = found.get(next).cloned() {
            for path in source.includes().filter_map(|include| source.resolve(&include, folders)) {
                found.extend(self.get(&path).ok().filter(|included| !found.contains(included)));
            }
            next += 1;
        }
        found
    }
}

impl Source {
    pub fn new(path: PathBuf, text: Vec<u8>) -> Rc<Self> {
        Rc::new(Self { path, text, lexed: OnceCell::new() })
    }

    pub fn lexed(&self) -> &Lexed {
        self.lexed.get_or_init(|| Lexed::of(&self.text))
    }

    pub fn tokens(&self) -> &[Token] {
        &self.lexed().tokens
    }

    /// Empty past the last token.
    pub fn spelling(&self, token: usize) -> &[u8] {
        self.tokens().get(token).map_or(&[], |token| &self.text[token.bytes.clone()])
    }

    pub fn is_word(&self, token: usize) -> bool {
        self.spelling(token).first().is_some_and(|&first| lexer::is_in_word(first) && !first.is_ascii_digit())
    }

    /// The first token that ends after `offset`.
    pub fn token_at(&self, offset: usize) -> usize {
        self.tokens().partition_point(|token| token.bytes.end <= offset)
    }

    pub fn start_of(&self, token: usize) -> usize {
        self.tokens().get(token).map_or(self.text.len(), |token| token.bytes.start)
    }

    pub fn end_of(&self, token: usize) -> usize {
        self.tokens()[token].bytes.end
    }

    /// The token after the bracket that closes the one at `opening`.
    pub fn past_brackets(&self, opening: usize) -> usize {
        let mut depth = 0;
        let closing = (opening..self.tokens().len()).find(|&token| {
            depth += match self.spelling(token) {
                b"(" | b"[" | b"{" => 1,
                b")" | b"]" | b"}" => -1,
                _ => 0,
            };
            depth <= 0
        });
        closing.map_or(self.tokens().len(), |closing| closing + 1)
    }

    pub fn mentions(&self, text: &str) -> bool {
        memchr::memmem::find(&self.text, text.as_bytes()).is_some()
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.mentions(word) && (0..self.tokens().len()).any(|token| self.spelling(token) == word.as_bytes())
    }

    /// A directive's token after the `#`: 0 is its name.
    pub fn word_of(&self, directive: &Directive, index: usize) -> &[u8] {
        directive.tokens.clone().nth(index + 1).map_or(&[], |token| self.spelling(token))
    }

    /// The tokens that a `#define` stands for.
    pub fn macro_body(&self, directive: &Directive) -> Option<Range<usize>> {
        let (name, end) = (directive.tokens.start + 2, directive.tokens.end);
        if self.word_of(directive, 0) != b"define" || name >= end {
            return None;
        }
        let has_parameters = self.text.get(self.end_of(name)) == Some(&b'(');
        Some(if has_parameters { self.past_brackets(name + 1).min(end)..end } else { name + 1..end })
    }

    /// Whether an `#ifndef` and a `#define` open the file, and the `#endif` closes it.
    pub fn has_guard(&self) -> bool {
        let lexed = self.lexed();
        let [test, definition, .., last] = &lexed.directives[..] else { return false };
        let mut tested = test.tokens.clone().map(|token| self.spelling(token));
        (test.tokens.start, definition.tokens.start, last.tokens.end) == (0, test.tokens.end, lexed.tokens.len())
            && self.word_of(definition, 0) == b"define"
            && tested.any(|word| word == self.word_of(definition, 1))
            && lexed.branches.get(1).is_some_and(|branch| branch.closing == Some(lexed.directives.len() - 1))
    }

    /// Whether an `#if` other than the include guard encloses the token.
    pub fn is_conditional(&self, token: usize) -> bool {
        let branch = self.tokens()[token].branch;
        branch != TOP && !(branch == 1 && self.has_guard())
    }

    pub fn includes(&self) -> impl Iterator<Item = Include<'_>> {
        let directives = self.lexed().directives.iter();
        directives.filter(|directive| self.word_of(directive, 0) == b"include").filter_map(|directive| {
            let is_quoted = *self.word_of(directive, 1).first().filter(|first| b"\"<".contains(first))? == b'"';
            let offset = self.start_of(directive.tokens.start + 2) + 1;
            let rest = &self.text[offset..directive.bytes.end];
            let name = Path::new(OsStr::from_bytes(&rest[..memchr::memchr2(b'"', b'>', rest)?]));
            let is_conditional = self.is_conditional(directive.tokens.start);
            Some(Include { name, offset, directive, is_conditional, is_quoted })
        })
    }

    pub fn resolve(&self, include: &Include, folders: &[PathBuf]) -> Option<PathBuf> {
        let beside = self.path.parent().filter(|_| include.is_quoted);
        let folders = beside.into_iter().chain(folders.iter().map(PathBuf::as_path));
        folders.map(|folder| folder.join(include.name)).find(|path| path.is_file())
    }

    /// Where the text starts, after a byte order mark.
    pub fn start(&self) -> usize {
        lexer::past_byte_order_mark(&self.text)
    }

    pub fn start_of_line(&self, offset: usize) -> usize {
        memchr::memrchr2(b'\n', b'\r', &self.text[..offset]).map_or(self.start().min(offset), |ending| ending + 1)
    }

    /// That of the first line.
    pub fn line_ending(&self) -> &'static [u8] {
        match memchr::memchr2(b'\n', b'\r', &self.text).map(|at| &self.text[at..]) {
            Some([b'\r', b'\n', ..]) => b"\r\n",
            Some([b'\r', ..]) => b"\r",
            _ => b"\n",
        }
    }

    pub fn place(self: &Rc<Self>, offset: usize) -> Place {
        Place { source: self.clone(), offset: offset.min(self.text.len()) }
    }

    pub fn place_of(self: &Rc<Self>, token: usize) -> Place {
        self.place(self.start_of(token))
    }
}

impl Include<'_> {
    /// Whether every build includes one of HIP's headers here.
    pub fn is_of_hip(&self) -> bool {
        !self.is_conditional && self.name.starts_with("hip")
    }
}

impl Place {
    pub fn line(&self) -> usize {
        let ending = if self.source.line_ending() == b"\r" { b'\r' } else { b'\n' };
        memchr::memchr_iter(ending, &self.source.text[..self.offset]).count() + 1
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.path.as_os_str() == other.path.as_os_str()
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.offset == other.offset && self.source == other.source
    }
}

impl Eq for Place {}

impl Hash for Place {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.source.path.as_os_str(), self.offset).hash(state);
    }
}

pub fn current_folder() -> Result<PathBuf> {
    env::current_dir().map_err(|error| Error::unreadable(".".as_ref(), error))
}

/// Relative, if it lies in the current folder.
pub fn shown(path: &Path) -> &Path {
    env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| extensions.iter().any(|extension| actual.eq_ignore_ascii_case(extension)))
}

//! A case's file, and what its comments say. `tests/cases/README.md` describes them.

use std::fs;
use std::path::{Path, PathBuf};

use kernlift_compiler::{EntryRequest, Options, Program, Sources};
use kernlift_replay::Shape;

/// Of a map, and the words of every input.
const ITEMS: usize = 256;

const OPENCL_CASES: &str = include_str!("opencl.txt");

#[derive(Clone)]
pub struct Case {
    pub path: PathBuf,
    /// Of output, for each item.
    pub words: usize,
    /// How far a word may be from the native one.
    pub ulps: u64,
    /// Each is flags with which the case's own compiler makes bitcode that is lifted too.
    pub prebuilt: Vec<String>,
    /// As after `-std=`.
    pub standard: Option<String>,
    /// Debian's, which hold its headers.
    pub packages: Vec<String>,
    /// Faults are tried with the first.
    pub shapes: Vec<Shape>,
    /// Whether its grids launch a `--loop`.
    pub is_loop: bool,
    pub faults: Vec<ExpectedFault>,
    /// Whether it is among those that always run on OpenCL.
    pub is_for_opencl: bool,
}

#[derive(Clone)]
pub struct ExpectedFault {
    /// The first word of the input.
    pub selector: u64,
    pub item: u64,
    pub line: u32,
    /// With `«»` around what native code does not print.
    text: String,
}

impl Case {
    pub fn read(path: &Path) -> Self {
        let source = fs::read_to_string(path).unwrap();
        let mark = if path.extension().is_some_and(|extension| extension == "nim") { "# " } else { "// " };
        let comments: Vec<_> = source.lines().map(|line| line.trim_start().strip_prefix(mark)).collect();
        let values = |key: &'static str| comments.iter().flatten().filter_map(move |comment| comment.strip_prefix(key));
        let fault = |(at, comment): (usize, &Option<&str>)| {
            let (selector, rest) = (*comment)?.strip_prefix("fault ")?.split_once(", item ")?;
            let (item, text) = rest.split_once(": ")?;
            let line = at + comments[at..].iter().position(Option::is_none)? + 1;
            Some(ExpectedFault {
                selector: selector.parse().unwrap(),
                item: item.parse().unwrap(),
                line: line as u32,
                text: text.replace("\\n", "\n"),
            })
        };
        let faults: Vec<_> = comments.iter().enumerate().filter_map(fault).collect();
        assert_eq!(faults.len(), values("fault ").count(), "a fault's comment in {} is malformed", path.display());
        let grids: Vec<_> = values("launch: ").map(grid).collect();
        Self {
            path: path.to_owned(),
            words: values("words: ").next().map_or(1, |words| words.parse().unwrap()),
            ulps: values("ulps: ").next().map_or(0, |ulps| ulps.parse().unwrap()),
            prebuilt: values("prebuilt: ").map(str::to_owned).collect(),
            standard: values("standard: ").next().map(str::to_owned),
            packages: values("needs: ").map(str::to_owned).collect(),
            shapes: if grids.is_empty() { vec![Shape::Items(ITEMS)] } else { grids },
            is_loop: values("entry: ").any(|kind| kind == "loop"),
            faults,
            is_for_opencl: OPENCL_CASES.split_whitespace().any(|name| path.ends_with(name)),
        }
    }

    pub fn name(&self) -> String {
        let prefix = if self.package().is_some() { "crate_" } else { "" };
        format!("{prefix}{}", self.path.file_name().unwrap().display())
    }

    /// The folder of the package that the case lies in, and may use.
    pub fn package(&self) -> Option<&Path> {
        self.path.parent().filter(|folder| folder.join("Cargo.toml").exists())
    }

    /// `path` is the case's own, or that of its prebuilt bitcode.
    pub fn lift(&self, path: &Path) -> kernlift_compiler::Result<Program> {
        let mut sources = Sources::default();
        sources.paths.extend(self.package().into_iter().chain([path]).map(Path::to_owned));
        sources.standards.extend(self.standard.clone());
        let on_grid = if self.is_loop { EntryRequest::Loop } else { EntryRequest::Kernel };
        let entry = if self.is_map() { EntryRequest::Map } else { on_grid }("kernel".into());
        Program::lift(&sources, &[entry], &Options::default())
    }

    pub fn is_map(&self) -> bool {
        matches!(self.shapes[0], Shape::Items(_))
    }

    pub fn is_in(&self, extension: &str) -> bool {
        self.path.extension().is_some_and(|own| own == extension)
    }

    /// Seeded words. In a case with faults the first is `selector`, which is 0 for the launch that succeeds.
    pub fn input(&self, selector: u64) -> Vec<u64> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut words: Vec<_> = (0..ITEMS).map(|_| random.u64(..)).collect();
        if !self.faults.is_empty() {
            words[0] = selector;
        }
        words
    }
}

/// Reads `grid 2,3 block 8,8 shared 512`.
fn grid(text: &str) -> Shape {
    let after = |key| text.split(' ').skip_while(|&word| word != key).nth(1);
    let sizes = |key| {
        let mut sizes = after(key).expect("a launch has a grid and a block").split(',');
        [(); 3].map(|()| sizes.next().map_or(1, |size| size.parse().unwrap()))
    };
    let shared_bytes = after("shared").map_or(0, |bytes| bytes.parse().unwrap());
    Shape::Grid { blocks: sizes("grid"), threads: sizes("block"), shared_bytes }
}

impl ExpectedFault {
    pub fn message(&self) -> String {
        self.text.replace(['«', '»'], "")
    }

    pub fn native_parts(&self) -> impl Iterator<Item = &str> {
        self.text.split(['«', '»']).step_by(2)
    }
}

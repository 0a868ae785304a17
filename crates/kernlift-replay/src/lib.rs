//! A test case once its compilers have done their part: bundles, launches, and what native code gave for each.
//! The case runner checks a recording at once. `cargo xtask gpu-pack` saves them for another machine.

mod check;

use std::fs;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use kernlift::Bundle;
use serde::{Deserialize, Serialize};

/// Names the folder in which the case runner saves its recordings.
pub const RECORD_VARIABLE: &str = "KERNLIFT_RECORD_CASES";
/// Lists targets, between spaces. The case runner then builds for just these, and runs only native code.
pub const TARGETS_VARIABLE: &str = "KERNLIFT_RECORD_TARGETS";

/// What a pack holds, beside its program.
pub mod pack {
    /// Has a folder for each recording.
    pub const CASES: &str = "cases";
    /// The program, then the folder that it reads.
    pub const BENCHMARK: [&str; 2] = ["benchmark/program", "benchmark"];
}

const INDEX: &str = "case.json";

#[derive(Serialize, Deserialize)]
pub struct Recording {
    /// Of output, for each item.
    pub words: usize,
    /// How far a word may be from the native one.
    pub ulps: u64,
    pub builds: Vec<Build>,
    /// They run in this order.
    pub launches: Vec<Launch>,
}

#[derive(Serialize, Deserialize)]
pub struct Build {
    pub name: String,
    #[serde(skip)]
    pub bundle: Bundle,
}

#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub name: String,
    pub shape: Shape,
    pub input: Vec<u64>,
    /// With a fault, only the words that are certain to be written.
    pub output: Vec<u64>,
    /// To standard output, and to standard error. With a fault, only how each is certain to start.
    pub printed: [String; 2],
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Shape {
    Items(usize),
    Grid { blocks: [u32; 3], threads: [u32; 3], shared_bytes: u32 },
}

#[derive(Serialize, Deserialize)]
pub struct Fault {
    pub item: u64,
    /// Without its folder.
    pub file: String,
    pub line: u32,
    /// The path, line and column, where native code prints them.
    pub location: Option<String>,
    pub message: String,
}

impl Shape {
    /// A kernel's items are its threads.
    pub fn items(self) -> usize {
        match self {
            Self::Items(count) => count,
            Self::Grid { blocks, threads, .. } => blocks.iter().chain(&threads).map(|&size| size as usize).product(),
        }
    }
}

impl Recording {
    pub fn save(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        for (index, build) in self.builds.iter().enumerate() {
            let mut file = GzEncoder::new(fs::File::create(folder.join(bundle_name(index)))?, Compression::default());
            file.write_all(&build.bundle.to_bytes())?;
            file.finish()?;
        }
        Ok(fs::write(folder.join(INDEX), serde_json::to_vec(self)?)?)
    }

    pub fn load(folder: &Path) -> Result<Self> {
        let read = |name: &str| fs::read(folder.join(name)).with_context(|| format!("cannot read {name}"));
        let mut recording: Self = serde_json::from_slice(&read(INDEX)?).context(INDEX)?;
        for (index, build) in recording.builds.iter_mut().enumerate() {
            let (name, mut bytes) = (bundle_name(index), Vec::new());
            GzDecoder::new(&read(&name)?[..]).read_to_end(&mut bytes).context(name.clone())?;
            build.bundle = Bundle::from_bytes(&bytes).context(name)?;
        }
        Ok(recording)
    }
}

fn bundle_name(index: usize) -> String {
    format!("{index}.klb.gz")
}

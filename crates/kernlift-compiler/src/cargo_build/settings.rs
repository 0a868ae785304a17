//! What the command line and `[package.metadata.kernlift]` ask for.

use std::env;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use indexmap::IndexSet;
use kernlift_bundle::Target;
use serde::{Deserialize, Serialize};

use crate::closures::Recipe;
use crate::{ByteSize, Error, Options, Result, TargetRequest, input};

/// The flags that are not cargo's, as they were typed. Each outranks the package's own setting.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Flags {
    /// Each `--gpu`.
    pub gpus: Vec<String>,
    /// `--math`.
    pub math: Option<String>,
    /// `--heap`.
    pub heap: Option<String>,
}

/// What the tools of one run of cargo share. A program is linked again when this changes.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    flags: Flags,
    pub rustdoc: PathBuf,
    pub compiler: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Metadata {
    targets: Option<Vec<String>>,
    math: Option<String>,
    heap: Option<Size>,
    stack: Option<Size>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number of bytes, or a size such as \"64M\"")]
enum Size {
    Bytes(u64),
    Text(String),
}

impl Settings {
    pub const VARIABLE: &str = "KERNLIFT_CARGO_SETTINGS";

    pub fn new(flags: Flags, rustdoc: PathBuf) -> Result<Self> {
        let file = super::this_program()?.metadata().ok();
        let stamp =
            file.and_then(|file| Some((file.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?, file.len())));
        Ok(Self { flags, rustdoc, compiler: format!("{} {:?}", env!("CARGO_PKG_VERSION"), stamp.unwrap_or_default()) })
    }

    pub fn from_environment() -> Option<Self> {
        serde_json::from_str(&env::var(Self::VARIABLE).ok()?).ok()
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// For the package that cargo is building. Also gives the size of a GPU thread's stack.
    pub fn recipe(&self, is_optimised: bool) -> Result<(Recipe, Option<u64>)> {
        let manifest = manifest().unwrap_or_default();
        let wrong =
            |problem| Error::Input(format!("in `[package.metadata.kernlift]` of {}: {problem}", manifest.display()));
        self.combined(Metadata::read(&manifest).map_err(wrong)?, is_optimised).map_err(wrong)
    }

    fn combined(&self, metadata: Metadata, is_optimised: bool) -> std::result::Result<(Recipe, Option<u64>), String> {
        let parse =
            |names: &[String]| names.iter().map(|name| name.parse()).collect::<std::result::Result<Vec<_>, _>>();
        let mut requests = metadata.targets.as_deref().map_or(Ok(TargetRequest::USUAL.to_vec()), parse)?;
        if !self.flags.gpus.is_empty() {
            requests.retain(|request| matches!(request.single(), Target::Cpu(_)));
            requests.extend(parse(&self.flags.gpus)?);
        }
        // A debug build stays on this machine, and must be quick.
        let expand = |request: TargetRequest| if is_optimised { request.bundled() } else { vec![request.single()] };
        let targets = Vec::from_iter(requests.into_iter().flat_map(expand).collect::<IndexSet<_>>());
        if targets.is_empty() {
            return Err("`targets` is empty".into());
        }
        let mut options = Options::default();
        if let Some(math) = self.flags.math.as_ref().or(metadata.math.as_ref()) {
            options.math = math.parse()?;
        }
        options.heap = self.flags.heap.clone().map(Size::Text).or(metadata.heap).map(Size::parse).transpose()?;
        let stack = metadata.stack.map(Size::parse).transpose()?.map(|size| size.0);
        Ok((Recipe { targets, options, lines_may_move: !is_optimised }, stack))
    }
}

impl Flags {
    /// The error is a usage message.
    pub fn check(&self) -> std::result::Result<(), String> {
        self.gpus.iter().try_for_each(|name| TargetRequest::from_str(name).map(drop))?;
        self.math.as_deref().map(crate::MathModes::from_str).transpose()?;
        self.heap.as_deref().map(ByteSize::from_str).transpose().map(drop)
    }
}

/// Of the package that cargo is building.
pub fn manifest() -> Option<PathBuf> {
    env::var_os("CARGO_MANIFEST_PATH").map(PathBuf::from)
}

impl Metadata {
    fn read(manifest: &Path) -> std::result::Result<Self, String> {
        let text = input::read_file(manifest).map_err(|error| error.to_string())?;
        let manifest: toml::Value = toml::from_slice(&text).map_err(|error| error.message().to_owned())?;
        let table = ["package", "metadata", "kernlift"].into_iter().try_fold(&manifest, |table, key| table.get(key));
        table
            .cloned()
            .map_or(Ok(Self::default()), toml::Value::try_into)
            .map_err(|error| error.to_string().trim().replace('\n', " "))
    }
}

impl Size {
    fn parse(self) -> std::result::Result<ByteSize, String> {
        match self {
            Self::Bytes(bytes) => Ok(ByteSize(bytes)),
            Self::Text(text) => text.parse(),
        }
    }
}

//! Sorts what the user named into OpenCL sources, and CUDA or HIP units with their flags.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Deserialize;
use walkdir::WalkDir;

use crate::cuda::Unit;
use crate::flags::{self, Flags, GPU_EXTENSIONS, HOST_EXTENSIONS};
use crate::source::{Source, Sources, current_folder, has_extension};
use crate::{Error, Request, Result};

const DATABASE: &str = "compile_commands.json";
pub const OPENCL_EXTENSIONS: &[&str] = &["cl", "ocl", "clh"];
const HEADER_EXTENSIONS: &[&str] = &["h", "hh", "hpp", "hxx", "cuh", "inc", "inl"];
const OPENCL_WORDS: &[&str] = &["__kernel", "__global", "__local", "__constant", "__private", "get_global_id"];

#[derive(Default)]
pub struct Inputs {
    pub opencl: Vec<Rc<Source>>,
    pub units: Vec<Unit>,
    /// What the project gives to a compiler that knows no GPU.
    pub host_units: Vec<Unit>,
}

/// One of `compile_commands.json`.
#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    #[serde(default)]
    arguments: Vec<String>,
    #[serde(default)]
    command: String,
}

struct Sorter<'a> {
    request: &'a Request,
    sources: &'a Sources,
    folder: PathBuf,
    databases: HashMap<PathBuf, Vec<Unit>>,
    inputs: Inputs,
}

impl Inputs {
    pub fn of(request: &Request, sources: &Sources) -> Result<Self> {
        let folder = current_folder()?;
        let mut sorter = Sorter { request, sources, folder, databases: HashMap::new(), inputs: Self::default() };
        let (headers, others): (Vec<_>, Vec<_>) =
            request.files.iter().partition(|path| has_extension(path, HEADER_EXTENSIONS) && !path.is_dir());
        others.into_iter().try_for_each(|path| sorter.add(path))?;
        headers.into_iter().try_for_each(|path| sorter.add_header(path))?;
        let Sorter { mut inputs, databases, .. } = sorter;
        if inputs.opencl.is_empty() && (request.drop_inline || request.macro_header.is_some()) {
            return Err(Error::Usage("--drop-inline and --macro-header are for OpenCL C, and no FILE is".into()));
        }
        inputs.units.retain(|unit| !sources.is_excluded(&unit.path));
        inputs.host_units.extend(databases.into_values().flatten().filter(|unit| !unit.is_for_gpu()));
        Ok(inputs)
    }
}

impl Sorter<'_> {
    fn add(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            self.add_folder(path)
        } else if has_extension(path, OPENCL_EXTENSIONS) {
            self.inputs.opencl.push(self.sources.get(path)?);
            Ok(())
        } else if has_extension(path, &["json"]) {
            let units: Vec<_> = self.database(path)?.iter().filter(|unit| unit.is_for_gpu()).cloned().collect();
            if units.is_empty() {
                return Err(Error::Input(format!("{} compiles no CUDA or HIP", path.display())));
            }
            self.inputs.units.extend(units);
            Ok(())
        } else if has_extension(path, &[GPU_EXTENSIONS, HOST_EXTENSIONS].concat()) {
            self.add_unit(path)
        } else {
            self.sources.get(path)?;
            let known = ".cu, .hip, .cpp or .cl file, a header, a folder or a compile_commands.json";
            Err(Error::Input(format!("{} is not a {known}", path.display())))
        }
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().as_encoded_bytes();
            let is_generated = entry.depth() > 0 && (name.starts_with(b".") || name == b"CMakeFiles");
            !is_generated && entry.path().canonicalize().is_ok_and(|real| !self.sources.is_excluded(&real))
        };
        let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted);
        let paths = entries.map(|entry| entry.map(walkdir::DirEntry::into_path)).collect::<walkdir::Result<Vec<_>>>();
        let paths = paths.map_err(|error| Error::unreadable(folder, error))?;
        let of_kind = |extensions| paths.iter().filter(move |path| has_extension(path, extensions) && path.is_file());
        let kernels: Vec<_> = of_kind(OPENCL_EXTENSIONS).chain(of_kind(GPU_EXTENSIONS)).collect();
        if kernels.is_empty() {
            return Err(Error::Input(format!("{} holds no .cu, .hip or .cl file", folder.display())));
        }
        kernels.into_iter().try_for_each(|path| self.add(path))?;
        // Among other code, a header is OpenCL C only if a kernel includes it.
        let others: Vec<_> = of_kind(HOST_EXTENSIONS).chain(of_kind(GPU_EXTENSIONS)).collect();
        for header in of_kind(&["h"]) {
            let is_beside = |path: &PathBuf| path.parent() == header.parent();
            if others.is_empty() || of_kind(OPENCL_EXTENSIONS).any(is_beside) && !others.iter().copied().any(is_beside)
            {
                self.inputs.opencl.push(self.sources.get(header)?);
            }
        }
        for path in of_kind(HOST_EXTENSIONS) {
            let unit = self.unit(path)?;
            if unit.is_for_gpu() { &mut self.inputs.units } else { &mut self.inputs.host_units }.push(unit);
        }
        Ok(())
    }

    fn add_header(&mut self, path: &Path) -> Result<()> {
        let header = self.sources.get(path)?;
        let includes_it = |unit: &Unit| unit.sources(self.sources).contains(&header);
        if self.inputs.units.iter().any(includes_it) {
            return Ok(());
        }
        let is_opencl =
            !self.inputs.opencl.is_empty() || self.request.drop_inline || self.request.macro_header.is_some();
        if has_extension(path, &["h", "inc"]) && (is_opencl || OPENCL_WORDS.iter().any(|word| header.has_word(word))) {
            self.inputs.opencl.push(header);
            return Ok(());
        }
        self.add_unit(path)
    }

    fn add_unit(&mut self, path: &Path) -> Result<()> {
        self.sources.get(path)?;
        let unit = self.unit(path)?;
        if self.inputs.units.iter().all(|other| other.path != unit.path) {
            self.inputs.units.push(unit);
        }
        Ok(())
    }

    fn unit(&mut self, path: &Path) -> Result<Unit> {
        let flags = Flags::parse(&self.request.compiler_flags, &self.folder)?;
        let unit = Unit::new(&self.folder.join(path), None, flags);
        let above =
            unit.path.ancestors().flat_map(|folder| [folder.join(DATABASE), folder.join("build").join(DATABASE)]);
        let named = self.request.compile_commands.clone();
        let Some(database) = named.or_else(|| above.into_iter().find(|path| path.is_file())) else { return Ok(unit) };
        let entries = self.database(&database)?.iter().filter(|entry| entry.path == unit.path);
        Ok(entries.max_by_key(|entry| entry.is_for_gpu()).cloned().unwrap_or(unit))
    }

    fn database(&mut self, path: &Path) -> Result<&[Unit]> {
        let path = self.folder.join(if path.is_dir() { path.join(DATABASE) } else { path.to_owned() });
        if !self.databases.contains_key(&path) {
            let source = self.sources.get(&path)?;
            let entries: Vec<Entry> = serde_json::from_slice(&source.text[source.start()..])
                .map_err(|error| Error::unreadable(&path, error))?;
            let units = entries.into_iter().filter_map(|entry| self.unit_of(entry, &path).transpose());
            self.databases.insert(path.clone(), units.collect::<Result<_>>()?);
        }
        Ok(&self.databases[&path])
    }

    /// None for a source that the build has not generated yet.
    fn unit_of(&self, entry: Entry, database: &Path) -> Result<Option<Unit>> {
        let folder = database.with_file_name("").join(entry.directory);
        let path = folder.join(entry.file);
        if fs::metadata(&path).is_err() {
            return Ok(None);
        }
        let mut words = flags::words(entry.command.as_bytes());
        if !entry.arguments.is_empty() {
            words = entry.arguments.into_iter().map(OsString::from).collect();
        }
        // A launcher, such as ccache, may come before the compiler.
        let compiler = words.iter().take(2).map(PathBuf::from).rfind(|word| Unit::is_gpu_compiler(word));
        let mut flags = Flags::parse(words.get(1..).unwrap_or_default(), &folder)?;
        flags.append(Flags::parse(&self.request.compiler_flags, &self.folder)?);
        Ok(Some(Unit::new(&path, compiler, flags)))
    }
}

//! A temporary image of the file system: annotated copies of a unit's own files, and links to everything around them.
//! Every `#include`, however it is spelled and whichever pass sees it, then finds the copy.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use memchr::memmem;
use tempfile::TempDir;

use crate::edits::Edits;
use crate::flags::Flags;
use crate::source::{Source, Sources, shown};

pub struct Mirror {
    root: TempDir,
    /// The real folders whose images are folders too, and not links.
    opened: HashSet<PathBuf>,
}

impl Mirror {
    /// `files` are named as the compiler names them.
    pub fn of(files: &[PathBuf], flags: &Flags, sources: &Sources, edits: &Edits) -> io::Result<Self> {
        let mut mirror =
            Self { root: tempfile::Builder::new().prefix("kernlift-annotated-").tempdir()?, opened: HashSet::new() };
        let named =
            files.iter().chain(flags.inputs.iter().map(|(_, path)| path)).flat_map(|file| file.ancestors().skip(1));
        for folder in named.chain(flags.include_folders().iter().flat_map(|folder| folder.ancestors())) {
            folder.canonicalize().into_iter().filter(|real| real.is_dir()).try_for_each(|real| mirror.open(&real))?;
        }
        let mut copied = HashSet::new();
        for name in files {
            let source = sources.get(name).map_err(io::Error::other)?;
            if copied.insert(source.path.clone()) {
                let as_given =
                    flags.inputs.iter().find(|(_, path)| path.canonicalize().is_ok_and(|real| real == source.path));
                let name = as_given.map_or(shown(name), |(index, _)| Path::new(&flags.arguments[*index]));
                mirror.copy(name, &Source::new(source.path.clone(), edits.applied_to(&source)))?;
            }
        }
        Ok(mirror)
    }

    fn image(&self, path: &Path) -> PathBuf {
        self.root.path().join(path.strip_prefix("/").unwrap_or(path))
    }

    fn open(&mut self, folder: &Path) -> io::Result<()> {
        if !self.opened.insert(folder.to_owned()) {
            return Ok(());
        }
        if let Some(parent) = folder.parent() {
            self.open(parent)?;
            let _ = fs::remove_file(self.image(folder));
            fs::create_dir(self.image(folder))?;
        }
        // A folder on the way, such as another user's home, may not be open to listing.
        for path in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            let target = if path.is_symlink() { path.canonicalize().map(|real| self.image(&real)).ok() } else { None };
            symlink(target.as_ref().unwrap_or(&path), self.image(&path))?;
        }
        Ok(())
    }

    /// Messages, `__FILE__` and line tables still give `name`.
    fn copy(&mut self, name: &Path, source: &std::rc::Rc<Source>) -> io::Result<()> {
        let mut edits = Edits::default();
        let escaped = name
            .as_os_str()
            .as_bytes()
            .iter()
            .flat_map(|&byte| b"\\\"".contains(&byte).then_some(b'\\').into_iter().chain([byte]));
        edits.replace(source, 0..source.start(), [b"#line 1 \"", &escaped.collect::<Vec<_>>()[..], b"\"\n"].concat());
        let is_own = |path: &Path| {
            path.parent().and_then(|it| it.canonicalize().ok()).is_some_and(|it| self.opened.contains(&it))
        };
        for include in source.includes().filter(|include| include.name.is_absolute() && is_own(include.name)) {
            edits.insert(&source.place(include.offset), self.root.path().as_os_str().as_bytes());
        }
        self.open(source.path.parent().unwrap_or(&source.path))?;
        // The link goes first, so that nothing can be written through it.
        let _ = fs::remove_file(self.image(&source.path));
        File::create_new(self.image(&source.path))?.write_all(&edits.applied_to(source))
    }

    /// The command line, with the images of its sources, and those of its include folders before the real ones.
    pub fn arguments(&self, flags: &Flags) -> Vec<OsString> {
        let is_own = |folder: &&PathBuf| !flags.system_folders.contains(folder) && *folder != Path::new("/usr/include");
        let mut arguments: Vec<OsString> = Vec::new();
        for folder in flags.host_folders.iter().filter(is_own) {
            let quoted =
                shlex::bytes::try_quote(self.image(folder).as_os_str().as_bytes()).unwrap_or_default().into_owned();
            arguments.extend(["-Xcompiler".into(), OsStr::from_bytes(&[b"-I", &quoted[..]].concat()).into()]);
        }
        for (flag, folders) in [("-iquote", &flags.quote_folders), ("-I", &flags.folders)] {
            arguments.extend(folders.iter().filter(is_own).flat_map(|folder| [flag.into(), self.image(folder).into()]));
        }
        let added = arguments.len();
        arguments.extend(flags.arguments.iter().cloned());
        for (index, path) in &flags.inputs {
            arguments[added + index] = self.image(path).into();
        }
        for (index, path) in flags.pre_includes.iter().filter(|(_, path)| path.is_absolute()) {
            let argument = flags.arguments[*index].as_bytes();
            let flag = memchr::memchr(b'=', argument).filter(|_| argument.starts_with(b"-")).map_or(0, |sign| sign + 1);
            arguments[added + index] =
                OsStr::from_bytes(&[&argument[..flag], self.image(path).as_os_str().as_bytes()].concat()).into();
        }
        arguments
    }

    /// A build system must watch the real files.
    pub fn restore_dependencies(&self, flags: &Flags) -> io::Result<()> {
        let beside =
            flags.inputs.iter().filter_map(|(_, path)| path.file_name()).map(Path::new).chain(flags.output.as_deref());
        let root = self.root.path().as_os_str().as_bytes();
        for list in beside
            .map(|path| path.with_extension("d"))
            .chain(flags.dependency_file.clone())
            .filter(|list| list.is_file())
        {
            let source = Source::new(list.clone(), fs::read(&list)?);
            let mut edits = Edits::default();
            memmem::find_iter(&source.text, root).for_each(|at| edits.replace(&source, at..at + root.len(), ""));
            if !edits.is_empty() {
                fs::write(list, edits.applied_to(&source))?;
            }
        }
        Ok(())
    }
}

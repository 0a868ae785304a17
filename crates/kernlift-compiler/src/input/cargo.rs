//! Crates, built by cargo with their dependencies, build scripts and macros.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_metadata::{Message, Metadata, MetadataCommand, Package, Target};

use super::rust::Mir;
use super::{Extent, Llvm, archive, ir, rust};
use crate::link::{HOST_TRIPLE, Role, Unit};
use crate::{Error, Result, Sources};

/// Every rlib holds plain bitcode, and no machine code is made or linked.
const FLAGS: [&str; 3] = ["-Clinker-plugin-lto", "-Cembed-bitcode=yes", "-Clinker=true"];

/// The codegen options that change what a program means. The others describe the host, as `target-cpu` does.
const KEPT_OPTIONS: [&str; 2] = ["overflow-checks", "debug-assertions"];

/// Makes blake3's build script choose its Rust code over its assembly files, which it would run with no test.
const PURE_RUST: &str = "CARGO_FEATURE_PURE";

struct Build<'a> {
    llvm: &'a Llvm,
    /// As the user wrote it.
    input: &'a Path,
    manifest: PathBuf,
    target_folder: PathBuf,
    flags: Vec<String>,
    units: Vec<Unit>,
    /// Each after those that it depends on.
    dependencies: Vec<PathBuf>,
}

/// Adds the rlibs of the packages at `path` to `rlibs`.
pub fn build(
    llvm: &Llvm,
    path: &Path,
    sources: &Sources,
    extent: Extent,
    mir: Mir,
    rlibs: &mut Vec<PathBuf>,
) -> Result<Vec<Unit>> {
    let manifest = if path.is_dir() { path.join("Cargo.toml") } else { path.to_owned() };
    let manifest = manifest.canonicalize().map_err(|error| super::unreadable(&manifest, error))?;
    let folder = manifest.parent().expect("a file is in a folder");
    let mut command = MetadataCommand::new();
    command.cargo_path(rust::program("cargo")?).manifest_path(&manifest).current_dir(folder).no_deps();
    let metadata =
        command.env("RUSTC", rust::program("rustc")?).exec().map_err(|error| super::unreadable(path, error))?;
    let target_folder = metadata.target_directory.join("kernlift").into_std_path_buf();
    let _lock = lock(&target_folder).map_err(|error| unwritable(&target_folder, error))?;

    let flags = flags(folder, mir).map_err(|error| super::unreadable(path, error))?;
    let packages = packages_at(&metadata, &manifest);
    let mut build =
        Build { llvm, input: path, manifest, target_folder, flags, units: Vec::new(), dependencies: Vec::new() };
    for package in &packages {
        // A feature that no package has goes to all, so that cargo reports it.
        let has = |package: &Package, feature: &str| package.features.contains_key(feature);
        let applies = |feature: &&String| has(package, feature) || !packages.iter().any(|other| has(other, feature));
        let features: Vec<_> = sources.features.iter().filter(applies).cloned().collect();
        let library = package.targets.iter().find(|target| is_library(target));
        if let Some(library) = library {
            rlibs.push(build.library(package, library, &features)?);
        }
        if library.is_none() || extent == Extent::Everything {
            let is_enabled =
                |target: &Target| target.required_features.iter().all(|name| is_on(package, name, &features));
            for program in package.targets.iter().filter(|target| target.is_bin() && is_enabled(target)) {
                build.program(package, program, &features)?;
            }
        }
    }
    for rlib in build.dependencies.iter().rev().filter(|rlib| !rlibs.contains(rlib)) {
        build.units.extend(archive::read_listed(rlib, Role::Dependency)?);
    }
    Ok(build.units)
}

impl Build<'_> {
    fn library(&mut self, package: &Package, target: &Target, features: &[String]) -> Result<PathBuf> {
        let mut cargo = self.cargo(package, features)?;
        cargo.arg("--lib");
        if !(target.is_lib() || target.is_rlib()) {
            cargo.arg("--crate-type=rlib");
        }
        let built = self.run(cargo.args(["--", rust::ALL_FUNCTIONS]), package)?;
        let rlib = built.ok_or_else(|| Error::Internal(format!("cargo built no rlib for `{}`", package.name)))?;
        let units = archive::read_own(self.llvm.session()?, &rlib)?;
        self.units.extend(units.into_iter().map(|unit| Unit { origin: format!("crate `{}`", target.name), ..unit }));
        Ok(rlib)
    }

    /// Since nothing is linked, cargo finds the program missing and compiles it every time.
    fn program(&mut self, package: &Package, target: &Target, features: &[String]) -> Result<()> {
        // rustc would split a path of our choice at its commas, so the bitcode is sought where it goes by default.
        let folder = self.target_folder.join(HOST_TRIPLE).join("release/deps");
        let emitted = || super::files_in(&folder).into_iter().filter(|file| file.extension() == Some("bc".as_ref()));
        for stale in emitted() {
            fs::remove_file(&stale).map_err(|error| unwritable(&stale, error))?;
        }
        let mut cargo = self.cargo(package, features)?;
        self.run(
            cargo.args([&format!("--bin={}", target.name), "--", rust::ALL_FUNCTIONS, "--emit=llvm-bc"]),
            package,
        )?;
        let bitcode =
            emitted().next().ok_or_else(|| Error::Internal(format!("cargo did not compile `{}`", target.name)))?;
        let origin = format!("program `{}`", target.name);
        self.units.push(ir::read(self.llvm.session()?, origin, &super::read_file(&bitcode)?, Role::Member)?);
        Ok(())
    }

    fn cargo(&self, package: &Package, features: &[String]) -> Result<Command> {
        let mut cargo = Command::new(rust::program("cargo")?);
        // With `--target`, the flags spare build scripts and macros.
        cargo.args(["rustc", "--release", "--target", HOST_TRIPLE, "--message-format=json-render-diagnostics"]);
        cargo.args(["--config", "profile.release.lto=false"]);
        cargo.arg("--manifest-path").arg(&package.manifest_path).arg("--target-dir").arg(&self.target_folder);
        cargo.args(features.iter().map(|feature| format!("--features={feature}")));
        cargo.current_dir(self.manifest.parent().expect("a file is in a folder"));
        cargo.env("RUSTC", rust::program("rustc")?).env("RUSTC_WORKSPACE_WRAPPER", "").env("CARGO_INCREMENTAL", "0");
        cargo.env("CARGO_ENCODED_RUSTFLAGS", self.flags.join("\x1f")).env("CARGO_BUILD_BUILD_DIR", &self.target_folder);
        cargo.env(PURE_RUST, "1");
        if io::stderr().is_terminal() {
            cargo.stderr(Stdio::inherit());
        }
        Ok(cargo)
    }

    /// Records the rlibs that the build used, and returns that of `package`. It need not be the last to be finished.
    fn run(&mut self, cargo: &mut Command, package: &Package) -> Result<Option<PathBuf>> {
        let output = super::run_unannounced(cargo, self.input)?;
        let mut own = None;
        for message in Message::parse_stream(output.as_slice()).map_while(io::Result::ok) {
            let Message::CompilerArtifact(artifact) = message else { continue };
            for file in artifact.filenames.into_iter().map(PathBuf::from).filter(|file| super::is_rlib(file)) {
                let is_for_target = file.ancestors().any(|folder| folder.ends_with(format!("{HOST_TRIPLE}/release")));
                if is_for_target && !self.dependencies.contains(&file) {
                    self.dependencies.push(file.clone());
                }
                if is_for_target && artifact.package_id == package.id {
                    own = Some(file);
                }
            }
        }
        Ok(own)
    }
}

/// The manifest's own package, or else the default members of its workspace.
fn packages_at<'a>(metadata: &'a Metadata, manifest: &Path) -> Vec<&'a Package> {
    let own = metadata.packages.iter().find(|package| package.manifest_path == manifest);
    own.map_or_else(|| metadata.workspace_default_packages(), |package| vec![package])
}

fn is_library(target: &Target) -> bool {
    target.is_lib() || target.is_rlib() || target.is_cdylib() || target.is_dylib() || target.is_staticlib()
}

/// Whether `default` or one of `requested` turns on `feature`.
fn is_on(package: &Package, feature: &str, requested: &[String]) -> bool {
    let mut enabled: Vec<&str> = requested.iter().map(String::as_str).chain(["default"]).collect();
    let mut next = 0;
    while let Some(&name) = enabled.get(next) {
        let implied = package.features.get(name).into_iter().flatten().map(String::as_str);
        enabled.extend(implied.filter(|implied| !enabled.contains(implied)).collect::<Vec<_>>());
        next += 1;
    }
    enabled.contains(&feature)
}

/// The user's flags, from the environment or cargo's configuration, and then ours.
fn flags(folder: &Path, mir: Mir) -> std::result::Result<Vec<String>, cargo_config2::Error> {
    let mut options = cargo_config2::ResolveOptions::default().host_triple(HOST_TRIPLE);
    if let (Ok(rustc), Ok(cargo)) = (rust::program("rustc"), rust::program("cargo")) {
        options = options.rustc(cargo_config2::PathAndArgs::new(rustc)).cargo(cargo);
    }
    let configured = cargo_config2::Config::load_with_options(folder, options)?.rustflags(HOST_TRIPLE)?;
    let mut given = configured.unwrap_or_default().flags.into_iter();
    let mut flags = Vec::from_iter(mir.defaults().map(str::to_owned));
    while let Some(flag) = given.next() {
        let option = match flag.as_str() {
            "-C" | "--codegen" => given.next(),
            "-O" | "-g" => continue,
            _ => flag.strip_prefix("-C").or(flag.strip_prefix("--codegen=")).map(str::to_owned),
        };
        match option {
            Some(option) if KEPT_OPTIONS.iter().any(|kept| option.starts_with(kept)) => {
                flags.push(format!("-C{option}"))
            }
            Some(_) => {}
            None => flags.push(flag),
        }
    }
    let ours = mir.flags().into_iter().chain(FLAGS);
    Ok(flags.into_iter().chain(ours.map(str::to_owned)).collect())
}

/// cargo's own lock ends before its output has been read.
fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join("lock"))?;
    file.lock().map(|()| file)
}

fn unwritable(path: &Path, error: impl Display) -> Error {
    Error::Input(format!("cannot write {}: {error}", path.display()))
}

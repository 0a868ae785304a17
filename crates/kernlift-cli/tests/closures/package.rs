//! A package in a temporary folder, and `cargo kernlift` in it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

/// A user's own settings, which must survive. The simulator is too slow without the profile.
const CONFIG: &str = r#"
build.rustflags = ["--cfg=configured", "--check-cfg=cfg(configured)"]
net.offline = true
profile.dev.package.kernlift-ptx-sim.opt-level = 1
"#;

pub struct Package {
    folder: TempDir,
    name: String,
}

pub struct Outcome {
    pub is_success: bool,
    pub stdout: String,
    pub stderr: String,
}

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cible partagée")
}

fn files_in(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().map(|file| file.unwrap().path())
}

fn manifest(name: &str, more: &str) -> String {
    let runtime = checkout().join("crates/kernlift");
    format!("[package]\nname = {name:?}\nedition = \"2024\"\n[dependencies]\nkernlift.path = {runtime:?}\n{more}\n")
}

/// `cargo kernlift ARGS` in `folder`, with none of the settings of the build that runs this test.
pub fn cargo_kernlift(folder: &Path, args: &[&str]) -> Command {
    let tools = Path::new(env!("CARGO_BIN_EXE_cargo-kernlift")).parent().unwrap().to_owned();
    let path = env::join_paths([tools].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder).arg("kernlift").args(args).env("PATH", path).env("CARGO_TARGET_DIR", target_folder());
    for variable in ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "CARGO_BUILD_BUILD_DIR", "CARGO_INCREMENTAL"] {
        cargo.env_remove(variable);
    }
    cargo.env("CARGO_TERM_COLOR", "never").env("KERNLIFT_DEVICE", "ptx-sim");
    cargo
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { is_success: output.status.success(), stdout, stderr }
    }

    #[track_caller]
    pub fn success(self) -> String {
        assert!(self.is_success, "{}\n{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn failure(self) -> String {
        assert!(!self.is_success, "{}\n{}", self.stdout, self.stderr);
        self.stderr
    }
}

impl Package {
    /// Each test has its own `name`. `more` follows the dependency on kernlift in the manifest.
    pub fn new(name: &str, more: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("mon projet é ").tempdir().unwrap();
        let package = Self { folder, name: name.into() };
        package.copy("Cargo.lock", "Cargo.lock");
        package.write(".cargo/config.toml", CONFIG);
        package.set_manifest(more);
        package
    }

    /// With the libraries of `tests/closures` in its workspace.
    pub fn with_libraries(name: &str, more: &str) -> Self {
        let [weights, launching] = ["weights", "launching"].map(|library| format!("{name}-{library}"));
        let on_weights = format!("weights = {{ path = \"../weights\", package = {weights:?} }}");
        let on_both = format!(
            "{}\nlaunching = {{ path = \"launching\", package = {launching:?} }}",
            on_weights.replace("../", "")
        );
        let package = Self::new(name, &format!("{on_both}\n{more}"));
        let library = "[lib]\npath = \"lib.rs\"";
        package.write("weights/Cargo.toml", &format!("[package]\nname = {weights:?}\nedition = \"2021\"\n{library}"));
        let targets = format!(
            "{library}\nname = \"launching\"\n[[bench]]\nname = \"bench\"\npath = \"bench.rs\"\nharness = false"
        );
        package.write("launching/Cargo.toml", &manifest(&launching, &format!("{on_weights}\n{targets}")));
        for file in ["weights/lib.rs", "launching/lib.rs", "launching/bench.rs"] {
            package.copy(&format!("tests/closures/{file}"), file);
        }
        package
    }

    pub fn set_manifest(&self, more: &str) {
        self.write("Cargo.toml", &manifest(&self.name, &format!("{more}\n[workspace]")));
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(old), "{file} lacks {old}");
        self.write(file, &text.replace(old, new));
    }

    /// From the checkout.
    pub fn copy(&self, from: &str, to: &str) {
        self.write(to, "");
        fs::write(self.path(to), fs::read(checkout().join(from)).unwrap()).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        cargo_kernlift(self.folder.path(), args)
    }

    /// On `ptx-sim`, where closures run only if they were compiled.
    pub fn cargo(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    pub fn cargo_on(&self, device: &str, args: &[&str]) -> Outcome {
        Outcome::of(self.command(args).env("KERNLIFT_DEVICE", device))
    }

    /// The folders that are kept for the debug builds of its own crates.
    pub fn kept_folders(&self) -> Vec<PathBuf> {
        let is_own =
            |folder: &PathBuf| folder.file_name().unwrap().to_string_lossy().starts_with(&format!("{}-", self.name));
        files_in(target_folder().join("cargo-kernlift/1/debug/deps")).filter(|it| is_own(it) && it.is_dir()).collect()
    }

    pub fn kept_files(&self) -> impl Iterator<Item = PathBuf> {
        self.kept_folders().into_iter().flat_map(files_in)
    }

    /// The bundles that are kept for its debug programs.
    pub fn bundles(&self) -> Vec<PathBuf> {
        let mut bundles: Vec<_> = self.kept_files().filter(|file| file.extension() == Some("klb".as_ref())).collect();
        bundles.sort_by_key(|file| file.metadata().unwrap().modified().unwrap());
        bundles
    }
}

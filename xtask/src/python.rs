//! `cargo xtask python`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{must, root, target_folder};

#[derive(clap::Args)]
pub struct Trial {
    /// Cargo's profile for the wheel
    #[arg(long, default_value = "release")]
    profile: String,
}

impl Trial {
    pub fn run(&self) {
        kernlift_test_tools::clang();
        let folder = target_folder().join("python");
        if folder.exists() {
            fs::remove_dir_all(&folder).expect("the old folder is ours");
        }
        let (builder, wheels) = (environment(&folder.join("builder")), folder.join("wheels"));
        must(Command::new(builder.join("pip")).args(["install", "--quiet", "maturin>=1.9,<2"]));
        let mut build = Command::new(builder.join("maturin"));
        build.args(["build", "--locked", "--profile", &self.profile, "--out"]).arg(&wheels);
        must(build.current_dir(root().join("crates/kernlift-python")));

        let user = environment(&folder.join("user"));
        let wheels = fs::read_dir(wheels).into_iter().flatten().flatten().map(|wheel| wheel.path());
        must(Command::new(user.join("pip")).args(["install", "--quiet", "neuron==9.0.1", "matplotlib"]).args(wheels));
        must(Command::new(user.join("python")).arg(root().join("examples/action_potential.py")).current_dir(folder));
    }
}

/// Returns its folder of programs.
fn environment(folder: &Path) -> PathBuf {
    must(Command::new("python3").args(["-m", "venv"]).arg(folder));
    folder.join("bin")
}

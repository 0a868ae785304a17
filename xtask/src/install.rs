//! `cargo xtask install`.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use kernlift_test_tools::run;

use crate::{cargo, must, root, target_folder};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// `kernlift-cli` and all of ours that it needs.
const PACKAGES: [&str; 9] = [
    "kernlift",
    "kernlift-annotate",
    "kernlift-bundle",
    "kernlift-cli",
    "kernlift-compiler",
    "kernlift-diff",
    "kernlift-llvm",
    "kernlift-ptx-sim",
    "kernlift-support",
];

pub fn run_trials() {
    let outside = tempfile::tempdir().expect("there is a temporary folder");
    let [packaged, cloned] = ["packaged", "cloned"].map(|name| outside.path().join(name));

    let patches = unpack(&packaged);
    let cli = packaged.join(format!("kernlift-cli-{VERSION}"));
    try_out(&packaged, &["--path", &cli.to_string_lossy()], &format!("{VERSION:?}"), &patches);

    let url = format!("file://{}", root().display());
    try_out(&cloned, &["--locked", "--git", &url, "kernlift-cli"], &format!("{{ git = {url:?} }}"), "");
}

/// Returns the configuration with which cargo takes these packages in place of the registry's.
fn unpack(folder: &Path) -> String {
    must(cargo(&["package", "--no-verify", "--allow-dirty"]).args(PACKAGES.map(|name| format!("--package={name}"))));
    fs::create_dir(folder).expect("the temporary folder is writable");
    let mut patches = String::from("[patch.crates-io]\n");
    for name in PACKAGES {
        let archive = target_folder().join(format!("package/{name}-{VERSION}.crate"));
        must(Command::new("tar").arg("xf").arg(archive).current_dir(folder));
        patches += &format!("{name} = {{ path = {:?} }}\n", folder.join(format!("{name}-{VERSION}")));
    }
    patches
}

/// Installs from `source`, then runs the README's two programs in a new package that has this `dependency`.
fn try_out(folder: &Path, source: &[&str], dependency: &str, configuration: &str) {
    let readme = fs::read_to_string(root().join("README.md")).expect("there is a README");
    let blocks: Vec<_> = readme.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect();
    let [(_, closure), (_, closure_session), (_, entry), ..] = blocks[..] else { panic!("the README has changed") };
    let manifest = format!("[package]\nname = \"first\"\nedition = \"2024\"\n[dependencies]\nkernlift = {dependency}");
    let package = folder.join("first");
    for (name, text) in [
        ("Cargo.toml", &*manifest),
        (".cargo/config.toml", configuration),
        ("src/main.rs", closure),
        ("decay.rs", entry),
    ] {
        let file = package.join(name);
        fs::create_dir_all(file.with_file_name("")).and_then(|()| fs::write(file, text)).expect("it is writable");
    }

    let path = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
    let path = env::join_paths([folder.join("bin")].iter().chain(&path)).expect("no folder has a colon");
    let as_a_user = |line: &str| {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().expect("a line has a program"));
        command.args(words).current_dir(&package).env("PATH", &path).env_remove("CARGO_TARGET_DIR");
        command
    };
    must(as_a_user("cargo install --config .cargo/config.toml --root").arg(folder).args(source));

    must(&mut as_a_user("kernlift build decay.rs --map decay --target sm_90,gfx1100,opencl,cpu -o decay.klb"));
    let (line, shown) = closure_session.split_once('\n').expect("the README shows the output");
    let mut arrays = Vec::new();
    for device in ["cpu", "ptx-sim"] {
        must(as_a_user("kernlift run decay.klb -n 200 -- 0.5 out=y.npy:float32:200").env("KERNLIFT_DEVICE", device));
        arrays.push(fs::read(package.join("y.npy")).expect("it wrote the array"));
        assert_eq!(run(as_a_user(line.trim_start_matches("$ ")).env("KERNLIFT_DEVICE", device)), shown);
    }
    let last = f32::from_le_bytes(*arrays[0].last_chunk().expect("it has elements"));
    assert!(arrays[0] == arrays[1] && last.to_bits().abs_diff((-99.5f32).exp().to_bits()) <= 1, "it ends in {last}");
    println!("ok: cargo install {}", source.join(" "));
}

//! What builds keep on disk: several share it, and none trusts a damaged file.

use std::path::{Path, PathBuf};
use std::{fs, thread};

use crate::package::Package;

const LIBRARY: &str = "pub fn scale() -> fn(u32) -> u32 { |x| x * 21 }";

const PROGRAM: &str = r#"fn main() {
    let scale = NAME::scale();
    print!("{}", kernlift::Device::default().unwrap().map(&[2], |x| scale(x)).unwrap()[0]);
}"#;

/// With a library, and with nothing kept from an earlier run.
fn package(name: &str, programs: &[&str]) -> Package {
    let package = Package::new(name, "[package.metadata.kernlift]\ntargets = ['sm_75']");
    package.kept_folders().into_iter().for_each(|folder| fs::remove_dir_all(folder).unwrap());
    package.write("src/lib.rs", LIBRARY);
    programs.iter().for_each(|file| package.write(file, &PROGRAM.replace("NAME", name)));
    package
}

/// An extension, or else the whole name.
fn kind(file: &Path) -> &str {
    file.extension().or(file.file_name()).unwrap().to_str().unwrap()
}

fn cut(bytes: &mut Vec<u8>) {
    bytes.truncate(bytes.len() / 2);
}

/// It changes a digit, so that JSON stays well formed.
#[expect(clippy::ptr_arg, reason = "it has the type of `cut`")]
fn flip(bytes: &mut Vec<u8>) {
    *bytes.iter_mut().rfind(|byte| byte.is_ascii_digit()).unwrap() ^= 1;
}

/// Damages every file of these kinds, and edits the program so that it is linked again. Returns what the files now hold.
fn damage(package: &Package, kinds: &[&str], how: fn(&mut Vec<u8>), keeps_date: bool) -> Vec<(PathBuf, Vec<u8>)> {
    let files: Vec<_> = package.kept_files().filter(|file| kinds.contains(&kind(file))).collect();
    assert!(kinds.iter().all(|&wanted| files.iter().any(|file| kind(file) == wanted)), "{kinds:?} in {files:?}");
    package.edit("src/main.rs", "main", "main");
    let damage = |file: PathBuf| {
        let (mut bytes, date) = (fs::read(&file).unwrap(), file.metadata().unwrap().modified().unwrap());
        how(&mut bytes);
        fs::write(&file, &bytes).unwrap();
        if keeps_date {
            fs::File::open(&file).unwrap().set_modified(date).unwrap();
        }
        (file, bytes)
    };
    files.into_iter().map(damage).collect()
}

#[test]
fn each_kind_of_damaged_file_is_made_again() {
    let package = package("damaged", &["src/main.rs"]);
    let run = |damaged: Vec<(PathBuf, Vec<u8>)>| {
        assert_eq!(package.cargo(&["run"]).success(), "42");
        for (file, bytes) in damaged {
            assert!(fs::read(&file).ok() != Some(bytes), "{} is still damaged", file.display());
        }
    };
    run(Vec::new());
    assert!(!package.cargo(&["build"]).stderr.contains("Compiling"));

    // Without its index, no bundle is looked at.
    let rounds: [&[&str]; 2] = [&["symbols", "launches", "values", "code", "klb", "o", "record"], &["index", "bc"]];
    assert!(package.kept_files().all(|file| rounds.concat().contains(&kind(&file))));
    for (kinds, how) in rounds.into_iter().flat_map(|kinds| [cut, flip].map(|how| (kinds, how))) {
        run(damage(&package, kinds, how, false));
    }

    // Cargo then takes the library for fresh, and only the link can tell. Some summaries are read only for a new bundle.
    for kinds in [&["record"][..], &["bc", "code", "index"]] {
        let damaged = damage(&package, kinds, flip, true);
        let said = package.cargo(&["run"]).failure();
        assert!(said.contains("is damaged") && said.contains("build again"), "{said}");
        run(damaged);
    }
}

#[test]
fn builds_and_links_at_once_share_what_is_kept() {
    let package = package("raced", &["src/bin/raced_one.rs", "src/bin/raced_two.rs"]);
    thread::scope(|scope| {
        scope.spawn(|| package.cargo(&["build", "--jobs=2"]).success());
        scope.spawn(|| package.cargo(&["build", "--jobs=2"]).success());
    });
    for program in ["raced_one", "raced_two"] {
        assert_eq!(package.cargo(&["run", "--bin", program]).success(), "42");
    }
}

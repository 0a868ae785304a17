//! Runs the folders in `cuda/` and `opencl/`.

use std::path::PathBuf;
use std::{env, fs};

use walkdir::WalkDir;

use crate::{Folder, tests_folder};

pub struct Case {
    name: String,
    /// Each with its text before and after.
    pub files: Vec<(PathBuf, [String; 2])>,
    arguments: String,
    judges: Vec<String>,
}

pub fn names() -> Vec<String> {
    let in_folder = |kind: &'static str| {
        let cases = tests_folder().join(kind).read_dir().unwrap();
        cases.map(move |case| format!("{kind}/{}", case.unwrap().file_name().display()))
    };
    ["cuda", "opencl"].into_iter().flat_map(in_folder).collect()
}

impl Case {
    pub fn read(name: &str) -> Self {
        let root = tests_folder().join(name);
        let paths =
            WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
        let file =
            |path: PathBuf| (path.strip_prefix(&root).unwrap().into(), versions(&fs::read_to_string(&path).unwrap()));
        let command = fs::read_to_string(root.join("command")).unwrap();
        let mut lines = command.lines().map(String::from);
        Self {
            name: name.into(),
            files: paths.map(file).collect(),
            arguments: lines.next().unwrap(),
            judges: lines.collect(),
        }
    }

    /// A file that is empty before does not exist.
    fn laid_out(&self) -> Folder {
        if self.name.contains("hip") {
            kernlift_test_tools::hipcc();
        }
        let folder = Folder::new();
        self.files.iter().filter(|(_, [old, _])| !old.is_empty()).for_each(|(path, [old, _])| folder.write(path, old));
        folder
    }

    /// Checks the files, and returns whether it succeeded and its messages.
    fn annotate(&self, folder: &Folder, variables: &str) -> (bool, String) {
        let (succeeded, messages) = folder.outcome(&format!("{variables} annotate {}", self.arguments));
        for (path, [_, expected]) in &self.files {
            let actual = folder.read(path);
            assert!(
                actual == *expected,
                "{}: {path:?} differs\n{}{messages}",
                self.name,
                diffy::create_patch(expected, &actual)
            );
        }
        (succeeded, messages)
    }
}

fn versions(text: &str) -> [String; 2] {
    let mut pieces = text.split('«');
    let mut versions = [pieces.next().unwrap(); 2].map(String::from);
    for (change, rest) in pieces.map(|piece| piece.split_once('»').unwrap()) {
        let (old, new) =
            change.split_once('→').unwrap_or(("", if change == "HD" { "__host__ __device__ " } else { change }));
        versions[0] += &format!("{old}{rest}");
        versions[1] += &format!("{new}{rest}");
    }
    versions
}

pub fn check(name: &str) {
    let case = Case::read(name);
    let folder = case.laid_out();
    let (succeeded, messages) = case.annotate(&folder, "");
    let expected = tests_folder().join(name).join("messages");
    if env::var_os("KERNLIFT_BLESS").is_some() && !messages.is_empty() {
        fs::write(&expected, &messages).unwrap();
    }
    let expected = fs::read_to_string(expected).unwrap_or_default();
    assert!(messages == expected, "the messages differ\n{}", diffy::create_patch(&expected, &messages));
    assert_eq!(succeeded, !expected.starts_with("error"));
    case.judges.iter().for_each(|line| drop(folder.succeeds(line)));
    // Each parse by libclang takes a second.
    if name.starts_with("opencl/") || name == "cuda/language" || name == "cuda/nim" {
        assert!(case.annotate(&folder, "").0, "a second run fails");
    }
}

pub fn old_libclang() {
    let case = Case::read("cuda/language");
    let variables = format!("LIBCLANG_PATH={}", kernlift_test_tools::old_libclang().display());
    assert_eq!(case.annotate(&case.laid_out(), &variables), (true, String::new()));
}

/// With a byte order mark, CRLF, and no final line ending.
pub fn saved_on_windows() {
    for mut case in ["cuda/macros", "opencl/forms"].map(Case::read) {
        for text in case.files.iter_mut().flat_map(|(_, versions)| versions) {
            *text = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        }
        assert!(case.annotate(&case.laid_out(), "").0);
    }
}

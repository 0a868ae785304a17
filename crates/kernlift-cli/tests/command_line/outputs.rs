//! How output files are written.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::{Folder, Outcome};

fn visit(path: &str) -> String {
    format!("run demo.klb --map visit -n 1 -- out={path}:uint32:1")
}

#[test]
fn a_path_may_hold_spaces_accents_and_colons() {
    let folder = Folder::new();
    let mut command = folder.command("run demo.klb --map visit -n 1 --");
    Outcome::of(command.arg("out=à 12:30=x.npy:uint32:1")).succeeds();
    assert_eq!(folder.array("à 12:30=x.npy"), "uint32 [1]");
}

#[test]
fn permissions_and_links_are_kept() {
    let folder = Folder::new();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    folder.kernlift(&visit("new.npy")).succeeds();
    assert_eq!(mode("new.npy"), mode("demo.klb"));

    folder.write("data/real.npy", "earlier");
    fs::set_permissions(folder.path("data/real.npy"), Permissions::from_mode(0o640)).unwrap();
    for (link, target) in [("data/link.npy", "real.npy"), ("dangling.npy", "data/later.npy")] {
        symlink(target, folder.path(link)).unwrap();
        folder.kernlift(&visit(link)).succeeds();
        assert!(folder.path(link).is_symlink());
        assert_eq!(folder.read(link), folder.read("new.npy"));
    }
    assert_eq!(mode("data/real.npy"), 0o640);
}

#[test]
fn standard_output_is_written_in_place() {
    let folder = Folder::new();
    folder.kernlift(&visit("y.npy")).succeeds();
    assert_eq!(folder.kernlift(&visit("/dev/stdout")).stdout, folder.read("y.npy"));
    folder.write("log", "earlier");
    let log = File::options().append(true).open(folder.path("log")).unwrap();
    Outcome::of(folder.command(&visit("/dev/stdout")).stdout(log)).succeeds();
    assert_eq!(folder.read("log"), [b"earlier".to_vec(), folder.read("y.npy")].concat());
}

#[test]
fn when_one_file_cannot_be_written_none_is() {
    let folder = Folder::new();
    let mut bundle = crate::fixture::BUNDLE.clone();
    let copy = &mut bundle.manifest.entries[2];
    copy.params[0].kind = copy.params[1].kind;
    folder.write("two.klb", bundle.to_bytes());
    folder.write("folder/y.npy", "earlier");
    for (second, cause) in [("absent/z.npy", "No such file"), ("folder", "is a directory")] {
        let line = format!("run two.klb --map copy -n 1 -- out=folder/y.npy:uint8:1 out={second}:uint8:1");
        folder.kernlift(&line).fails(1, &format!("cannot write {second}: {cause}"));
        assert_eq!(folder.read("folder/y.npy"), b"earlier");
        assert_eq!(fs::read_dir(folder.path("folder")).unwrap().count(), 1);
    }
}

//! Inputs past the stated limits, under a cap on memory.

use std::fs::File;
use std::process::Command;

use crate::{Folder, Outcome};

/// The cap is on what is written, so libraries and reserved stacks do not count.
fn within_a_gigabyte(folder: &Folder, line: &str) -> Outcome {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -d 1000000 && exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_kernlift")]);
    Outcome::of(shell.args(line.split(' ')).current_dir(folder.path("")))
}

#[test]
fn a_huge_file_is_refused_unread() {
    let folder = Folder::new();
    for name in ["huge.c", "huge.rs", "huge.ll", "huge.bc", "huge.a", "huge.klb", "huge.ptx"] {
        File::create(folder.path(name)).unwrap().set_len(1 << 36).unwrap();
        let outcome = within_a_gigabyte(&folder, &format!("run {name} --map k -n 1 --device cpu"));
        outcome.fails(1, &format!("cannot read {name}: it is over the limit of"));
    }
}

#[test]
fn only_what_an_arrays_shape_needs_is_read() {
    let folder = Folder::new();
    folder.numpy("np.save('x.npy', np.float32([1, 2]))");
    File::options().write(true).open(folder.path("x.npy")).unwrap().set_len(1 << 36).unwrap();
    within_a_gigabyte(&folder, "run demo.klb --map scale -n 2 --device ptx-sim -- in=x.npy 2 out=y.npy:float32:2")
        .succeeds();
    assert_eq!(folder.array("y.npy"), "float32 [2.0, 4.0]");
}

#[test]
fn ir_may_nest_up_to_the_limit() {
    let folder = Folder::new();
    let check = |depth: usize| {
        let (open, close) = ("[1 x ".repeat(depth), "]".repeat(depth));
        let entry = "define void @k(i64 %i, ptr %p) {\n %v = load i8, ptr @g\n store i8 %v, ptr %p\n ret void\n}";
        let ignored = "(".repeat(2000);
        folder.write(
            "k.ll",
            format!("; {ignored}\n@\"{ignored}\" = global i8 0\n@g = global {open}i8{close} zeroinitializer\n{entry}"),
        );
        within_a_gigabyte(&folder, "check k.ll --map k")
    };
    check(1000).succeeds();
    check(1_000_000).fails(1, "cannot read k.ll: its brackets nest over the limit of 1000");
}

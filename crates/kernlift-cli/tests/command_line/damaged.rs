//! Damaged inputs, and output that cannot be written.

use std::fs::File;
use std::process::{Command, Stdio};

use kernlift_test_tools::{clang, run};

use crate::Folder;

const SEEDS: u64 = 12;

fn with_built_code() -> Folder {
    let folder = Folder::new();
    folder.write("k.c", "void k(long i, float *x) { x[i] = 2 * x[i] + 1; }");
    run(Command::new(clang()).args("-g -O1 -c -emit-llvm k.c -o k.bc".split(' ')).current_dir(folder.path("")));
    folder.kernlift("build k.bc --map k --target sm_75 -o k.klb").succeeds();
    folder
}

#[test]
fn a_cut_or_changed_file_is_named_and_the_output_stays() {
    let folder = with_built_code();
    folder.numpy("np.save('k.npy', np.ones(8, np.float32))");
    let commands = [
        ("bc", "build bad.bc --map k -o kept.ptx"),
        ("klb", "run bad.klb --map k -n 8 --device ptx-sim -- inout=k.npy"),
        ("npy", "run k.klb --map k -n 8 --device ptx-sim -- in=bad.npy"),
    ];
    for (kind, command) in commands {
        let (whole, name) = (folder.read(&format!("k.{kind}")), format!("bad.{kind}"));
        for seed in 0..SEEDS {
            let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), whole.clone());
            let at = random.usize(..bytes.len() / 2);
            let is_cut = seed % 2 == 0;
            if is_cut {
                bytes.truncate(at)
            } else {
                bytes[at] ^= 0xff
            }
            folder.write(&name, bytes);
            folder.write("kept.ptx", "kept");
            let outcome = folder.kernlift(command);
            // Bitcode has no checksum, and a change may leave it valid. An empty file is a module with no entry.
            if outcome.status != Some(0) || is_cut || kind != "bc" {
                outcome.fails(1, if at == 0 { "" } else { &name });
                assert_eq!(folder.read("kept.ptx"), b"kept");
            }
        }
    }
}

#[test]
fn a_crash_while_bitcode_is_read_is_an_error_that_names_it() {
    let folder = Folder::new();
    run(Command::new("mkfifo").arg(folder.path("slow.bc")));
    let child = folder.command("check slow.bc --map k").stderr(Stdio::piped()).spawn().unwrap();
    // This returns once kernlift has the other end open.
    let _writer = File::options().write(true).open(folder.path("slow.bc")).unwrap();
    run(Command::new("sh").args(["-c", &format!("kill -SEGV {}", child.id())]));
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("slow.bc is damaged"));
}

#[test]
fn ptx_that_does_not_load_and_a_full_disk_are_named() {
    let folder = with_built_code();
    folder.kernlift("build k.bc --map k -o k.ptx").succeeds();
    folder.write("bad.ptx", String::from_utf8(folder.read("k.ptx")).unwrap().replace(".entry", ".entry ("));
    folder.kernlift("run bad.ptx --map k -n 1 --device ptx-sim -- out=x.npy:float32:1").fails(1, "bad.ptx: ");
    folder.kernlift("build k.bc --map k --target sm_75 -o /dev/full").fails(1, "cannot write /dev/full: No space left");
}

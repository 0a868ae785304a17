//! Outputs as other programs use them, with no kernlift runtime.

use std::process::Command;

use kernlift_test_tools::{clang, cuda_home, cuda_stand_in, run};

use crate::{Folder, Outcome};

const RUST: &str = r#"
pub fn scale(i: usize, input: &[f32], gain: f32, negate: bool, bias: i8, out: &mut [f32]) {
    let value = input[i] * gain + f32::from(bias);
    out[i] = if negate { -value } else { value };
}
"#;

/// Runs `client.c`, whose input has 70 values and whose output has room for 80.
fn client(folder: &Folder, output: &str, items: u32) -> Outcome {
    let mut client = Command::new(folder.path("client"));
    Outcome::of(client.arg(folder.path(output)).arg(items.to_string()).env("LD_LIBRARY_PATH", cuda_stand_in()))
}

fn with_client(output: &str) -> Folder {
    let folder = Folder::new();
    folder.write("scale.rs", RUST);
    folder.kernlift(&format!("build scale.rs --map scale -o {output}")).succeeds();
    let mut compile = Command::new(clang());
    compile.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command_line/client.c")).arg("-ldl");
    compile.arg("-I").arg(cuda_home().join("include")).arg("-L").arg(cuda_stand_in()).arg("-l:libcuda.so.1");
    run(compile.arg("-o").arg(folder.path("client")));
    folder
}

fn gives_each_item(folder: &Folder, output: &str) {
    for items in [0, 1, 37, 70] {
        let expected: String = (0..80).map(|i| format!("{} ", if i < items { 3 - 2 * i } else { 0 })).collect();
        assert_eq!(client(folder, output, items as u32).succeeds(), expected);
    }
}

#[test]
fn a_shared_object_exports_a_map_with_its_c_signature() {
    let folder = with_client("scale.so");
    gives_each_item(&folder, "scale.so");
    assert_eq!(client(&folder, "scale.so", 71).status, None, "a fault ends the process with a signal");
}

#[test]
fn any_client_of_the_driver_launches_the_ptx_and_a_fault_traps() {
    let folder = with_client("scale.ptx");
    gives_each_item(&folder, "scale.ptx");
    client(&folder, "scale.ptx", 71).fails(1, "trap");
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    clang();
    let folder = Folder::new();
    let cases = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases");
    for name in ["trait_objects.rs", "block_known_spaces.c", "block.h"] {
        folder.write(name, std::fs::read(format!("{cases}/{name}")).unwrap());
    }
    for input in ["trait_objects.rs --map kernel", "block_known_spaces.c --kernel kernel"] {
        for (form, flags) in [("ptx", ""), ("cl", ""), ("so", ""), ("ll", ""), ("ll", "--target cpu"), ("klb", "")] {
            let [first, second] = ["first", "second"].map(|name| {
                folder.kernlift(&format!("build {input} {flags} -o {name}.{form}")).succeeds();
                folder.read(&format!("{name}.{form}"))
            });
            assert!(first == second, "{input} {flags} gives two different .{form} files");
        }
    }
}

//! The README's example of the command line, run as it is written.

use std::process::Command;

const README: &str = include_str!("../../../../README.md");

fn block(language: &str) -> &'static str {
    let (_, section) = README.split_once("## From the command line").unwrap();
    section.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn the_commands_do_what_it_says() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("decay.rs"), block("rust")).unwrap();
    for step in block("console").split("$ kernlift ").skip(1) {
        let (args, error) = step.split_once('\n').unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_kernlift"));
        let output = command.current_dir(&folder).args(args.split(' ')).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.success(), error.is_empty(), "{args}: {printed}");
        assert!(printed.ends_with(error), "{args}: {printed}");
    }
    kernlift_test_tools::ptxas(&folder.path().join("decay.ptx"), "sm_90").unwrap();
    let array = std::fs::read(folder.path().join("y.npy")).unwrap();
    let values = array[array.len() - 4 * 200..].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
    for (i, value) in values.enumerate() {
        assert!(value.to_bits().abs_diff((-0.5 * i as f32).exp().to_bits()) <= 1, "item {i} is {value}");
    }
}

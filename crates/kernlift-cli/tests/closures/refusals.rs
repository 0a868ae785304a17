//! Each program of `tests/closures/refused` gets the diagnostics that its comments ask for, and no others.

use std::fs;

use crate::package::{Outcome, Package, checkout};

fn build(name: &str, level: &str, optimisation: u32) -> Outcome {
    let source = fs::read_to_string(checkout().join(format!("tests/closures/refused/{name}.rs"))).unwrap();
    let package_name = format!("refused_{name}");
    let profile = format!("[profile.dev.package.{package_name}]\nopt-level = {optimisation}");
    let package = Package::new(&package_name, &profile);
    package.write("src/main.rs", &source);
    let outcome = package.cargo(&["run", "--quiet"]);

    // The comments are quoted with their lines, and must not count as what was said.
    let said = String::from_iter(outcome.stderr.lines().map(|line| format!("\n{}", line.split("//~").next().unwrap())));
    let start = format!("\n{level}: ");
    let mut diagnostics: Vec<_> = said.split(&start).filter(|text| text.contains("-->")).collect();
    for (line, number) in source.lines().zip(1..) {
        let Some((_, expected)) = line.split_once("//~ ") else { continue };
        let fits = |text: &&str| text.contains(&format!("--> src/main.rs:{number}:")) && text.contains(expected);
        let found = diagnostics.iter().position(fits);
        diagnostics.remove(found.unwrap_or_else(|| panic!("{name}.rs:{number} lacks `{expected}` in{said}")));
    }
    assert!(diagnostics.is_empty(), "{name}.rs also got {diagnostics:#?}");
    outcome
}

#[test]
fn refusals_point_at_the_users_line_with_and_without_optimisation() {
    for name in ["captures", "statics", "host_code", "phases"] {
        for optimisation in [0, 3] {
            assert!(build(name, "error", optimisation).failure().contains("could not compile"));
        }
    }
}

#[test]
fn an_editor_gets_the_place_of_a_refusal() {
    let package = Package::new("for_editors", "");
    package.write("src/main.rs", "fn main() {\n_ = kernlift::Device::default().unwrap().map(0..1, |_| \"text\");\n}");
    let messages = package.cargo(&["build", "--message-format=json"]).stdout;
    let mut messages = messages.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let span = &messages.find(|message| message["message"]["level"] == "error").unwrap()["message"]["spans"][0];
    assert_eq!((&span["file_name"], &span["line_start"]), (&"src/main.rs".into(), &2.into()));
}

#[test]
fn a_function_that_cannot_run_fails_only_the_launch_that_chooses_it() {
    let printed = build("choices", "warning", 0).success();
    let [good, function, object] = printed.lines().collect::<Vec<_>>()[..] else { panic!("{printed}") };
    assert_eq!(good, "gave 8");
    assert!(function.contains("`main::{closure#1}` cannot run on a device"), "{function}");
    assert!(object.contains("Counter` cannot be copied to a device"), "{object}");
}

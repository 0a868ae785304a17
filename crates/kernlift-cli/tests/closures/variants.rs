//! Variants of the example `chosen_function`. In each, the simulator must count the sleep or the fence, as the flag says.

use std::fmt::Write;

use crate::package::Package;

const PRELUDE: &str = r#"
#![allow(unused)]
use kernlift::{Device, Result, fence, ptx};

macro_rules! sleep {
    () => { || unsafe { ptx!("nanosleep.u32 0;" else {}) } };
}

struct Holder<F> { before: u8, function: F }
enum Maybe<F> { Nothing(u64), Just(F) }

fn launch(device: &Device, work: impl Fn(usize) + Sync) -> Result<()> {
    device.for_each(0..32, work)
}

fn check(device: &Device, name: &str, variant: fn(&Device, bool) -> Result<()>) {
    for flag in [true, false] {
        variant(device, std::hint::black_box(flag)).and_then(|()| device.wait()).expect(name);
        let counts = device.take_opcode_counts().unwrap();
        let count = |start| counts.iter().filter(|(it, _)| it.starts_with(start)).map(|it| it.1).sum::<u64>();
        let (slept, fenced) = (count("nanosleep"), count("fence") + count("membar"));
        assert_eq!((slept, fenced), if flag { (32, 0) } else { (0, 32) }, "{name}, where the flag is {flag}");
    }
    println!("{name}");
}
"#;

/// The type of the choice, and how the two functions become values of it.
const FORMS: [(&str, &str, &str); 3] = [
    ("fn()", "sleep!()", "fence"),
    ("&'static (dyn Fn() + Sync)", "&sleep!()", "&fence"),
    ("Box<dyn Fn() + Sync>", "Box::new(sleep!())", "Box::new(fence)"),
];

/// Each sets `chosen` from `flag`.
const CHOICES: [(&str, &str); 7] = [
    ("if", "let chosen: TYPE = if flag { SLEEP } else { FENCE };"),
    ("match", "let chosen: TYPE = match u8::from(flag) * 3 { 3 => SLEEP, 0 => FENCE, _ => unreachable!() };"),
    ("table", "let table: [TYPE; 2] = [FENCE, SLEEP]; let chosen = &table[usize::from(flag)];"),
    ("loop", "let mut chosen: TYPE = FENCE; for i in 0..3 { if flag && i == 1 { chosen = SLEEP; } }"),
    ("function", "fn pick(flag: bool) -> TYPE { if flag { SLEEP } else { FENCE } } let chosen = pick(flag);"),
    ("closure", "let pick = || -> TYPE { if flag { SLEEP } else { FENCE } }; let chosen = pick();"),
    ("crate", "let chosen = launching::pause(flag);"),
];

/// Each calls `chosen` once in each of 32 items. `CHOICE` is where it is chosen.
const USES: [(&str, &str); 8] = [
    ("direct", "CHOICE device.for_each(0..32, MOVE |_| chosen())"),
    ("forwarded", "CHOICE let forward = MOVE || chosen(); device.for_each(0..32, MOVE |_| forward())"),
    ("nested", "CHOICE device.for_each(0..32, MOVE |_| (|| (|call: &dyn Fn()| call())(&chosen))())"),
    ("generic", "CHOICE launch(device, MOVE |_| chosen())"),
    ("struct", "CHOICE let held = Holder { before: 1, function: chosen }; launch(device, MOVE |_| (held.function)())"),
    (
        "enum",
        "CHOICE let all = vec![Maybe::Nothing(1), Maybe::Just(chosen)];
        launch(device, MOVE |_| for it in &all { if let Maybe::Just(function) = it { function() } })",
    ),
    ("phase", "CHOICE device.map_blocks([32], [16], (), MOVE |block, ()| block.phase(|_| chosen())).map(drop)"),
    ("device", "device.for_each(&[flag; 32], MOVE |flag| { CHOICE chosen() })"),
];

/// Every use of every choice. Forms and `move` take turns, unless `is_whole` asks for all of them.
fn program(is_whole: bool) -> (String, usize) {
    let (mut functions, mut checks, mut count) = (String::new(), String::new(), 0);
    for (row, (choice_name, choice)) in CHOICES.into_iter().enumerate() {
        for (column, (use_name, used)) in USES.into_iter().enumerate() {
            for edit in (0..2 * FORMS.len()).filter(|edit| is_whole || (row + column) % (2 * FORMS.len()) == *edit) {
                let (ty, sleep, fence) = FORMS[edit / 2];
                let body = used.replace("CHOICE", choice).replace("MOVE", ["", "move"][edit % 2]);
                let body = body.replace("TYPE", ty).replace("SLEEP", sleep).replace("FENCE", fence);
                let name = format!("by_{choice_name}_{use_name}_{edit}");
                writeln!(functions, "fn {name}(device: &Device, flag: bool) -> Result<()> {{ {body} }}").unwrap();
                writeln!(checks, "check(&device, {name:?}, {name});").unwrap();
                count += 1;
            }
        }
    }
    (format!("{PRELUDE}\n{functions}\nfn main() {{ let device = Device::default().unwrap();\n{checks} }}"), count)
}

fn run(name: &str, is_whole: bool, profile: &str) {
    let settings = format!("[package.metadata.kernlift]\ntargets = ['sm_75']\n[profile.dev.package.{name}]\n{profile}");
    let (package, (source, count)) = (Package::with_libraries(name, &settings), program(is_whole));
    package.write("src/main.rs", &source);
    assert_eq!(package.cargo(&["run"]).success().lines().count(), count);
}

const OPTIMISED: &str = "opt-level = 3\ndebug-assertions = false\noverflow-checks = false\nstrip = true";

#[test]
fn each_variant_runs_the_function_that_was_chosen() {
    run("variants", false, OPTIMISED);
}

#[test]
#[ignore = "compiles hundreds of variants, twice"]
fn every_edit_of_each_variant_does_too() {
    run("all_variants_optimised", true, OPTIMISED);
    run("all_variants", true, "");
}

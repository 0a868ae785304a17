//! Every vector width, instruction set and device gives what the same C gives natively, on generated functions.
//! `KERNLIFT_SEEDS=100..200` runs a longer sweep.

mod division;
mod generate;
mod load;
mod records;

use std::path::Path;
use std::process::Command;

use generate::{Generator, INPUT_WORDS, ROWS};
use kernlift::{CpuLevel, Device, Error, Target};
use kernlift_compiler::Options;
use kernlift_test_tools::{clang, run};

const ENTRIES: usize = 2;
/// Not a multiple of any width, so that a group is left partly empty.
const ITEMS: u32 = 203;
/// Row lengths that are shorter than a group, equal to one, and longer.
const UNIFORMS: [u32; 3] = [7, 64, 90];

/// All that an entry wrote, also in items that failed later, and the lowest failing item with its line.
#[derive(Debug, PartialEq)]
struct Outcome {
    out: Vec<u32>,
    fault: Option<(u64, u32)>,
}

fn input() -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..INPUT_WORDS).map(|_| random.u32(..)).collect()
}

/// For each entry and each of [`UNIFORMS`].
fn native(source: &Path) -> Vec<Outcome> {
    let entries: Vec<_> = (0..ENTRIES).map(|entry| format!("entry{entry}")).collect();
    let list = |words: &[u32]| words.iter().map(|word| format!("{word}u")).collect::<Vec<_>>().join(",");
    let driver = format!(
        r#"#include <setjmp.h>
        #include <stdio.h>
        static jmp_buf failed;
        #define FAULT longjmp(failed, __LINE__)
        #include "generated.c"
        static const u32 input[] = {{{}}}, uniforms[] = {{{}}};
        static void (*const entries[])(PARAMS) = {{{}}};
        static int line_of_fault(int e, u64 i, u32 *out, u32 w) {{
            int line = setjmp(failed);
            if (!line) entries[e](i, input, out, {ITEMS}, w);
            return line;
        }}
        int main(void) {{
            for (int e = 0; e < {ENTRIES}; e++) for (int u = 0; u < {}; u++) {{
                u32 out[{ITEMS} * {ROWS}] = {{0}}, item = 0, line = 0;
                for (u32 i = 0; i < {ITEMS}; i++) {{
                    int at = line_of_fault(e, i, out, uniforms[u]);
                    if (at && !line) item = i, line = at;
                }}
                printf("%u %u", item, line);
                for (int k = 0; k < {ITEMS} * {ROWS}; k++) printf(" %u", out[k]);
                puts("");
            }}
        }}"#,
        list(&input()),
        list(&UNIFORMS),
        entries.join(","),
        UNIFORMS.len(),
    );
    let (driver_path, program) = (source.with_file_name("driver.c"), source.with_file_name("native"));
    std::fs::write(&driver_path, driver).unwrap();
    // The sanitiser proves that the generator made nothing undefined.
    let flags = ["-w", "-ffp-contract=off", "-fsanitize=undefined", "-fsanitize-trap=all", "-o"];
    run(Command::new(clang()).args(flags).args([&program, &driver_path]));
    let outcome = |line: &str| {
        let words: Vec<u32> = line.split(' ').map(|word| word.parse().unwrap()).collect();
        Outcome { fault: (words[1] != 0).then_some((words[0].into(), words[1])), out: words[2..].to_vec() }
    };
    run(&mut Command::new(program)).lines().map(outcome).collect()
}

fn lifted(source: &Path, device: &Device, target: Target, width: u32) -> Vec<Outcome> {
    let entries: Vec<_> = (0..ENTRIES).map(|entry| format!("entry{entry}")).collect();
    let module = load::maps(source, &entries, device, target, width).module;
    let input = device.upload(&input()).unwrap();
    let launch = |entry: usize, uniform: u32| {
        let out = device.zeroed::<u32>(ITEMS as usize * ROWS).unwrap();
        let args = [(&input).into(), (&out).into(), ITEMS.into(), uniform.into()];
        // SAFETY: as above, and each item has output words of its own.
        let fault = match unsafe { module.kernel(&format!("entry{entry}")).unwrap().launch_map(ITEMS.into(), &args) } {
            Ok(_) => None,
            Err(Error::Fault(fault)) => Some((fault.item, fault.location.unwrap().line)),
            Err(error) => panic!("{} on {target}: {error}", source.display()),
        };
        Outcome { out: out.to_vec().unwrap(), fault }
    };
    (0..ENTRIES).flat_map(|entry| UNIFORMS.map(|uniform| launch(entry, uniform))).collect()
}

#[test]
fn every_width_gives_the_scalar_result() {
    let seeds = std::env::var("KERNLIFT_SEEDS").unwrap_or("0..3".into());
    let (first, end) = seeds.split_once("..").expect("KERNLIFT_SEEDS is FIRST..END");
    let (cpu, simulator) = (Device::open("cpu").unwrap(), Device::open("ptx-sim").unwrap());
    let (mut faulted, mut finished) = (0, 0);
    for seed in first.parse::<usize>().unwrap()..end.parse().unwrap() {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("widths-{seed}"));
        let source = folder.join("generated.c");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(&source, Generator::file(seed as u64, ENTRIES)).unwrap();
        let expected = native(&source);
        faulted += expected.iter().filter(|outcome| outcome.fault.is_some()).count();
        finished += expected.iter().filter(|outcome| outcome.fault.is_none()).count();

        let on_cpu = Options::VECTOR_WIDTHS.into_iter().enumerate();
        let on_cpu =
            on_cpu.map(|(at, width)| (&cpu, Target::Cpu(CpuLevel::ALL[(seed + at) % CpuLevel::ALL.len()]), width));
        for (device, target, width) in on_cpu.chain([(&simulator, simulator.info().target, 1)]) {
            for (launch, (got, want)) in lifted(&source, device, target, width).iter().zip(&expected).enumerate() {
                let (entry, w) = (launch / UNIFORMS.len(), UNIFORMS[launch % UNIFORMS.len()]);
                let place = format!("entry{entry} of {} with w = {w}, at width {width} for {target}", source.display());
                assert_eq!(got.fault, want.fault, "the fault of {place}");
                assert_eq!(
                    got.out.iter().zip(&want.out).position(|(got, want)| got != want),
                    None,
                    "a word of {place}"
                );
            }
        }
        std::fs::remove_dir_all(folder).unwrap();
    }
    assert!(faulted > 0 && finished > 0, "{faulted} launches faulted and {finished} did not");
}

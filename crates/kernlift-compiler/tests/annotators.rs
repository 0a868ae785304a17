//! Replacing a platform's annotator.

#[path = "../examples/launch_bounds.rs"]
#[expect(dead_code, reason = "its `main`")]
mod launch_bounds;

use kernlift::{CpuLevel, Target, Wave};
use kernlift_compiler::annotator::{Annotator, KernelFunction};
use kernlift_compiler::{EntryRequest, Options, Program, Sources};

const AMD: Target = Target::Amd { gfx: 0x90a, wave: Wave::Of64 };

fn program() -> Program {
    let (folder, mut sources) = (tempfile::tempdir().unwrap(), Sources::default());
    sources.paths.push(folder.path().join("fill.ll"));
    std::fs::write(&sources.paths[0], "define void @fill(ptr %out) {\n store i32 7, ptr %out\n ret void\n}").unwrap();
    Program::lift(&sources, &[EntryRequest::Kernel("fill".into())], &Options::default()).unwrap()
}

#[test]
fn the_examples_marks_reach_the_code() {
    let mut program = program();
    let ptx = |program: &Program| String::from_utf8(program.code(Target::Nvidia(75)).unwrap().bytes).unwrap();
    assert!(!ptx(&program).contains(".maxntid"));
    program.set_annotator(launch_bounds::LaunchBounds { threads: 96 });
    assert!(ptx(&program).contains(".entry fill") && ptx(&program).contains(".maxntid 96"));
    assert!(program.ir(AMD).unwrap().contains(r#""amdgpu-flat-work-group-size"="1,96""#));
}

#[test]
fn a_function_that_is_left_unlaunchable_is_an_error() {
    struct Tag;
    impl Annotator for Tag {
        fn annotate(&self, kernel: &mut KernelFunction) {
            let name = kernel.name().to_owned();
            kernel.set_attribute("tag", &name);
        }
    }
    let mut program = program();
    program.set_annotator(Tag);
    assert!(program.ir(Target::Cpu(CpuLevel::Sse)).unwrap().contains(r#""tag"="fill""#));
    for target in [Target::Nvidia(75), AMD, Target::OpenCl] {
        let error = program.code(target).unwrap_err().to_string();
        assert!(error.contains(&format!("the annotator did not make `fill` a kernel for {target}")), "{error}");
    }
}

//! The bundle of `kernels.c`.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use kernlift_bundle::*;
use kernlift_test_tools::{clang, run};

/// For sm_75 and cpu-sse, which every device runs.
pub static BUNDLE: LazyLock<Bundle> = LazyLock::new(|| Bundle {
    manifest: manifest(),
    code: vec![code(Target::Nvidia(75), 75), code(Target::Cpu(CpuLevel::Sse), 0)],
});

const CPU_LANES: u32 = 8;

/// The entry `identify` writes `identity`.
pub fn code(target: Target, identity: u32) -> Code {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("kernels.c"), include_str!("kernels.c")).unwrap();
    let (flags, lanes) = match target {
        Target::Nvidia(_) => (
            format!(
                "--target=nvptx64 -march={target} --cuda-feature=+ptx78 -S -gline-directives-only -fno-dwarf-directory-asm"
            ),
            1,
        ),
        Target::Amd { .. } => unreachable!("no test device executes AMD's code"),
        Target::OpenCl => unreachable!("only kernlift's compiler describes OpenCL code"),
        Target::Cpu(_) => ("-shared -fPIC -nostdlib".into(), CPU_LANES),
        _ => unreachable!("the fixture has no code for {target}"),
    };
    let flags = format!("{flags} -O1 -DLANES={lanes} -DIDENTITY={identity} kernels.c -o code");
    run(Command::new(clang()).current_dir(&folder).args(flags.split(' ')));
    let needs = |entry: &Entry| {
        let barriers = entry.symbol == "rotate";
        LaunchNeeds {
            lanes,
            barriers,
            shared_bytes: if barriers { 128 } else { 0 },
            unbounded_stack: entry.symbol == "recurse",
        }
    };
    Code {
        target,
        needs: manifest().entries.iter().map(needs).collect(),
        bytes: fs::read(folder.path().join("code")).unwrap(),
    }
}

pub fn manifest() -> Manifest {
    use Scalar::*;
    let of = |scalar: Scalar| Element { scalar: Some(scalar), size: scalar.size() as u64 };
    let number = ParamKind::Scalar;
    let floats = |writable| ParamKind::Slice { element: of(F32), writable };
    let untyped = |writable| ParamKind::Pointer { element: Element { scalar: None, size: 0 }, writable };
    let words = ParamKind::Pointer { element: of(U32), writable: true };
    let map = |index| EntryKind::Map { index };
    let entry = |name: &str, kind, params: &[(&str, ParamKind)]| {
        let params = params.iter().map(|&(name, kind)| Param::new(name.into(), kind)).collect();
        Entry::new(format!("demo::{name}"), name.into(), kind, params)
    };
    let echoed = [
        ("flag", number(Bool)),
        ("small", number(I8)),
        ("", ParamKind::Bits(32)),
        ("large", number(U64)),
        ("single", number(F32)),
        ("twice", number(F64)),
        ("out", ParamKind::Slice { element: Element { scalar: None, size: 28 }, writable: true }),
    ];
    let entries = vec![
        entry("scale", map(U32), &[("input", floats(false)), ("gain", number(F32)), ("output", floats(true))]),
        entry("visit", map(I32), &[("marks", words)]),
        entry("copy", map(U64), &[("from", untyped(false)), ("to", untyped(true))]),
        entry("identify", EntryKind::Kernel, &[("out", words)]),
        entry("echo", EntryKind::Kernel, &echoed),
        entry("positions", EntryKind::Kernel, &[("out", words)]),
        entry("rotate", EntryKind::Kernel, &[("values", words), ("active", number(U32)), ("rounds", number(U32))]),
        entry("recurse", map(U8), &[("depth", number(U32)), ("reached", words)]),
    ];
    let text = |text: &str| Piece::Literal(text.into());
    let size = Piece::Value { kind: ValueKind::Unsigned { bits: 64 }, format: Format::default() };
    let message = vec![text("index out of bounds: the len is "), size.clone(), text(" but the index is "), size];
    let location = Location::Fixed { file: "src/lib.rs".into(), line: 14, column: 5 };
    Manifest { entries, fault_sites: vec![FaultSite { location, message }], heap_bytes: None }
}

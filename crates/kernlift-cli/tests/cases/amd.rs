//! Cases for AMD's GPUs, where nothing can run them. Each must link, and take its arguments as hipcc's code would.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;
use std::{env, fs};

use kernlift::{Entry, EntryKind, ParamKind, Target, Wave};
use kernlift_test_tools::{hipcc, readelf, run};

use crate::case::Case;

/// Asks for every case, on every processor.
const EVERYTHING: &str = "KERNLIFT_ALL_AMD";

const PROCESSORS: [u32; 5] = [0x90a, 0x942, 0x1030, 0x1100, 0x1200];

/// Between them, they need each step of the target.
const REPRESENTATIVE: [&str; 12] = [
    "block_dynamic_shared.c",
    "block_shared_addresses.c",
    "block_spin_lock.c",
    "block_warp_faults.c",
    "first_use.rs",
    "global_cycle.c",
    "heap.c",
    "local_atomics.rs",
    "padded_tables.c",
    "recursion.c",
    "varargs.c",
    "vla.c",
];

/// Only block-level code can tell the size of a wave, so only that gets both.
pub fn targets(case: &Case) -> Vec<Target> {
    let own = |gfx| Target::Amd { gfx, wave: Wave::default_of(gfx) };
    if env::var_os(EVERYTHING).is_some() {
        let wide = PROCESSORS[2..].iter().filter(|_| !case.is_map()).map(|&gfx| Target::Amd { gfx, wave: Wave::Of64 });
        PROCESSORS.map(own).into_iter().chain(wide).collect()
    } else if REPRESENTATIVE.contains(&case.name().as_str()) {
        vec![own(0x90a), own(0x1100)]
    } else {
        Vec::new()
    }
}

pub fn test(case: &Case) -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    case.packages.iter().for_each(|package| kernlift_test_tools::debian_install(&[package]));
    let (program, file) = (case.lift(&case.path)?, folder.path().join("kernel.hsaco"));
    let expected = arguments_from_hipcc(&program.manifest().entries[0], folder.path());
    for target in targets(case) {
        fs::write(&file, program.code(target).map_err(|error| anyhow::anyhow!("{target}: {error}"))?.bytes)?;
        let shown = readelf(&["--notes", "--dyn-syms"], &file);
        assert!(!shown.lines().any(|line| line.trim_end().contains(" UND ")), "{target}: {shown}");
        assert_eq!(arguments(&shown), expected, "{target}");
        let lanes = if matches!(target, Target::Amd { wave: Wave::Of32, .. }) { 32 } else { 64 };
        assert!(shown.contains(&format!(".wavefront_size: {lanes}")), "{target}: {shown}");
    }
    Ok(())
}

/// The metadata of each one that a launcher passes, without its name and what the optimiser found of its use.
fn arguments(notes: &str) -> Vec<String> {
    let fields = [".address_space:", ".offset:", ".size:", ".value_kind:"];
    let words: Vec<_> = notes.split_whitespace().collect();
    let pairs: Vec<_> = words.windows(2).filter(|pair| fields.contains(&pair[0])).map(|pair| pair.join(" ")).collect();
    let each = pairs.split_inclusive(|pair| pair.starts_with(".value_kind")).map(|argument| argument.join(", "));
    each.filter(|argument| !argument.contains("hidden_")).collect()
}

fn arguments_from_hipcc(entry: &Entry, folder: &Path) -> Vec<String> {
    static KNOWN: Mutex<Option<HashMap<String, Vec<String>>>> = Mutex::new(None);
    let count = if let EntryKind::Map { index } = entry.kind { Some(ParamKind::Scalar(index)) } else { None };
    let types = count.into_iter().chain(entry.params.iter().map(|param| param.kind)).map(|kind| match kind {
        ParamKind::Scalar(scalar) => scalar.to_string(),
        ParamKind::Pointer { .. } => "char *".into(),
        ParamKind::Slice { .. } => "char *, u64".into(),
        other => panic!("no case takes {other:?}"),
    });
    let signature = types.collect::<Vec<_>>().join(", ");
    let compile = || {
        let integers = [8, 16, 32, 64]
            .map(|bits| format!("using i{bits} = __INT{bits}_TYPE__; using u{bits} = __UINT{bits}_TYPE__;"));
        let source = format!(
            "{} using f32 = float; using f64 = double;\n__attribute__((global)) void k({signature}) {{}}",
            integers.concat()
        );
        fs::write(folder.join("k.hip"), source).unwrap();
        let flags = "--offload-arch=gfx90a --cuda-device-only --no-gpu-bundle-output -c k.hip -o k.hsaco";
        run(hipcc().current_dir(folder).args(flags.split(' ')));
        let found = arguments(&readelf(&["--notes"], &folder.join("k.hsaco")));
        assert_eq!(found.len(), signature.split(',').count());
        found
    };
    KNOWN.lock().unwrap().get_or_insert_default().entry(signature.clone()).or_insert_with(compile).clone()
}

/// Cases all take the same, so this has the other kinds.
pub fn every_kind_of_argument() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("arguments.rs");
    let params = "_: u32, _: bool, _: i8, _: f64, _: u16, _: &[f32], _: u8, _: f32, _: *mut u8, _: i16, _: i64";
    fs::write(&path, format!("pub fn kernel({params}) {{}}"))?;
    let (case, file) = (Case::read(&path), folder.path().join("kernel.hsaco"));
    let program = case.lift(&path)?;
    fs::write(&file, program.code(Target::Amd { gfx: 0x1030, wave: Wave::Of64 })?.bytes)?;
    let expected = arguments_from_hipcc(&program.manifest().entries[0], folder.path());
    assert_eq!((arguments(&readelf(&["--notes"], &file)), expected.len()), (expected.clone(), 12));
    Ok(())
}

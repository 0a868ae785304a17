//! The example, from its crates to a picture, on each device and through NVIDIA's assembler.

use std::path::Path;
use std::process::Command;

use bilateral_filter::smooth;
use image::RgbImage;
use kernlift::Target;
use kernlift_compiler::{EntryRequest, Options, Program, Sources};
use kernlift_test_tools::{cuda_home, photograph, ptxas, run};

fn filtered(input: &Path, flags: &[&str]) -> RgbImage {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("smooth.png");
    run(Command::new(env!("CARGO_BIN_EXE_bilateral")).args([input, &output]).args(flags));
    image::open(output).unwrap().to_rgb8()
}

#[test]
fn a_photograph_matches_native_rust_to_one_level() {
    let original = image::open(photograph()).unwrap().to_rgb8();
    let (picture, width) = (original.as_chunks().0, original.width() as usize);
    let in_f32 = |i| smooth(i, picture, width, 5, 3f32, 40f32);
    let in_f64 = |i| smooth(i, picture, width, 5, 3f64, 40f64);
    for (flags, native) in [(&[][..], &in_f32 as &dyn Fn(usize) -> [u8; 3]), (&["--f64"], &in_f64)] {
        let result = filtered(&photograph(), flags);
        assert_ne!(result, original);
        let levels = (0..picture.len()).flat_map(native).zip(result.as_raw());
        assert!(levels.map(|(native, &lifted)| native.abs_diff(lifted)).max().unwrap() <= 1, "{flags:?}");
    }
}

#[test]
fn the_simulator_and_the_cpu_give_the_same_picture() {
    let sample = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/noisy.png"));
    for flags in [&["--radius", "2"][..], &["--radius", "1", "--f64"]] {
        assert_eq!(filtered(sample, flags), filtered(sample, &[flags, &["--device", "ptx-sim"]].concat()));
    }
}

#[test]
fn ptxas_accepts_it_in_every_math_mode() {
    // `--math vendor` finds libdevice through the environment, which only a new process may safely be given.
    if std::env::var_os("CUDA_HOME").is_none_or(|home| home != cuda_home()) {
        let mut again = Command::new(std::env::current_exe().unwrap());
        let report = run(again.args(["--exact", "ptxas_accepts_it_in_every_math_mode"]).env("CUDA_HOME", cuda_home()));
        return assert!(report.contains("1 passed"), "{report}");
    }
    let mut sources = Sources::default();
    sources.paths.push(concat!(env!("CARGO_MANIFEST_DIR"), "/filter").into());
    let entries = ["smooth_f32", "smooth_f64"].map(|name| EntryRequest::Map(name.into()));
    let file = tempfile::NamedTempFile::with_suffix(".ptx").unwrap();
    let mut texts = Vec::new();
    for mode in ["software", "vendor", "approx"] {
        let mut options = Options::default();
        options.math = mode.parse().unwrap();
        let program = Program::lift(&sources, &entries, &options).unwrap();
        for capability in [75, 90, 120] {
            let ptx = String::from_utf8(program.code(Target::Nvidia(capability)).unwrap().bytes).unwrap();
            assert!(!ptx.contains(".extern"), "{mode}, sm_{capability}");
            assert_eq!(ptx.contains("ex2.approx"), mode != "software", "{mode}, sm_{capability}");
            assert!(ptx.contains("weight/src/lib.rs"), "the second crate has no lines in {mode}, sm_{capability}");
            std::fs::write(&file, &ptx).unwrap();
            ptxas(file.path(), &format!("sm_{capability}")).unwrap();
            assert!(!texts.contains(&ptx), "{mode} changes nothing for sm_{capability}");
            texts.push(ptx);
        }
    }
}

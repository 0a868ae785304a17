//! The bilateral example's crates, through NVIDIA's assembler.

use std::process::Command;

use kernlift::Target;
use kernlift_compiler::{EntryRequest, Options, Program, Sources};
use kernlift_test_tools::{cuda_home, ptxas, run};

#[test]
fn ptxas_accepts_it_in_every_math_mode() {
    // `--math vendor` finds libdevice through the environment, which only a new process may safely be given.
    if std::env::var_os("CUDA_HOME").is_none_or(|home| home != cuda_home()) {
        let mut again = Command::new(std::env::current_exe().unwrap());
        let report = run(again
            .args(["--exact", "bilateral::ptxas_accepts_it_in_every_math_mode"])
            .env("CUDA_HOME", cuda_home()));
        return assert!(report.contains("1 passed"), "{report}");
    }
    let mut sources = Sources::default();
    sources.paths.push(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/bilateral/filter").into());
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

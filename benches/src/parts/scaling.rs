//! How the compiler's time and memory grow with the number of functions that an entry reaches.

use std::fs;
use std::time::Instant;

use anyhow::{Result, ensure};
use wait4::Wait4;

use crate::builds::Builds;
use crate::report::{Kind, Table};

const FUNCTIONS: [usize; 2] = [1_000, 10_000];
/// Of the small build, before the large one and again after it. Both sizes then run as long, under the same load.
const REPEATS: usize = 5;
/// How many others each function calls, unless it is a leaf.
const CALLEES: usize = 4;

pub fn run(builds: &Builds) -> Result<Vec<Table>> {
    let columns = [
        ("Seconds for 1,000", Kind::Measure),
        ("Time at ten times that", Kind::Ratio),
        ("MB for 1,000", Kind::Count),
        ("Memory at ten times that", Kind::Ratio),
    ];
    let mut table = Table::new("Reached functions", columns);
    for (language, write) in [("c", in_c as fn(usize) -> String), ("rs", in_rust)] {
        for target in ["sm_90", "cpu-avx2"] {
            let [few, many] = FUNCTIONS.map(write);
            let build_few = || (0..REPEATS).map(|_| measure(builds, language, &few, target));
            let mut small = build_few().collect::<Result<Vec<_>>>()?;
            let [more_seconds, more_bytes] = measure(builds, language, &many, target)?;
            small.extend(build_few().collect::<Result<Vec<_>>>()?);
            let [seconds, bytes] = [0, 1].map(|at| small.iter().map(|it| it[at]).sum::<f64>() / small.len() as f64);
            table.add(
                &format!(".{language} for {target}"),
                [seconds, more_seconds / seconds, bytes / 1e6, more_bytes / bytes],
            );
        }
    }
    Ok(vec![table.with_means()])
}

/// Seconds, and the peak of resident bytes in kernlift or in a compiler that it starts.
fn measure(builds: &Builds, language: &str, text: &str, target: &str) -> Result<[f64; 2]> {
    let file = builds.path(&format!("tree.{language}"));
    fs::write(&file, text)?;
    let (mut build, start) = (builds.kernlift(&file, &["--map", "entry", "--target", target]), Instant::now());
    let usage = build.arg("-o").arg(builds.path("tree.klb")).spawn()?.wait4()?;
    ensure!(usage.status.success(), "{build:?} failed");
    Ok([start.elapsed().as_secs_f64(), usage.rusage.maxrss as f64])
}

fn calls(caller: usize, count: usize) -> String {
    let callees = (1..=CALLEES).map(|at| CALLEES * caller + at).filter(|&callee| callee < count);
    callees.map(|callee| format!("x = f{callee}(x, table); ")).collect()
}

fn in_c(count: usize) -> String {
    let function = |at| {
        let body = format!("x = (x ^ x >> 7) * {}u; if (x & 8) x += table[x % 64];", 2 * at + 3);
        format!("unsigned f{at}(unsigned x, const unsigned *table) {{ {body} {}return x; }}\n", calls(at, count))
    };
    let entry = "void entry(long i, const unsigned *table, unsigned *out) { out[i] = f0(i, table); }\n";
    (0..count).rev().map(function).collect::<String>() + entry
}

fn in_rust(count: usize) -> String {
    let function = |at| {
        let body =
            format!("x = (x ^ x >> 7).wrapping_mul({}); if x & 8 != 0 {{ x ^= table[x as usize % 64] }}", 2 * at + 3);
        format!("fn f{at}(mut x: u32, table: &[u32]) -> u32 {{ {body} {}x }}\n", calls(at, count))
    };
    let entry = "pub fn entry(i: usize, table: &[u32], out: &mut [u32]) { out[i] = f0(i as u32, table); }\n";
    (0..count).map(function).collect::<String>() + entry
}

//! `cargo xtask opencl`. Each case is built once, and each runtime replays that recording.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::time::Instant;

use kernlift_bundle::opencl::Description;
use kernlift_replay::{RECORD_VARIABLE, Recording, TARGETS_VARIABLE};
use kernlift_test_tools::opencl::{Runtime, SWEEP_VARIABLE};

use crate::{cargo, must, target_folder};

/// How the device starts to say that it lacks doubles or the like. Only Mesa's may.
const LACK: &str = "lacks what the code needs";
/// In Oclgrind's report of one.
const RACE: &str = "data race";

#[derive(clap::Args)]
pub struct Sweep {
    /// Only the cases and crates whose names hold this, and no closures
    filter: Option<String>,
    /// Only these
    #[arg(long, value_parser = runtime_named, value_delimiter = ',')]
    runtime: Vec<Runtime>,
    /// Use the recordings of an earlier sweep
    #[arg(long)]
    no_build: bool,
    /// Leave out what has passed with the same recording
    #[arg(long)]
    resume: bool,
    /// How long a case may take on a runtime
    #[arg(long, default_value_t = 600)]
    seconds: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Passed,
    /// It passed, but for Oclgrind's reports of races. Oclgrind knows of no order that locks or fences give.
    Raced,
    Refused,
    Failed,
}

fn runtime_named(name: &str) -> Result<Runtime, String> {
    let found = Runtime::ALL.into_iter().find(|runtime| format!("{runtime:?}").eq_ignore_ascii_case(name));
    found.ok_or_else(|| format!("the runtimes are {:?}", Runtime::ALL))
}

fn test(name: &str) -> Command {
    cargo(&["test", "--quiet", "--package", "kernlift-cli", "--test", name, "--", "--include-ignored"])
}

/// It holds the recordings, and a folder of logs for each runtime.
fn folder(name: &str) -> PathBuf {
    target_folder().join("opencl-sweep").join(name)
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path()).collect();
    files.sort();
    files
}

fn name(case: &Path) -> String {
    case.file_name().unwrap_or_default().display().to_string()
}

/// To find races in a heap or a console, Oclgrind would take gigabytes.
fn has_large_buffers(case: &Path) -> bool {
    let builds = Recording::load(case).expect("the recording can be read").builds;
    let mut sources =
        builds.iter().flat_map(|build| &build.bundle.code).map(|code| String::from_utf8_lossy(&code.bytes));
    sources.any(|source| Description::read(&source).is_ok_and(|code| code.has_heap || code.has_console))
}

impl Sweep {
    pub fn run(&self) {
        if !self.no_build {
            self.recordings().iter().for_each(|case| fs::remove_dir_all(case).expect("the old recording is ours"));
            let mut record = test("cases");
            record.args(["--skip", "amd::"]).args(&self.filter);
            must(record.env(RECORD_VARIABLE, folder("cases")).env(TARGETS_VARIABLE, "opencl"));
            must(&mut cargo(&["build", "--quiet", "--package", "kernlift-replay"]));
        }
        let runtimes = if self.runtime.is_empty() { &Runtime::ALL[..] } else { &self.runtime };
        let failures: usize = runtimes.iter().map(|&runtime| self.replay_all(runtime)).sum();
        for runtime in runtimes.iter().filter(|runtime| self.filter.is_none() && !runtime.is_mesa()) {
            must(test("closures").arg("opencl::").envs(runtime.variables()).env(SWEEP_VARIABLE, "1"));
        }
        exit(i32::from(failures > 0));
    }

    fn recordings(&self) -> Vec<PathBuf> {
        let is_wanted = |case: &PathBuf| self.filter.as_ref().is_none_or(|filter| name(case).contains(filter));
        files(&folder("cases")).into_iter().filter(is_wanted).collect()
    }

    /// Returns how many failed.
    fn replay_all(&self, runtime: Runtime) -> usize {
        let cases = self.recordings();
        assert!(!cases.is_empty(), "no such case is recorded");
        let (crates, cases): (Vec<_>, _) = cases.into_iter().partition(|case| name(case).starts_with("crate_"));
        let replay_each = |(kind, cases): (&str, Vec<PathBuf>)| {
            let verdicts: Vec<_> = cases.iter().map(|case| self.replay(case, runtime)).collect();
            let [passed, raced, refused, failed] = [Verdict::Passed, Verdict::Raced, Verdict::Refused, Verdict::Failed]
                .map(|wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count());
            println!(
                "{runtime:?}, {kind}: {passed} passed, {raced} more with races, {refused} refused, {failed} failed"
            );
            failed
        };
        [("cases", cases), ("crates", crates)].into_iter().map(replay_each).sum()
    }

    fn replay(&self, case: &Path, runtime: Runtime) -> Verdict {
        let (logs, mut digest) = (folder(&format!("{runtime:?}")), DefaultHasher::new());
        files(case).iter().for_each(|file| fs::read(file).expect("the recording can be read").hash(&mut digest));
        let (log, heading) = (logs.join(name(case)), |verdict| format!("{verdict:?} {:016x}", digest.finish()));
        let earlier = fs::read_to_string(&log).ok().filter(|_| self.resume).unwrap_or_default();
        if let Some(verdict) =
            [Verdict::Passed, Verdict::Raced].into_iter().find(|&it| earlier.starts_with(&heading(it)))
        {
            return verdict;
        }

        let start = Instant::now();
        let (mut verdict, messages) =
            self.attempt(case, runtime, runtime == Runtime::Oclgrind && !has_large_buffers(case));
        if verdict == Verdict::Failed
            && messages.contains(RACE)
            && self.attempt(case, runtime, false).0 == Verdict::Passed
        {
            verdict = Verdict::Raced;
        }
        let seconds = start.elapsed().as_secs_f64();
        let text = format!("{} in {seconds:.1} s, {messages}", heading(verdict));
        fs::create_dir_all(logs).and_then(|()| fs::write(&log, text)).expect("the target folder is writable");
        let hint = if verdict == Verdict::Passed { String::new() } else { format!(": see {}", log.display()) };
        println!("{runtime:?}: {} {verdict:?} in {seconds:.1} s{hint}", name(case));
        verdict
    }

    fn attempt(&self, case: &Path, runtime: Runtime, finds_races: bool) -> (Verdict, String) {
        let mut replay = Command::new("timeout");
        replay.arg(self.seconds.to_string()).arg(target_folder().join("debug/kernlift-replay")).arg(case);
        replay.args(["--device", "cpu", "--device", "opencl"]).envs(runtime.variables());
        let output = replay.envs(finds_races.then_some(("OCLGRIND_DATA_RACES", "1"))).output().expect("it starts");
        // Oclgrind's reports go there too.
        let messages = String::from_utf8_lossy(&output.stderr);
        let verdict = if output.status.success() && (runtime != Runtime::Oclgrind || messages.is_empty()) {
            Verdict::Passed
        } else if runtime.is_mesa() && messages.contains(LACK) {
            Verdict::Refused
        } else {
            Verdict::Failed
        };
        (verdict, format!("{}\n{messages}", output.status))
    }
}

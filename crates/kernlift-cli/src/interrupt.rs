//! Ctrl-C and its kin end the program as an error does: each output is whole, and no temporary file is left.

use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::{fs, mem, ptr, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

use crate::{message, progress};

static LEFTOVERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static HAS_COME: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Holds all temporary files of the process.
pub struct Scratch(Option<TempDir>);

pub fn watch() -> Scratch {
    // Where there can be no such folder, the step that needs one says so.
    let folder = tempfile::Builder::new().prefix("kernlift-").tempdir().ok();
    if let Some(folder) = &folder {
        let _ = tempfile::env::override_temp_dir(folder.path());
        hold_back().push(folder.path().to_owned());
    }
    // `nohup`, and a script's `&`, mean these to stay ignored.
    let watched: Vec<_> = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)).collect();
    for &signal in &watched {
        signal_hook::flag::register(signal, Arc::clone(&HAS_COME)).expect("these signals can be caught");
    }
    let mut signals = Signals::new(watched).expect("these signals can be caught");
    thread::spawn(move || signals.forever().next().map(|_| end()));
    Scratch(folder)
}

impl Scratch {
    pub fn path(&self) -> Option<&Path> {
        self.0.as_ref().map(TempDir::path)
    }
}

/// The files and folders that an interrupt removes. It waits while this is held.
pub fn hold_back() -> MutexGuard<'static, Vec<PathBuf>> {
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ctrl-C ends the compilers that we started too, and their failure is then no news.
pub fn end_if_it_came() {
    if HAS_COME.load(Ordering::SeqCst) {
        end();
    }
}

fn end() {
    let leftovers = hold_back();
    for path in leftovers.iter() {
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
    }
    progress::set(None);
    message("error: interrupted");
    // Other threads may be inside LLVM or a driver, whose exit handlers must not run under them.
    signal_hook::low_level::exit(1);
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only reads the old one.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

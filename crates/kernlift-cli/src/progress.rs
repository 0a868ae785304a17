//! A line on the terminal that tells what a long build is busy with.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish};
use kernlift_compiler::progress::{self, Step};

/// A build that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

struct Line {
    step: String,
    /// Dropping it clears the terminal's line.
    spinner: Option<ProgressBar>,
}

static LINE: Mutex<Option<Line>> = Mutex::new(None);

pub fn show_on_a_terminal() {
    if !io::stderr().is_terminal() {
        return;
    }
    progress::listen(set);
    let start = Instant::now();
    thread::spawn(move || {
        thread::sleep(PATIENCE);
        loop {
            if let Some(Line { step, spinner }) = &mut *LINE.lock().unwrap_or_else(PoisonError::into_inner) {
                let spinner =
                    spinner.get_or_insert_with(|| ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear));
                spinner.set_message(format!("{step} ({} s)", start.elapsed().as_secs()));
                spinner.tick();
            }
            thread::sleep(TICK);
        }
    });
}

pub fn set(step: Option<Step>) {
    let line = step.map(|step| Line { step: step.to_string(), spinner: None });
    *LINE.lock().unwrap_or_else(PoisonError::into_inner) = line;
}

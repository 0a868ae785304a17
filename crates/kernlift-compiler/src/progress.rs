//! What a build is busy with, for a program that shows it.

use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use kernlift_bundle::Target;

/// A part of a build that may take long. cargo's part is none, since cargo shows its own progress.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Step<'a> {
    /// An input's own compiler runs.
    Compiling(&'a Path),
    /// What the entries reach is found, and freed of the host.
    Linking,
    /// All that is left is checked, and made ready for any target.
    Checking,
    /// Code is optimised and written.
    Generating(Target),
}

static LISTENER: OnceLock<fn(Option<Step>)> = OnceLock::new();

/// Has `listener` told as each step of any build begins, and with `None` as it ends. Only the first call counts.
pub fn listen(listener: fn(Option<Step>)) {
    LISTENER.get_or_init(|| listener);
}

impl Step<'_> {
    pub(crate) fn run<T>(self, work: impl FnOnce() -> T) -> T {
        let tell = |step| LISTENER.get().into_iter().for_each(|listener| listener(step));
        tell(Some(self));
        let result = work();
        tell(None);
        result
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compiling(path) => write!(f, "compiling {}", path.display()),
            Self::Linking => f.write_str("linking what is reached"),
            Self::Checking => f.write_str("checking"),
            Self::Generating(target) => write!(f, "making code for {target}"),
        }
    }
}

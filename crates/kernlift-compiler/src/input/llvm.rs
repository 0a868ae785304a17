//! Loads libLLVM while the first input's compiler runs.

use std::cell::OnceCell;
use std::path::Path;
use std::thread::{self, JoinHandle};

use kernlift_llvm::Session;

use super::sysroot;
use crate::{Error, Result};

pub struct Llvm {
    loading: Option<JoinHandle<()>>,
    session: OnceCell<Session>,
}

pub fn load_llvm() -> Result<&'static Path> {
    kernlift_llvm::load(sysroot().ok()).map_err(|error| Error::Input(error.0))
}

impl Llvm {
    pub fn start_loading() -> Self {
        Self { loading: Some(thread::spawn(|| drop(load_llvm()))), session: OnceCell::new() }
    }

    /// Waits for the library.
    pub fn session(&self) -> Result<&Session> {
        load_llvm()?;
        Ok(self.session.get_or_init(Session::start))
    }
}

impl Drop for Llvm {
    /// After an error the process may end, which is unsound in the middle of the library's initialisers.
    fn drop(&mut self) {
        drop(self.loading.take().map(JoinHandle::join));
    }
}

//! The order of the steps that are the same for every target.

use crate::{EntryRequest, Error, Options, Program, Result, Sources};

pub fn lift(_: &Sources, _: &[EntryRequest], _: &Options) -> Result<Program> {
    Err(Error::Internal("reading inputs is not written yet".into()))
}

//! Collects what a launch's items print, and writes it in the order of the items.

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use kernlift_bundle::abi;

use crate::{Buffer, Device, Error, Result};

/// A small heap does not limit printing further than this.
const LEAST_BYTES: u64 = 16 << 20;
const HEADER_WORDS: usize = size_of::<abi::Console>() / 8;

/// Where an item printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Output,
    /// Standard error.
    Error,
}

impl Stream {
    /// Writes `text` to this process's own stream, and flushes that.
    #[doc(hidden)]
    pub fn write(self, text: &[u8]) -> io::Result<()> {
        match self {
            Self::Output => io::stdout().write_all(text).and_then(|()| io::stdout().flush()),
            Self::Error => io::stderr().write_all(text),
        }
    }
}

type WriteText = dyn Fn(Stream, &[u8]) -> io::Result<()> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Printer(pub Arc<WriteText>);

impl Default for Printer {
    fn default() -> Self {
        Self(Arc::new(Stream::write))
    }
}

impl fmt::Debug for Printer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Printer")
    }
}

/// It is empty between launches.
pub(crate) struct Console(Buffer<u64>);

struct Record<'a> {
    item: u64,
    stream: Stream,
    text: &'a [u8],
}

impl Console {
    pub fn new(device: &Device, heap_bytes: u64) -> Result<Self> {
        let bytes = heap_bytes.max(LEAST_BYTES);
        let no_room = |_| device.info().out_of_memory(format!("{bytes} bytes to print to"));
        let mut console = Self(device.unwritten(HEADER_WORDS + bytes as usize / 8).map_err(no_room)?);
        console.clear()?;
        Ok(console)
    }

    pub fn address(&self) -> u64 {
        self.0.address()
    }

    fn clear(&mut self) -> Result<()> {
        let header: [u64; HEADER_WORDS] = [(self.0.len() - HEADER_WORDS) as u64 * 8, 0, u64::MAX];
        // SAFETY: the buffer starts with the header, and is borrowed exclusively.
        unsafe { self.0.device.driver.write(self.address(), bytemuck::cast_slice(&header)) }
    }

    fn read(&self, words: &mut [u64]) -> Result<()> {
        let length = words.len().min(self.0.len());
        // SAFETY: no more is read than the buffer has, and only what code has written.
        unsafe { self.0.device.driver.read(self.address(), bytemuck::cast_slice_mut(&mut words[..length])) }
    }

    /// Prints the text of every item that is whole.
    pub fn drain(&mut self, printer: &Printer) -> Result<()> {
        let mut header = [0; HEADER_WORDS];
        self.read(&mut header)?;
        let [capacity, used, cut_item] = header;
        if used == 0 {
            return Ok(());
        }
        let mut words = vec![0; HEADER_WORDS + (used.min(capacity) as usize / 8).min(self.0.len())];
        self.read(&mut words)?;
        self.clear()?;

        let mut records = records(&words[HEADER_WORDS..]);
        records.retain(|record| record.item < cut_item);
        records.sort_by_key(|record| record.item);
        for run in records.chunk_by(|one, next| one.stream == next.stream) {
            let text: Vec<u8> = run.iter().flat_map(|record| record.text).copied().collect();
            (printer.0)(run[0].stream, &text)
                .map_err(|error| Error::Printing(format!("cannot write what the kernel printed: {error}")))?;
        }
        if used <= capacity {
            return Ok(());
        }
        Err(Error::Printing(format!(
            "what item {cut_item} and later ones printed is lost: it all takes {used} bytes, and there is room for \
             {capacity}\n  = help: there is as much room as the heap has; `--heap` sets that"
        )))
    }
}

/// The record that did not fit has only its label, and is the last.
fn records(mut words: &[u64]) -> Vec<Record<'_>> {
    let mut records = Vec::new();
    while let Some(&label) = words.split_off_first() {
        let (item, is_error, length) = abi::Console::label(label);
        let Some(text) = words.split_off(..length.div_ceil(8)) else { break };
        let stream = if is_error { Stream::Error } else { Stream::Output };
        records.push(Record { item, stream, text: &bytemuck::cast_slice(text)[..length] });
    }
    records
}

//! Streams and events. Work is put off for as long as the rules allow, so that a missing wait shows.

use std::mem;
use std::time::Instant;

use kernlift_ptx_sim::{self as sim, ErrorKind};

use crate::context::Context;
use crate::driver::Handle;
use crate::status::{Result, Status, require};

const DEFAULT_STREAM: Handle = 0;

pub type Work = Box<dyn FnOnce(&mut Context) -> std::result::Result<(), sim::Error> + Send>;

#[derive(Clone, Copy)]
pub enum Event {
    Unrecorded,
    Queued,
    Passed(Instant),
}

impl Context {
    pub fn enqueue(&mut self, stream: Handle, work: Work) -> Result {
        self.check_stream(stream)?;
        self.queue.push((stream, work));
        Ok(())
    }

    /// Runs the stream's work, and of other streams' only what it must wait for.
    pub fn synchronize(&mut self, stream: Handle) -> Result {
        self.check_stream(stream)?;
        let is_blocking = |stream| self.streams.get(&stream) == Some(&true);
        let ordered =
            |a, b| a == b || (a == DEFAULT_STREAM && is_blocking(b)) || (b == DEFAULT_STREAM && is_blocking(a));
        let (mut awaited, mut due) = (vec![stream], Vec::new());
        for (stream, work) in mem::take(&mut self.queue).into_iter().rev() {
            if awaited.iter().any(|&later| ordered(stream, later)) {
                awaited.push(stream);
                due.push(work);
            } else {
                self.queue.insert(0, (stream, work));
            }
        }
        due.into_iter().rev().try_for_each(|work| work(self)).map_err(|error| {
            eprintln!("libcuda stand-in: {error}");
            *self.crash.insert(match error.kind() {
                ErrorKind::OutOfBounds | ErrorKind::HostPointer | ErrorKind::UseAfterFree => Status::IllegalAddress,
                _ => Status::LaunchFailed,
            })
        })
    }

    pub fn record(&mut self, event: Handle, stream: Handle) -> Result {
        require(self.events.contains_key(&event), Status::InvalidHandle)?;
        let pass = move |context: &mut Self| {
            context.events.entry(event).and_modify(|state| *state = Event::Passed(Instant::now()));
            Ok(())
        };
        self.enqueue(stream, Box::new(pass))?;
        self.events.insert(event, Event::Queued);
        Ok(())
    }

    pub fn milliseconds_between(&self, start: Handle, end: Handle) -> Result<f32> {
        let time = |event| match self.events.get(&event) {
            Some(Event::Passed(time)) => Ok(*time),
            Some(Event::Queued) => Err(Status::NotReady),
            Some(Event::Unrecorded) | None => Err(Status::InvalidHandle),
        };
        Ok(time(end)?.duration_since(time(start)?).as_secs_f32() * 1000.0)
    }

    fn check_stream(&self, stream: Handle) -> Result {
        require(stream == DEFAULT_STREAM || self.streams.contains_key(&stream), Status::InvalidHandle)
    }
}

//! Reductions and scans. How values are grouped depends only on their number, so every device gives the same bits.

use super::items::{Access, Items};
use super::launch::Launch;
use crate::{Buffer, Device, Plain, Result};

/// How many neighbours one item combines, from left to right. Results depend on it, so it must never change.
const RUN: usize = 32;

/// Values that a launch is ready to read.
struct Level<'a, A> {
    launch: Launch<'a>,
    items: A,
    count: usize,
}

impl Device {
    /// Combines all `items` into one value, and waits for it.
    ///
    /// `combine` should be associative, and `identity` should change no value that it is combined with. The order
    /// of the items is kept. Each run of 32 is combined from the left, starting with `identity`, and then the
    /// results likewise, so that a sum of floats has the same bits on every device.
    ///
    /// ```
    /// let device = kernlift::Device::default()?;
    /// let squares = device.map(1..101, |i: u32| i * i)?;
    /// assert_eq!(device.reduce(&squares, 0, |a, b| a + b)?, 338_350);
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    pub fn reduce<I, F, T>(&self, items: I, identity: T, combine: F) -> Result<T>
    where
        I: Items<Item = T>,
        F: Fn(T, T) -> T + Sync,
        T: Plain,
    {
        // SAFETY: the level ends within this call.
        let mut totals = unsafe { Level::of(self, items) }?.totals(identity, &combine)?;
        while totals.len() > 1 {
            // SAFETY: likewise.
            totals = unsafe { Level::of(self, &totals) }?.totals(identity, &combine)?;
        }
        Ok(totals.to_vec()?.pop().unwrap_or(identity))
    }

    /// Queues the running totals of `items`: each element combines its own item and all before it.
    ///
    /// The arguments are as for [`Device::reduce`], and every device gives the same bits.
    ///
    /// ```
    /// let device = kernlift::Device::default()?;
    /// assert_eq!(device.scan(&[3, 1, 4, 1], 0, |a, b| a + b)?.to_vec()?, [3, 4, 8, 9]);
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    pub fn scan<I, F, T>(&self, items: I, identity: T, combine: F) -> Result<Buffer<T>>
    where
        I: Items<Item = T>,
        F: Fn(T, T) -> T + Sync,
        T: Plain,
    {
        // SAFETY: the level ends within this call.
        unsafe { Level::of(self, items) }?.scan(identity, &combine)
    }
}

impl<'a, T: Plain, A: Access<Item = T>> Level<'a, A> {
    /// # Safety
    /// What `items` borrows stays borrowed for as long as the level lives.
    unsafe fn of(device: &'a Device, items: impl Items<Access = A>) -> Result<Self> {
        let mut launch = Launch::on(device);
        // SAFETY: the caller's promise is the same.
        let (items, count) = unsafe { launch.over(items) }?;
        Ok(Self { launch, items, count })
    }

    /// One value for each run.
    fn totals<F: Fn(T, T) -> T + Sync>(&self, identity: T, function: &F) -> Result<Buffer<T>> {
        let (mut launch, items, count) = (self.launch.clone(), &self.items, self.count);
        let mut buffer = launch.device.unwritten::<T>(count.div_ceil(RUN))?;
        let results = launch.write(&mut buffer);
        launch.items(buffer.len(), move |run| {
            let mut total = identity;
            for index in run * RUN..count.min(run * RUN + RUN) {
                // SAFETY: the index is below the count, and the item is `Copy`.
                total = function(total, unsafe { items.get(index) });
            }
            // SAFETY: each run has its own element.
            unsafe { results.at(run).write(total) }
        })?;
        Ok(buffer)
    }

    fn scan<F: Fn(T, T) -> T + Sync>(&self, identity: T, function: &F) -> Result<Buffer<T>> {
        let (mut launch, items, count) = (self.launch.clone(), &self.items, self.count);
        let device = launch.device;
        let ends = if count > RUN {
            let totals = self.totals(identity, function)?;
            // SAFETY: the level ends before the totals do.
            unsafe { Level::of(device, &totals) }?.scan(identity, function)?
        } else {
            device.unwritten(0)?
        };
        let mut buffer = device.unwritten::<T>(count)?;
        let (ends, results) = (launch.read(&ends), launch.write(&mut buffer));
        launch.items(count.div_ceil(RUN), move |run| {
            // SAFETY: there is an end for each run if there are several.
            let mut total = if run == 0 { identity } else { unsafe { ends.get(run - 1) } };
            for index in run * RUN..count.min(run * RUN + RUN) {
                // SAFETY: the index is below the count and in this run alone, and the item is `Copy`.
                unsafe {
                    total = function(total, items.get(index));
                    results.at(index).write(total);
                }
            }
        })?;
        Ok(buffer)
    }
}

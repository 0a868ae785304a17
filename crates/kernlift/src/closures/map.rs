//! Calling a closure once for each item.

use super::items::{Access, Items};
use super::launch::Launch;
use crate::{Buffer, Device, Plain, Result};

impl Device {
    /// Queues a call of `function` for each of `items`, and returns the buffer that will hold the results.
    ///
    /// What the closure captures is copied now. If an item panics, reading the buffer gives the fault.
    ///
    /// ```
    /// let device = kernlift::Device::default()?;
    /// let gain = 0.5;
    /// let halves = device.map(&[2.0f32, 4.0, 6.0], |x| x * gain)?;
    /// assert_eq!(halves.to_vec()?, [1.0, 2.0, 3.0]);
    ///
    /// let table = device.map([0..3, 0..2], |[x, y]| halves[x] + 10.0 * y as f32)?;
    /// assert_eq!(table.to_vec()?, [1.0, 2.0, 3.0, 11.0, 12.0, 13.0]);
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    pub fn map<I, F, R>(&self, items: I, function: F) -> Result<Buffer<R>>
    where
        I: Items,
        F: Fn(I::Item) -> R + Sync,
        R: Plain,
    {
        let mut launch = Launch::on(self);
        // SAFETY: the launch ends within this call.
        let (items, count) = unsafe { launch.over(items) }?;
        let mut buffer = self.unwritten::<R>(count)?;
        let results = launch.write(&mut buffer);
        // SAFETY: each index below the count comes once, and has its own element.
        launch.items(count, move |index| unsafe { results.at(index).write(function(items.get(index))) })?;
        Ok(buffer)
    }

    /// Queues a call of `function` for each of `items`.
    ///
    /// ```
    /// let device = kernlift::Device::default()?;
    /// let speeds = device.upload(&[1.0f32, -2.0])?;
    /// let mut places = device.zeroed::<f32>(2)?;
    /// device.for_each((&mut places, &speeds), |(place, speed)| *place += 0.5 * speed)?;
    /// assert_eq!(places.to_vec()?, [0.5, -1.0]);
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    ///
    /// An item can write only what it is given, so items cannot race. It cannot write what it captures,
    ///
    /// ```compile_fail,E0594
    /// # let device = kernlift::Device::default()?;
    /// let mut totals = device.zeroed::<u32>(1)?;
    /// device.for_each(0..100, |i: u32| totals[0] += i)?;
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    ///
    /// nor read a buffer that other items write:
    ///
    /// ```compile_fail,E0502
    /// # let device = kernlift::Device::default()?;
    /// let mut values = device.zeroed::<u32>(100)?;
    /// device.for_each(&mut values, |value| *value += values[0])?;
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    pub fn for_each<I, F>(&self, items: I, function: F) -> Result<()>
    where
        I: Items,
        F: Fn(I::Item) + Sync,
    {
        let mut launch = Launch::on(self);
        // SAFETY: the launch ends within this call.
        let (items, count) = unsafe { launch.over(items) }?;
        // SAFETY: each index below the count comes once.
        launch.items(count, move |index| function(unsafe { items.get(index) }))
    }

    /// [`Device::map`] over two sets of items, which are equally long. A tuple zips up to six.
    ///
    /// ```
    /// let device = kernlift::Device::default()?;
    /// assert_eq!(device.zip(&[1, 2], &[10, 20], |a, b| a + b)?.to_vec()?, [11, 22]);
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    pub fn zip<A, B, F, R>(&self, first: A, second: B, function: F) -> Result<Buffer<R>>
    where
        A: Items,
        B: Items,
        F: Fn(A::Item, B::Item) -> R + Sync,
        R: Plain,
    {
        self.map((first, second), move |(first, second)| function(first, second))
    }

    /// Waits for all queued launches, and gives the first error among them that no buffer has given yet.
    ///
    /// ```
    /// let device = kernlift::Device::default()?;
    /// device.for_each(0..100, |i| assert!(i < 70, "{i} is too much"))?;
    /// let Err(kernlift::Error::Fault(fault)) = device.wait() else { panic!() };
    /// assert_eq!((fault.item, &*fault.message), (70, "70 is too much"));
    /// # Ok::<(), kernlift::Error>(())
    /// ```
    pub fn wait(&self) -> Result<()> {
        self.queue().wait()
    }
}

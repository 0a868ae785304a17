//! Runs a recording on each device that it has code for.

use std::io;
use std::mem::discriminant;
use std::path::Path;
use std::sync::mpsc;

use anyhow::{Context, Result, bail, ensure};
use kernlift::{Device, DeviceInfo, Error, Grid, Kernel, Stream};

use crate::{Build, Fault, Launch, Recording, Shape};

/// For each launch, the first output that was right, and where it ran.
type Agreed = Vec<Option<(String, Vec<u64>)>>;

impl Recording {
    /// The error has a line for each build and device that went wrong.
    ///
    /// # Safety
    /// The bundles are those of cases, which read only their input and write only their output.
    pub unsafe fn check_on(&self, devices: &[DeviceInfo]) -> Result<()> {
        let mut agreed = vec![None; self.launches.len()];
        let mut failures = Vec::new();
        for info in devices {
            let is_of_its_kind = |target| discriminant(&target) == discriminant(&info.target);
            for build in self.builds.iter().filter(|it| it.bundle.code.iter().any(|code| is_of_its_kind(code.target))) {
                let name = format!("{} on {}", build.name, info.name);
                // SAFETY: the caller's promise is the same.
                if let Err(error) = unsafe { self.check_build(&name, build, &info.name, &mut agreed) } {
                    failures.push(format!("{name}: {error:#}"));
                }
            }
        }
        ensure!(failures.is_empty(), failures.join("\n"));
        ensure!(agreed.iter().any(Option::is_some), "no device here runs this case's code");
        Ok(())
    }

    unsafe fn check_build(&self, name: &str, build: &Build, device: &str, agreed: &mut Agreed) -> Result<()> {
        let device = Device::open(device)?;
        // SAFETY: the caller vouches for the bundle.
        let kernel = unsafe { device.load(&build.bundle) }?.kernel("kernel")?;
        for (launch, agreed) in self.launches.iter().zip(agreed) {
            // SAFETY: as above.
            let output = unsafe { self.launch(&device, &kernel, launch) }.context(launch.name.clone())?;
            self.compare(&output, &launch.output, self.ulps)
                .with_context(|| format!("{} differs from native code", launch.name))?;
            if launch.fault.is_none() {
                let (other, theirs) = agreed.get_or_insert_with(|| (name.to_owned(), output.clone()));
                self.compare(&output, theirs, 0).with_context(|| format!("{} differs from {other}", launch.name))?;
            }
        }
        Ok(())
    }

    /// Returns the output, if the launch ended as it should.
    unsafe fn launch(&self, device: &Device, kernel: &Kernel, launch: &Launch) -> Result<Vec<u64>> {
        let input = device.upload(&launch.input)?;
        let output = device.zeroed::<u64>(launch.shape.items() * self.words)?;
        let args = [(&input).into(), (&output).into()];
        let (sender, printed) = mpsc::channel();
        let kernel = kernel
            .clone()
            .printing_to(move |stream, text| sender.send((stream, text.to_vec())).map_err(io::Error::other));
        // SAFETY: the caller vouches for the kernel, and the buffers have the sizes that a case may count on.
        let result = unsafe {
            match launch.shape {
                Shape::Items(count) => kernel.launch_map(count as u64, &args),
                Shape::Grid { blocks, threads, shared_bytes } => {
                    kernel.launch_grid(Grid::new(blocks, threads).with_shared_bytes(shared_bytes), &args)
                }
            }
        };
        match (result, &launch.fault) {
            (Ok(_), None) => {}
            (Ok(_), Some(_)) => bail!("nothing failed"),
            (Err(Error::Fault(fault)), Some(expected)) => expected.check(&fault)?,
            (Err(error), _) => return Err(error.into()),
        }
        launch.check_printed(&printed.try_iter().collect::<Vec<_>>())?;
        Ok(output.to_vec()?)
    }

    fn compare(&self, given: &[u64], wanted: &[u64], ulps: u64) -> Result<()> {
        if let Some(at) = given.iter().zip(wanted).position(|(given, wanted)| given.abs_diff(*wanted) > ulps) {
            let (item, word) = (at / self.words, at % self.words);
            bail!("word {word} of item {item} is {:#x}, not {:#x}", given[at], wanted[at]);
        }
        Ok(())
    }
}

impl Launch {
    fn check_printed(&self, pieces: &[(Stream, Vec<u8>)]) -> Result<()> {
        for (stream, wanted) in [Stream::Output, Stream::Error].into_iter().zip(&self.printed) {
            let given = pieces.iter().filter(|piece| piece.0 == stream).flat_map(|piece| piece.1.clone());
            let given = String::from_utf8_lossy(&given.collect::<Vec<_>>()).into_owned();
            if given != *wanted && !(self.fault.is_some() && given.starts_with(wanted)) {
                let same = given.lines().zip(wanted.lines()).take_while(|(given, wanted)| given == wanted).count();
                let [given, wanted] = [&given, wanted].map(|text| text.lines().nth(same));
                bail!("line {} on {stream:?} is\n{given:?}, not\n{wanted:?}", same + 1);
            }
        }
        Ok(())
    }
}

impl Fault {
    fn check(&self, fault: &kernlift::Fault) -> Result<()> {
        let Self { item, file, line, location, message } = self;
        let is_in_place = fault.location.as_ref().is_some_and(|given| {
            Path::new(&given.file).ends_with(file)
                && given.line == *line
                && location.as_ref().is_none_or(|location| *location == given.to_string())
        });
        let place = location.clone().unwrap_or_else(|| format!("{file}:{line}"));
        ensure!(
            is_in_place && fault.item == *item && fault.message == *message,
            "`{fault}` should be `item {item} failed at {place}: {message}`"
        );
        Ok(())
    }
}

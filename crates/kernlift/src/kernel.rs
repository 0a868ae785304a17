//! Launching one entry.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use kernlift_bundle::{Entry, EntryKind, Target};

use crate::console::{Printer, Stream};
use crate::drivers::{Call, Shape, ptx_sim};
use crate::{Arg, Error, Grid, Module, Result, argument, number};

/// Only the device knows how long a loop is. These blocks and threads fill a large GPU, and any code fits such a block.
const GPU_LOOP_GRID: (u32, u32) = (2048, 128);
/// An OpenCL device may be a CPU, where each idle thread costs, as it does in the simulator.
const OPENCL_LOOP_GRID: (u32, u32) = (512, 64);
const SIMULATED_LOOP_GRID: (u32, u32) = (4, 64);
const LOOP_BLOCKS_PER_CORE: u32 = 8;

/// An entry of a [`Module`], which it keeps loaded.
///
/// Its [`EntryKind`] says whether [`launch_map`](Self::launch_map), [`launch_grid`](Self::launch_grid) or
/// [`launch_loop`](Self::launch_loop) runs it.
///
/// ```
/// use kernlift::{Device, Grid};
///
/// // Any compiler's PTX will do. In this one, thread `t` sets `out[t]` to `first + t`.
/// # let ptx = ".version 8.0\n.target sm_75\n.address_size 64
/// # .visible .entry count(.param .u32 first, .param .u64 out) {
/// #     .reg .b32 %r<2>; .reg .b64 %rd<1>;
/// #     mov.u32 %r0, %tid.x; ld.param.u32 %r1, [first]; add.u32 %r1, %r1, %r0;
/// #     ld.param.u64 %rd0, [out]; mad.wide.u32 %rd0, %r0, 4, %rd0; st.u32 [%rd0], %r1; ret;
/// # }";
/// let device = Device::open("ptx-sim")?;
/// let (count, out) = (device.load_ptx(ptx)?.kernel("count")?, device.zeroed::<u32>(4)?);
/// // SAFETY: each thread writes its own element.
/// unsafe { count.launch_grid(Grid::new([1, 1, 1], [4, 1, 1]), &[10.into(), (&out).into()]) }?;
/// assert_eq!(out.to_vec()?, [10, 11, 12, 13]);
/// # Ok::<(), kernlift::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Kernel {
    pub(crate) module: Module,
    pub(crate) index: usize,
    pub(crate) printer: Printer,
}

impl Kernel {
    /// The name, kind and parameters.
    pub fn entry(&self) -> &Entry {
        &self.module.entries()[self.index]
    }

    /// The same kernel, which hands what its items print to `write` rather than to this process's own streams.
    #[must_use]
    pub fn printing_to(self, write: impl Fn(Stream, &[u8]) -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self { printer: Printer(Arc::new(write)), ..self }
    }

    /// Calls a map once for each index below `items`, and returns the time that took on the device.
    ///
    /// `args` leaves out the index. If items fail, the others still run, and the lowest one is reported.
    ///
    /// # Safety
    /// With these arguments the code stays within its buffers and has no data race, between its own items or with
    /// another thread that uses the buffers. It may write to any buffer whose parameter is writable, so none of those
    /// is borrowed as a slice.
    pub unsafe fn launch_map(&self, items: u64, args: &[Arg]) -> Result<Duration> {
        let name = &self.entry().name;
        let EntryKind::Map { index } = self.entry().kind else {
            return Err(self.wrong_launch("an item count"));
        };
        let most = *number::range(index).end();
        if i128::from(items) > most {
            return Err(Error::Usage(format!(
                "`{name}` has an index of type {index}, so it takes at most {most} items"
            )));
        }
        // SAFETY: the caller's promise is the same.
        unsafe { self.launch(Shape::Items { count: items, index }, args) }
    }

    /// Runs a kernel or a loop on every thread of `grid`, and returns the time that took on the device.
    ///
    /// # Safety
    /// As for [`Kernel::launch_map`].
    pub unsafe fn launch_grid(&self, grid: Grid, args: &[Arg]) -> Result<Duration> {
        match self.entry().kind {
            EntryKind::Map { .. } => return Err(self.wrong_launch("a grid and a block")),
            EntryKind::Loop if grid.blocks[1..] != [1, 1] || grid.threads[1..] != [1, 1] => {
                return Err(Error::Usage(format!("`{}` is a loop: its threads lie along x alone", self.entry().name)));
            }
            _ => {}
        }
        grid.check()?;
        let grid = grid.with_shared_bytes(grid.shared_bytes.saturating_add(argument::shared_bytes(self.entry(), args)));
        // SAFETY: the caller's promise is the same.
        unsafe { self.launch(Shape::Grid(grid), args) }
    }

    /// Runs a loop on as many threads as suit the device, and returns the time that took there.
    ///
    /// # Safety
    /// As for [`Kernel::launch_map`], where each iteration is an item.
    pub unsafe fn launch_loop(&self, args: &[Arg]) -> Result<Duration> {
        if self.entry().kind != EntryKind::Loop {
            return Err(self.wrong_launch("a loop's launch"));
        }
        let (module, info) = (&self.module.0, self.module.0.device.info());
        let (blocks, threads) = match info.target {
            Target::Cpu(_) => {
                (rayon::current_num_threads() as u32 * LOOP_BLOCKS_PER_CORE, module.needs[self.index].lanes)
            }
            _ if info.name == ptx_sim::NAME => SIMULATED_LOOP_GRID,
            Target::OpenCl => OPENCL_LOOP_GRID,
            _ => GPU_LOOP_GRID,
        };
        // SAFETY: the caller's promise is the same.
        unsafe { self.launch_grid(Grid::new([blocks, 1, 1], [threads.max(1), 1, 1]), args) }
    }

    fn wrong_launch(&self, given: &str) -> Error {
        let (kind, wanted) = match self.entry().kind {
            EntryKind::Map { .. } => ("map", "an item count"),
            EntryKind::Loop => ("loop", "its count from its arguments"),
            _ => ("kernel", "a grid and a block"),
        };
        Error::Usage(format!("`{}` is a {kind}: it takes {wanted}, not {given}", self.entry().name))
    }

    unsafe fn launch(&self, shape: Shape, args: &[Arg]) -> Result<Duration> {
        let module = &*self.module.0;
        let (params, structs) = argument::bind(self.entry(), &module.device, args)?;
        if let Shape::Items { count: 0, .. } = shape {
            return Ok(Duration::ZERO);
        }
        let call = Call {
            symbol: &self.entry().symbol,
            needs: module.needs[self.index],
            shape,
            params,
            stack_bytes: None,
            is_timed: true,
        };
        // SAFETY: the parameters match the signature, and the caller vouches for what the code does with them.
        let result = unsafe { module.instance.launch(&call, &module.manifest, &self.printer) };
        let has_results = matches!(result, Ok(_) | Err(Error::Fault(_) | Error::Printing(_)));
        let copied = if has_results { structs.copy_back() } else { Ok(()) };
        result.and_then(|time| copied.map(|()| time))
    }
}

impl Module {
    /// # Safety
    /// The entry is a closure's, and is sound to run with this shape on the captures at `closure`.
    pub(crate) unsafe fn launch_closure(
        &self,
        index: usize,
        shape: Shape,
        closure: u64,
        stack_bytes: Option<u64>,
    ) -> Result<()> {
        let (module, params) = (&*self.0, vec![closure.to_le_bytes().to_vec()]);
        let call = Call {
            symbol: &self.entries()[index].symbol,
            needs: module.needs[index],
            shape,
            params,
            stack_bytes,
            is_timed: false,
        };
        // SAFETY: the caller's promise is the same.
        unsafe { module.instance.launch(&call, &module.manifest, &Printer::default()) }.map(drop)
    }
}

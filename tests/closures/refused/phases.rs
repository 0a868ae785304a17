use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

static BLOCKS: AtomicU32 = AtomicU32::new(0);

fn main() -> kernlift::Result<()> {
    let device = kernlift::Device::default()?;
    device.map_blocks([64], [32], (), |block, ()| {
        let sum = AtomicU32::new(0);
        block.phase(|_| sum.fetch_add(1, Relaxed)); //~ a phase captures a cell or an atomic
        BLOCKS.fetch_add(1, Relaxed); //~ it uses a mutable static between phases
        println!("{}", block.index()[0]); //~ it prints between phases
    })?;
    Ok(())
}

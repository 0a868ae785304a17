//! An annotator of one's own, which tells each GPU's compiler how large a block can be. It prints the PTX of the
//! kernels that a file marks: `cargo run -p kernlift-compiler --example launch_bounds FILE`.

use kernlift::Target;
use kernlift_compiler::annotator::{self, Annotator, KernelFunction};
use kernlift_compiler::{Options, Program, Result, Sources};

pub struct LaunchBounds {
    pub threads: u32,
}

impl Annotator for LaunchBounds {
    fn annotate(&self, kernel: &mut KernelFunction) {
        annotator::built_in(kernel.target()).annotate(kernel);
        match kernel.target() {
            Target::Nvidia(_) => kernel.set_attribute("nvvm.maxntid", &self.threads.to_string()),
            Target::Amd { .. } => kernel.set_attribute("amdgpu-flat-work-group-size", &format!("1,{}", self.threads)),
            _ => {}
        }
    }
}

pub fn main() -> Result<()> {
    let mut sources = Sources::default();
    sources.paths.extend(std::env::args_os().skip(1).map(Into::into));
    let mut program = Program::lift(&sources, &[], &Options::default())?;
    program.set_annotator(LaunchBounds { threads: 128 });
    print!("{}", String::from_utf8_lossy(&program.code(Target::Nvidia(75))?.bytes));
    Ok(())
}

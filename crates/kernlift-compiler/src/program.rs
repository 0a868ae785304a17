//! Code that is ready for any target.

use kernlift_bundle::{Bundle, Code, Manifest, Target};
use kernlift_llvm::Module;

use crate::annotator::Annotator;
use crate::progress::Step;
use crate::{EntryRequest, Options, Result, Sources, pipeline, targets};

/// The entries and all that they reach, with no dependency on the host.
pub struct Program {
    /// Verified, with line tables only. Each entry is an external function under its [`kernlift_bundle::Entry::symbol`],
    /// with the signature of its source, and nothing in the module calls it. Every other definition is internal.
    /// What is only declared is a portable intrinsic, one of [`crate::builtins`], or a routine of [`crate::support`].
    pub(crate) module: Module,
    pub(crate) manifest: Manifest,
    pub(crate) options: Options,
    pub(crate) annotator: Option<Box<dyn Annotator>>,
}

impl Program {
    /// With no `entries`, those that the input marks are taken.
    pub fn lift(sources: &Sources, entries: &[EntryRequest], options: &Options) -> Result<Self> {
        pipeline::lift(sources, entries, options)
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Replaces [`Options::vector_width`] for the code that is made from now on.
    pub fn set_vector_width(&mut self, width: Option<u32>) {
        self.options.vector_width = width;
    }

    /// Replaces each target's own annotator for the code that is made from now on.
    pub fn set_annotator(&mut self, annotator: impl Annotator + 'static) {
        self.annotator = Some(Box::new(annotator));
    }

    /// PTX, an AMD code object, or a shared object.
    pub fn code(&self, target: Target) -> Result<Code> {
        Step::Generating(target).run(|| targets::code(self, target))
    }

    /// The optimised LLVM IR that [`Self::code`] is made from.
    pub fn ir(&self, target: Target) -> Result<String> {
        Step::Generating(target).run(|| targets::ir(self, target))
    }

    pub fn bundle(&self, targets: &[Target]) -> Result<Bundle> {
        let code = targets.iter().map(|&target| self.code(target)).collect::<Result<_>>()?;
        Ok(Bundle { manifest: self.manifest.clone(), code })
    }
}

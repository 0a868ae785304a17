//! The order of the steps that are the same for every target.

use std::collections::HashSet;

use kernlift_bundle::{FaultSite, Manifest};
use kernlift_llvm::{Module, Session};

use crate::entries::{self, Chosen, Loaded, Lookup};
use crate::input::{self, Extent, Llvm, Mir};
use crate::link::{self, Formatters, Library};
use crate::progress::Step;
use crate::stubs::Stubs;
use crate::{EntryRequest, Options, Program, Result, Sources, check, loops, passes, printing};

/// The entries and all that they reach, after the passes but before the check.
pub struct Linked {
    pub module: Module,
    pub entries: Vec<Loaded>,
    pub library: Library,
    pub fault_sites: Vec<FaultSite>,
    /// The variables of the static constructors that cannot run.
    left_unconstructed: HashSet<String>,
}

pub fn lift(sources: &Sources, requests: &[EntryRequest], options: &Options) -> Result<Program> {
    let linked = link(sources, requests, options)?;
    Step::Checking.run(|| linked.finish(options))
}

pub fn link(sources: &Sources, requests: &[EntryRequest], options: &Options) -> Result<Linked> {
    let llvm = Llvm::start_loading();
    let mir = if options.stubs.is_empty() { Mir::Optimised } else { Mir::AsWritten };
    let (library, chosen) = read_until_found(&llvm, sources, requests, mir)?;
    let mut linked = Step::Linking.run(|| link_chosen(llvm.session()?, library, chosen, options))?;
    entries::describe_structs(&linked.module, &mut linked.entries, options.wrap_kernels);
    Ok(linked)
}

pub fn link_chosen(session: &Session, mut library: Library, chosen: Vec<Chosen>, options: &Options) -> Result<Linked> {
    let module = link::empty_module(session);
    let mut stubs = Stubs::new(&options.stubs, &library, &chosen)?;
    let entries = entries::load(&module, &mut library, chosen)?;

    let mut fault_sites = Vec::new();
    link_and_simplify(&module, &mut library, &mut stubs, options, &mut fault_sites)?;
    let left_unconstructed = library.add_constructors(&module)?;
    if module.function(passes::CONSTRUCTORS).is_some() {
        link_and_simplify(&module, &mut library, &mut stubs, options, &mut fault_sites)?;
    }
    stubs.reject_unmatched(&library)?;
    // A constructor may read those, and must be refused if it does.
    if left_unconstructed.is_empty() {
        passes::evaluate_constructors(&module)?;
    }
    passes::finish(&module, &mut fault_sites)?;
    Ok(Linked { module, entries, library, fault_sites, left_unconstructed })
}

impl Linked {
    pub fn check(&self, entries: &[Loaded]) -> Result<()> {
        check::run(&self.module, entries, &self.library, &self.left_unconstructed)
    }

    pub fn finish(self, options: &Options) -> Result<Program> {
        self.check(&self.entries)?;
        let Self { module, entries, library, mut fault_sites, .. } = self;

        loops::run(&module, &entries, &library)?;
        passes::lower(&module, &mut fault_sites)?;
        loops::number_by_iteration(&module, &Vec::from_iter(entries.iter().map(|entry| entry.function(&module))));
        link::internalise(&module)?;
        let entries = entries::export(&module, entries);
        module.run_passes("strip-nonlinetable-debuginfo", None)?;
        let module = passes::retype_soft_floats(module)?;
        module.verify()?;
        let manifest = Manifest { entries, fault_sites, heap_bytes: options.heap.map(|size| size.0) };
        Ok(Program { module, manifest, options: options.clone(), annotator: None })
    }
}

fn link_and_simplify(
    module: &Module,
    library: &mut Library,
    stubs: &mut Stubs,
    options: &Options,
    sites: &mut Vec<FaultSite>,
) -> Result<()> {
    library.link(module, Formatters::Defer)?;
    loop {
        stubs.apply(module)?;
        // rustc leaves dead blocks, with calls and clean-up code that must not count.
        module.run_passes("function(unreachableblockelim)", None)?;
        passes::run(module, options, sites)?;
        module.run_passes("globaldce", None)?;
        if !library.link(module, Formatters::Load)? && !printing::link(module)? {
            return Ok(());
        }
    }
}

/// Compiling what no one calls takes long, so it waits until an entry is not found without it.
fn read_until_found(
    llvm: &Llvm,
    sources: &Sources,
    requests: &[EntryRequest],
    mir: Mir,
) -> Result<(Library, Vec<Chosen>)> {
    let names: Vec<_> = requests.iter().map(EntryRequest::name).collect();
    let read = |extent| {
        let standard = input::standard_library_for(sources);
        input::read(llvm, sources, &names, extent, mir).map(|units| Library::new(units, standard))
    };
    let mut library = read(Extent::Usual)?;
    let is_missing = |request| matches!(entries::look_up(&library, request), Lookup::Missing);
    if requests.iter().any(is_missing) && input::has_more(sources) {
        library = read(Extent::Everything)?;
    }
    let chosen = entries::choose(&library, requests)?;
    Ok((library, chosen))
}

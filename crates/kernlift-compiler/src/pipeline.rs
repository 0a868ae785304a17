//! The order of the steps that are the same for every target.

use kernlift_bundle::{FaultSite, Manifest};
use kernlift_llvm::{Module, Session};

use crate::entries::{self, Chosen, Lookup};
use crate::input::{self, Extent};
use crate::link::{self, Formatters, Library};
use crate::{EntryRequest, Options, Program, Result, Sources, check, passes};

pub fn lift(sources: &Sources, requests: &[EntryRequest], options: &Options) -> Result<Program> {
    input::load_llvm()?;
    let session = Session::start();
    let (mut library, chosen) = read_until_found(&session, sources, requests)?;
    let module = link::empty_module(&session);
    let entries = entries::load(&module, &mut library, chosen)?;

    let mut fault_sites = Vec::new();
    link_and_simplify(&module, &mut library, options, &mut fault_sites)?;
    let left_unconstructed = library.add_constructors(&module)?;
    if module.function(passes::CONSTRUCTORS).is_some() {
        link_and_simplify(&module, &mut library, options, &mut fault_sites)?;
    }
    // A constructor may read those, and must be refused if it does.
    if left_unconstructed.is_empty() {
        passes::evaluate_constructors(&module)?;
    }
    passes::finish(&module, &mut fault_sites)?;
    check::run(&module, &entries, &library, &left_unconstructed)?;

    passes::lower(&module, &mut fault_sites)?;
    link::internalise(&module)?;
    let entries = entries::export(&module, entries);
    module.run_passes("strip-nonlinetable-debuginfo", None)?;
    let module = passes::retype_soft_floats(module)?;
    module.verify()?;
    let manifest = Manifest { entries, fault_sites, heap_bytes: options.heap.map(|size| size.0) };
    Ok(Program { module, manifest, options: options.clone() })
}

fn link_and_simplify(
    module: &Module,
    library: &mut Library,
    options: &Options,
    sites: &mut Vec<FaultSite>,
) -> Result<()> {
    library.link(module, Formatters::Defer)?;
    loop {
        // rustc leaves dead blocks, with calls and clean-up code that must not count.
        module.run_passes("function(unreachableblockelim)", None)?;
        passes::run(module, options, sites)?;
        module.run_passes("globaldce", None)?;
        if !library.link(module, Formatters::Load)? {
            return Ok(());
        }
    }
}

/// Compiling what no one calls takes long, so it waits until an entry is not found without it.
fn read_until_found(session: &Session, sources: &Sources, requests: &[EntryRequest]) -> Result<(Library, Vec<Chosen>)> {
    let read =
        |extent| Ok::<_, crate::Error>(Library::new(input::read(session, sources, extent)?, input::standard_library));
    let mut library = read(Extent::Usual)?;
    let is_missing = |request| matches!(entries::look_up(&library, request), Lookup::Missing);
    if requests.iter().any(is_missing) && input::has_more(sources) {
        library = read(Extent::Everything)?;
    }
    let chosen = entries::choose(&library, requests)?;
    Ok((library, chosen))
}

//! `.rlib` and `.a` files, whose members are bitcode or objects that may carry it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kernlift_llvm::Session;
use object::read::archive::{ArchiveFile, ArchiveMember, ArchiveOffset};
use object::{Object, ObjectSection, ObjectSymbol};

use super::{ir, rust, unreadable};
use crate::Result;
use crate::link::{Binding, Role, Symbol, Unit};

/// Where `-Cembed-bitcode` or `-fembed-bitcode`, and `-ffat-lto-objects`, put it.
const BITCODE_SECTIONS: [&str; 2] = [".llvmbc", ".llvm.lto"];
const METADATA_MEMBER: &[u8] = b"lib.rmeta";

/// Reads every member whole, so that any function can be an entry.
pub fn read_own(session: &Session, path: &Path) -> Result<Vec<Unit>> {
    let bytes = super::read_file(path)?;
    let archive = ArchiveFile::parse(&*bytes).map_err(|error| unreadable(path, error))?;
    // A Rust static library holds a copy of the standard library.
    let standard_rlibs = rust::toolchain_rlibs().unwrap_or_default();
    let standard: Vec<_> = standard_rlibs.iter().map(|rlib| format!("{}.", file_stem(rlib))).collect();
    let mut units = Vec::new();
    for member in archive.members() {
        let member = member.map_err(|error| unreadable(path, error))?;
        if standard.iter().any(|prefix| member.name().starts_with(prefix.as_bytes())) {
            continue;
        }
        let (origin, data) = (origin(path, &member), contents(path, &member, &bytes)?);
        units.push(match bitcode_in(&data) {
            Some(bitcode) => ir::read(session, origin, bitcode, Role::Member)?,
            None => {
                Unit { origin, role: Role::Member, bitcode: None, symbols: exports(&data), constructors: Vec::new() }
            }
        });
    }
    Ok(units)
}

/// Reads only the archive's index. A member is parsed when one of its symbols is needed.
pub fn read_listed(path: &Path, role: Role) -> Result<Vec<Unit>> {
    let bytes = super::read_file(path)?;
    let damaged = |error| unreadable(path, error);
    let archive = ArchiveFile::parse(&*bytes).map_err(damaged)?;
    let mut members = BTreeMap::<u64, Vec<Symbol>>::new();
    for symbol in archive.symbols().map_err(damaged)?.into_iter().flatten() {
        let symbol = symbol.map_err(damaged)?;
        let name = String::from_utf8_lossy(symbol.name()).into_owned();
        members.entry(symbol.offset().0).or_default().push(Symbol::listed(name, Binding::Strong));
    }
    let unit = |(offset, symbols)| {
        let member = archive.member(ArchiveOffset(offset)).map_err(damaged)?;
        let bitcode = bitcode_in(&contents(path, &member, &bytes)?).map(<[u8]>::to_vec);
        Ok(Unit { origin: origin(path, &member), role, bitcode, symbols, constructors: Vec::new() })
    };
    members.into_iter().map(unit).collect()
}

/// The rlibs near `rlib` that it was built against. Its metadata names each by the hash in its file name.
pub fn dependencies_beside(rlib: &Path) -> Result<Vec<Unit>> {
    let bytes = super::read_file(rlib)?;
    let members = ArchiveFile::parse(&*bytes).map_err(|error| unreadable(rlib, error))?.members();
    let metadata = members.flatten().find(|member| member.name() == METADATA_MEMBER);
    let metadata = metadata.and_then(|member| member.data(&*bytes).ok()).unwrap_or_default();
    let mut units = Vec::new();
    for file in
        folders_beside(rlib).iter().flat_map(|folder| super::files_in(folder)).filter(|file| super::is_rlib(file))
    {
        let stem = file_stem(&file);
        let mark = stem.rsplit('-').next().unwrap_or_default();
        if stem != file_stem(rlib) && memchr::memmem::find(metadata, mark.as_bytes()).is_some() {
            units.extend(read_listed(&file, Role::Dependency)?);
        }
    }
    Ok(units)
}

/// Where rustc and cargo leave the dependencies of `rlib`.
pub fn folders_beside(rlib: &Path) -> [PathBuf; 2] {
    let folder = Path::new(".").join(rlib.parent().unwrap_or(rlib));
    [folder.join("deps"), folder]
}

pub fn crate_name(rlib: &Path) -> String {
    file_stem(rlib).split('-').next().unwrap_or_default().to_owned()
}

/// Without the `lib` in front.
fn file_stem(rlib: &Path) -> String {
    let stem = rlib.file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_prefix("lib").unwrap_or(&stem).to_owned()
}

fn origin(archive: &Path, member: &ArchiveMember) -> String {
    let name = String::from_utf8_lossy(member.name());
    // The names of rustc's own members tell the user nothing.
    if name.ends_with(".rcgu.o") { archive.display().to_string() } else { format!("{}({name})", archive.display()) }
}

fn contents<'a>(archive: &Path, member: &ArchiveMember<'a>, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
    if member.is_thin() {
        return super::read_file(&archive.with_file_name(&*String::from_utf8_lossy(member.name()))).map(Cow::Owned);
    }
    member.data(bytes).map(Cow::Borrowed).map_err(|error| unreadable(archive, error))
}

fn bitcode_in(member: &[u8]) -> Option<&[u8]> {
    let in_section = || {
        let object = object::File::parse(member).ok()?;
        BITCODE_SECTIONS.into_iter().find_map(|name| object.section_by_name(name)?.data().ok())
    };
    Some(in_section().unwrap_or(member)).filter(|bytes| ir::is_bitcode(bytes))
}

fn exports(member: &[u8]) -> Vec<Symbol> {
    let Ok(object) = object::File::parse(member) else { return Vec::new() };
    let defined = object.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
    let binding = |is_weak| if is_weak { Binding::Inline } else { Binding::Strong };
    defined
        .filter_map(|symbol| Some(Symbol::listed(symbol.name().ok()?.to_owned(), binding(symbol.is_weak()))))
        .collect()
}

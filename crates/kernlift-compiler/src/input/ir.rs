//! LLVM IR, as text or as bitcode.

use kernlift_llvm::{Module, Session};

use super::nvptx;
use crate::link::{Role, Unit};
use crate::{Error, Result};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// LLVM's parser recurses without a limit of its own.
const MAX_NESTING: usize = 1000;

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xC0\xDE")
}

pub fn read(session: &Session, origin: String, bytes: &[u8], role: Role) -> Result<Unit> {
    Ok(match parse_and_adapt(session, &origin, bytes)? {
        (module, false) if is_bitcode(bytes) => Unit::stored_as(bytes.to_vec(), &module, origin, role),
        (module, _) => Unit::of(&module, origin, role),
    })
}

pub fn parse(session: &Session, origin: &str, bytes: &[u8]) -> Result<Module> {
    parse_and_adapt(session, origin, bytes).map(|(module, _)| module)
}

/// Also returns whether the module had to be changed.
fn parse_and_adapt(session: &Session, origin: &str, bytes: &[u8]) -> Result<(Module, bool)> {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    if !is_bitcode(bytes) && nests_too_deeply(bytes) {
        return Err(Error::Input(format!("cannot read {origin}: its brackets nest over the limit of {MAX_NESTING}")));
    }
    let module = Module::parse(session, origin, bytes).map_err(|error| {
        let cause = if is_bitcode(bytes) { "damaged, or written by an LLVM newer than 22" } else { "not LLVM IR" };
        Error::Input(format!("cannot read {origin}: it is {cause}\n{error}"))
    })?;
    let is_invalid = module.verify().is_err();
    if is_invalid {
        // Debug info from an old or a careless producer is no reason to refuse the code.
        module.strip_debug_info();
        module.verify().map_err(|error| Error::Input(format!("{origin} is not valid LLVM IR\n{error}")))?;
    }
    let triple = module.triple();
    match triple.split('-').next().unwrap_or_default() {
        "x86_64" if !triple.ends_with("x32") => Ok((module, is_invalid)),
        "nvptx64" | "" | "unknown" => {
            nvptx::make_portable(&module);
            Ok((module, true))
        }
        _ => {
            Err(Error::Input(format!("{origin} was compiled for {triple}\n  = help: compile it for x86_64 or nvptx64")))
        }
    }
}

fn nests_too_deeply(text: &[u8]) -> bool {
    let (mut depth, mut bytes) = (0usize, text.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => _ = bytes.find(|&&it| it == b'"'),
            b';' => _ = bytes.find(|&&it| it == b'\n' || it == b'\r'),
            b'(' | b'[' | b'{' | b'<' if depth == MAX_NESTING => return true,
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}

//! Warns of each edited header that a compiler without `__device__` reads too.

use std::collections::BTreeMap;

use super::Unit;
use crate::edits::Edits;
use crate::message::Message;
use crate::source::{Sources, shown};

pub fn seen_by_host_compilers(host_units: &[Unit], edits: &Edits, sources: &Sources) -> Vec<Message> {
    let mut warnings = BTreeMap::new();
    for unit in host_units {
        let included = unit.sources(sources);
        let defines_them =
            |text: &str| text.contains("__device__") || text.contains("cuda_runtime") || text.contains("hip_runtime");
        let mut directives = included.iter().flat_map(|source| {
            source
                .lexed()
                .directives
                .iter()
                .map(|directive| String::from_utf8_lossy(&source.text[directive.bytes.clone()]))
        });
        let mut flags = unit.flags.for_clang.iter().map(|flag| flag.to_string_lossy());
        if directives.any(|text| defines_them(&text)) || flags.any(|flag| defines_them(&flag)) {
            continue;
        }
        for header in included.iter().skip(1).filter(|header| edits.touches(header)) {
            let (name, includer) = (shown(&header.path).display(), shown(&unit.path).display());
            warnings.entry(header.path.clone()).or_insert(Message {
                title: format!("{includer} includes {name} too, and its compiler does not know `__host__ __device__`"),
                place: None,
                note: None,
                help: Some("compile it with `-D__host__= -D__device__=`, or use the wrapper instead".into()),
            });
        }
    }
    warnings.into_values().collect()
}

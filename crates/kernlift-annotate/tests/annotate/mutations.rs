//! No text makes the lexer or the migration panic. `PROPTEST_CASES` sets how many are tried.

use std::{env, fs};

use kernlift_annotate::{Error, Request};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};
use tempfile::TempDir;

use crate::cases::Case;

const ODD_PIECES: &[u8] = b"inline|noinline|static|extern|__attribute__|__attribute__((noinline))|(|)|{|}|[|;|,|*|=|#|\
    \n#if A\n|\n#else\n|\n#endif\n|\n#define |\n#define M(|\n#undef inline\n|\n#define inline static\n|\n#pragma once\n|\
    \n#include \"header.h\"\n|\n#include \"main.cl\"\n|\n#include <|\\\n|\\|\r|\r\n|\t|\"|'|R\"(|1'0|/*|*/|//|\
    \xef\xbb\xbf|\xff|\xe6\xbc\xa2|\xcc\x81|\x1b";

/// The inputs of some cases, and their results.
fn texts() -> Vec<Vec<u8>> {
    let files = ["opencl/forms", "opencl/dropped", "opencl/project", "cuda/macros"].map(|name| Case::read(name).files);
    let sources = files.into_iter().flatten().filter(|(path, [old, _])| path.extension().is_some() && old.len() > 100);
    sources.flat_map(|(_, versions)| versions.map(String::into_bytes)).collect()
}

/// Words, and each byte between them.
fn tokens(text: &[u8]) -> Vec<Vec<u8>> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.chunk_by(|a, b| is_plain(a) && is_plain(b)).map(Vec::from).collect()
}

/// Replaces a few runs of tokens with odd pieces, bytes or other runs, and may then cut off either end.
fn mutated() -> impl Strategy<Value = Vec<u8>> {
    let texts = texts();
    let all = tokens(&texts.concat());
    let donor = prop_oneof![
        4 => select(ODD_PIECES.split(|&byte| byte == b'|').map(Vec::from).collect::<Vec<_>>()),
        1 => prop::collection::vec(1..=u8::MAX, 0..3),
        2 => (0..all.len() - 20, 0..20_usize).prop_map(move |(from, length)| all[from..][..length].concat()),
    ];
    let edits = prop::collection::vec((any::<Index>(), 0..3_usize, donor), 1..12);
    (select(texts), edits, any::<[Option<Index>; 2]>()).prop_map(|(text, edits, [start, end])| {
        let mut tokens = tokens(&text);
        for (at, removed, donor) in edits {
            let at = at.index(tokens.len() - removed);
            tokens.splice(at..at + removed, [donor]);
        }
        let text = tokens[start.map_or(0, |start| start.index(tokens.len()))..].concat();
        text[..end.map_or(text.len(), |end| end.index(text.len() + 1))].to_vec()
    })
}

pub fn sources() {
    let folder = TempDir::new().unwrap();
    let [main, header] = ["main.cl", "header.h"].map(|name| folder.path().join(name));
    let cases = env::var("PROPTEST_CASES").map_or(1000, |cases| cases.parse().unwrap());
    let config = ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let outcome = TestRunner::new(config).run(&(mutated(), mutated(), 0..4), |(main_text, header_text, mode)| {
        fs::write(&main, main_text).unwrap();
        fs::write(&header, header_text).unwrap();
        let mut request = Request::default();
        request.files = vec![main.clone(), header.clone()];
        request.drop_inline = mode == 0;
        request.macro_header = (mode == 1).then(|| header.clone());
        let changes = match kernlift_annotate::annotate(&request) {
            Err(Error::Refused(_)) => return Ok(()),
            outcome => outcome.unwrap().changes,
        };
        for change in changes {
            let diff = change.diff();
            let patched = diffy::apply_bytes(&change.old, &diffy::Patch::from_bytes(&diff).unwrap()).unwrap();
            prop_assert!(patched == change.new, "the diff gives another text");
            let mut old = change.old.iter();
            let only_removes = change.new.iter().all(|kept| old.any(|byte| byte == kept));
            prop_assert!(only_removes || !request.drop_inline, "dropping hints adds text");
        }
        Ok(())
    });
    if let Err(proptest::test_runner::TestError::Fail(cause, (main, header, mode))) = &outcome {
        panic!("{cause}\nmode {mode}\nmain.cl: {}\nheader.h: {}", main.escape_ascii(), header.escape_ascii());
    }
    outcome.unwrap();
}

//! Keeps deeply nested sources from overflowing a stack: ours is made large, and libclang's is spared the worst.

use std::rc::Rc;
use std::{panic, thread};

use crate::message::{self, Message};
use crate::source::Source;
use crate::{Error, Result};

/// Chains of classes and of includes are followed by recursion. Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

/// libclang parses on a stack of 8 MiB, which holds at least twice as much as these.
const MOST_LEVELS: usize = 512;
const MOST_ALTERNATIVES: usize = 2048;

pub fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| Error::Input(format!("cannot start a thread: {error}")))?;
        thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

pub fn check(source: &Rc<Source>) -> Result<()> {
    let refusal = |token: usize, most: usize, what: &str| {
        let title = format!("this is nested too deeply: the limit is {most} {what}");
        let message = Message::new(title, &source.place_of(token), "split it into smaller parts");
        Err(Error::Refused(message::errors(&[message])))
    };
    let lexed = source.lexed();
    if let Some(branch) = (0..lexed.branches.len()).find(|&branch| lexed.enclosing(branch).nth(MOST_LEVELS).is_some()) {
        return refusal(lexed.directives[lexed.branches[branch].opening].tokens.start, MOST_LEVELS, "levels of `#if`");
    }
    let (mut brackets, mut prefixes, mut has_ended) = (0_usize, 0, false);
    // For each open brace, those of the statement at hand.
    let mut alternatives = Vec::new();
    for (index, token) in lexed.tokens.iter().enumerate().filter(|(_, token)| token.directive.is_none()) {
        let word = source.spelling(index);
        brackets = match word {
            b"(" | b"[" => brackets + 1,
            b")" | b"]" => brackets.saturating_sub(1),
            // Each branch of an `#if` may have opened the same bracket.
            b";" => 0,
            _ => brackets,
        };
        prefixes = if matches!(word, b"!" | b"~" | b"-" | b"+" | b"*" | b"&") { prefixes + 1 } else { 0 };
        if token.depth + brackets + prefixes > MOST_LEVELS {
            return refusal(index, MOST_LEVELS, "brackets and prefix operators");
        }
        alternatives.resize(token.depth + 1, 0);
        let count = &mut alternatives[token.depth];
        match word {
            b"else" | b"?" => *count += 1,
            _ if has_ended => *count = 0,
            _ => {}
        }
        if *count > MOST_ALTERNATIVES {
            return refusal(index, MOST_ALTERNATIVES, "of `else` and `?` in one statement");
        }
        has_ended = matches!(word, b";" | b"}") || word == b"," && brackets == 0;
    }
    Ok(())
}

//! Standard error, in colour on a terminal.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;

const LABELS: [(&str, AnsiColor); 5] = [
    ("error:", AnsiColor::BrightRed),
    ("warning:", AnsiColor::BrightYellow),
    ("note:", AnsiColor::BrightCyan),
    ("= note:", AnsiColor::BrightCyan),
    ("= help:", AnsiColor::BrightCyan),
];

/// Ends the text's last line. A failure to write has nowhere to be reported.
pub fn message(text: &str) {
    let is_plain = AutoStream::choice(&io::stderr()) == ColorChoice::Never;
    let text = if is_plain { text.to_owned() } else { text.split_inclusive('\n').map(coloured).collect() };
    let _ = writeln!(io::stderr(), "{text}");
}

fn coloured(line: &str) -> String {
    let Some((label, colour)) = LABELS.iter().find(|(label, _)| line.trim_start().starts_with(label)) else {
        return line.to_owned();
    };
    let style = colour.on_default().bold();
    line.replacen(label, &format!("{style}{label}{style:#}"), 1)
}

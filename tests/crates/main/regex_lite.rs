// Compiles a pattern, which may be wrong, then searches, captures, replaces and splits.
// words: 4
use main_crates::regex_lite::Regex;
use main_crates::{Input, digest};

main_crates::kernel!(run);

const PATTERNS: [&str; 4] = [r"(?<word>[a-c]+)\s*(\d{1,2})", r"(?i)\b(?<word>A|bc)+?", r"(?<word>[^ ]\d)|c$", r"(a[b-"];

fn run(input: &mut Input) -> [u64; 4] {
    let text = input.text("abc12 ", 24);
    match Regex::new(PATTERNS[input.below(4)]) {
        Ok(regex) => [
            digest(regex.find_iter(&text).map(|found| found.range()).collect::<Vec<_>>()),
            digest(regex.captures(&text).and_then(|groups| Some(groups.name("word")?.as_str()))),
            digest(regex.replace_all(&text, "<$word>")),
            digest(regex.split(&text).collect::<Vec<_>>()),
        ],
        Err(error) => [digest(error.to_string()); 4],
    }
}

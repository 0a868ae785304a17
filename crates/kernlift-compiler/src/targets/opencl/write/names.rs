//! Identifiers. One from the source ends in `_`, as no keyword, built-in, macro or name of kernlift's own does.

use std::collections::{HashMap, HashSet};

use crate::names::{self, SourcePath};

const MAX_LENGTH: usize = 48;

/// What OpenCL C uses, in lower case and without digits at the end.
const RESERVED: &str = "abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi asm atan atan2pi atanh atanpi auto \
    barrier bitselect bool break case cbrt ceil char clamp clz complex const constant continue copysign cos cosh cospi cross \
    ctz default degrees distance do dot double else enum erf erfc exp expm extern fabs false fdim float floor fma fmax fmin \
    fmod for fract frexp generic global goto hadd half hypot if ilogb imaginary inline int isequal isfinite isgreater \
    isgreaterequal isinf isless islessequal islessgreater isnan isnormal isnotequal isordered isunordered kernel \
    kernel_exec ldexp length lgamma lgamma_r linux local log log1p logb long mad mad_hi mad_sat main max maxmag mem_fence \
    min minmag mix modf mul mul_hi nan nextafter normalize pipe popcount pow pown powr prefetch printf private quad radians \
    register remainder remquo restrict return rhadd rint rootn rotate round rsqrt select short shuffle sign signbit signed \
    sin sincos sinh sinpi sizeof smoothstep sqrt static step struct sub_sat switch t tan tanh tanpi tgamma true trunc \
    typedef typeof uchar uint ulong uniform union unix unsigned upsample ushort vec_step void volatile while";

const RESERVED_STARTS: &str = "_ as_ async_ atom_ atomic_ cl_ clk_ convert_ enqueue_ fast_ get_ half_ image intel_ kernlift_ \
    kl_ memory_ native_ read_ sub_group_ to_ vload vstore wait_group_ work_group_ write_";

#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    counts: HashMap<String, usize>,
}

impl Names {
    /// A new identifier that resembles `source`, and hides none of `outer`.
    pub fn claim(&mut self, source: &str, outer: Option<&Self>) -> String {
        let words = source.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut base = words.collect::<Vec<_>>().join("_");
        base.truncate(MAX_LENGTH);
        if !base.starts_with(char::is_alphabetic) {
            base.insert(0, 'v');
        }
        let count = self.counts.entry(base.clone()).or_default();
        loop {
            *count += 1;
            let name = if *count == 1 { format!("{base}_") } else { format!("{base}_{count}_") };
            if outer.is_none_or(|outer| !outer.taken.contains(&name)) && self.taken.insert(name.clone()) {
                return name;
            }
        }
    }

    /// Clients look a kernel up by its symbol, so that is kept wherever it can be.
    pub fn claim_for_kernel(&mut self, symbol: &str) -> String {
        let stem = symbol.trim_end_matches(|character: char| character.is_ascii_digit());
        let is_reserved = RESERVED.split_whitespace().any(|word| word == stem)
            || RESERVED_STARTS.split_whitespace().any(|start| symbol.starts_with(start))
            || symbol.ends_with('_')
            || symbol.ends_with("_t")
            || !symbol.contains(char::is_lowercase);
        if is_reserved { self.claim(symbol, None) } else { symbol.to_owned() }
    }
}

/// For this triple LLVM names a copy by adding digits alone, and no demangler reads that.
fn original(symbol: &str) -> &str {
    let shortest = symbol.trim_end_matches(|character: char| character.is_ascii_digit()).len();
    let mut starts = (shortest..=symbol.len()).rev().map(|end| &symbol[..end]);
    starts.find(|&start| !names::is_mangled(&names::demangled(start))).unwrap_or(symbol)
}

/// The end of a symbol's path, without what compilers add to it.
pub fn short(symbol: &str) -> String {
    let path = SourcePath::of(original(symbol));
    let last = path
        .segments
        .iter()
        .rev()
        .take(2)
        .rev()
        .map(|segment| names::without_arguments(segment.split('(').next().unwrap_or_default()));
    let name = last.collect::<Vec<_>>().join("_");
    name.split(".local").next().unwrap_or_default().trim_start_matches("__kernlift_").to_owned()
}

/// A line with the full name of a mangled symbol. A backslash or its trigraph would continue it.
pub fn comment(symbol: &str) -> String {
    if !names::is_mangled(symbol) {
        return String::new();
    }
    let text = names::demangled(original(symbol));
    let is_plain = |character: &char| matches!(character, ' '..='~') && !matches!(character, '\\' | '?');
    format!("// {}\n", text.chars().filter(is_plain).take(200).collect::<String>())
}

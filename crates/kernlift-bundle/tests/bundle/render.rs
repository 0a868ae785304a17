use kernlift_bundle::abi::{FAULT_TEXT_BYTES, FAULT_WORDS, State};
use kernlift_bundle::{Align, FaultSite, Format, Location, Manifest, Piece, Style, ValueKind};
use proptest::prelude::*;

use crate::samples;

fn state(words: &[u64], text: &str) -> State {
    let mut state = State { item: 217, ..State::CLEAR };
    state.values[..words.len()].copy_from_slice(words);
    state.text[..text.len()].copy_from_slice(text.as_bytes());
    state
}

fn value(kind: ValueKind) -> Piece {
    Piece::Value { kind, format: Format::default() }
}

/// A recorded value, with the width and precision to show it in.
struct Subject {
    kind: ValueKind,
    state: State,
    width: u16,
    precision: u16,
}

impl Subject {
    fn assert_shows(&self, native: String, style: Style, alignment: &str, flags: &str, has_precision: bool) {
        let align = [('<', Align::Left), ('^', Align::Center), ('>', Align::Right)];
        let format = Format {
            style,
            fill: alignment.chars().rev().nth(1),
            align: align.into_iter().find(|(sign, _)| alignment.ends_with(*sign)).map(|(_, align)| align),
            plus: flags.contains('+'),
            alternate: flags.contains('#'),
            zero_pad: flags.contains('0'),
            width: Some(self.width),
            precision: has_precision.then_some(self.precision),
        };
        let site = FaultSite { location: Location::Unknown, message: vec![Piece::Value { kind: self.kind, format }] };
        assert_eq!(site.render(&self.state).message, native, "{format:?}");
    }
}

/// Compares with `format!` under every listed style, alignment and set of flags, with and without a precision.
macro_rules! assert_like_format {
    ($subject:expr, $value:expr, $($style:ident $letter:literal),*) => {{
        let (subject, value) = ($subject, $value);
        $(assert_like_format!(@alignments subject, value, $style, $letter, "" "<" "é^" "0>");)*
    }};
    (@alignments $subject:ident, $value:ident, $style:ident, $letter:literal, $($alignment:literal)*) => {
        $(assert_like_format!(@flags $subject, $value, $style, $letter, $alignment, "" "+" "#" "0" "#0" "+#0");)*
    };
    (@flags $subject:ident, $value:ident, $style:ident, $letter:literal, $alignment:literal, $($flags:literal)*) => {$(
        let (width, precision) = (usize::from($subject.width), usize::from($subject.precision));
        let native = format!(concat!("{0:", $alignment, $flags, "1$", $letter, "}"), $value, width);
        $subject.assert_shows(native, Style::$style, $alignment, $flags, false);
        let native = format!(concat!("{0:", $alignment, $flags, "1$.2$", $letter, "}"), $value, width, precision);
        $subject.assert_shows(native, Style::$style, $alignment, $flags, true);
    )*};
}

fn assert_decimal<T>(subject: &Subject, value: T)
where
    T: std::fmt::Display + std::fmt::Debug + std::fmt::LowerExp + std::fmt::UpperExp,
{
    assert_like_format!(subject, value, Display "", Debug "?", LowerExp "e", UpperExp "E");
}

fn assert_radix(
    subject: &Subject,
    value: impl std::fmt::LowerHex + std::fmt::UpperHex + std::fmt::Octal + std::fmt::Binary,
) {
    assert_like_format!(subject, value, LowerHex "x", UpperHex "X", Octal "o", Binary "b");
}

fn assert_textual(subject: &Subject, value: impl std::fmt::Display + std::fmt::Debug) {
    assert_like_format!(subject, value, Display "", Debug "?");
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn integers_read_as_in_rust(seed: i128, shift in 0..128u32, width in 0..45u16, precision in 0..8u16) {
        let all = seed >> shift;
        macro_rules! check {
            ($($kind:ident $type:ty),*) => {$(
                let bits = <$type>::BITS;
                let raw = all.cast_unsigned() & (u128::MAX >> (128 - bits));
                let recorded = state(&[raw as u64, (raw >> 64) as u64], "");
                let subject = Subject { kind: ValueKind::$kind { bits: bits as u8 }, state: recorded, width, precision };
                assert_decimal(&subject, all as $type);
                assert_radix(&subject, all as $type);
            )*};
        }
        check!(Signed i8, Signed i32, Signed i64, Signed i128, Unsigned u16, Unsigned u64, Unsigned u128);
    }

    #[test]
    fn floats_read_as_in_rust(single in prop::num::f32::ANY, double in prop::num::f64::ANY, width in 0..30u16, precision in 0..20u16) {
        let subject = |kind, word| Subject { kind, state: state(&[word], ""), width, precision };
        assert_decimal(&subject(ValueKind::F32, single.to_bits().into()), single);
        assert_decimal(&subject(ValueKind::F64, double.to_bits()), double);
    }

    #[test]
    fn text_reads_as_in_rust(text in "(?s).{0,12}", letter: char, flag: bool, width in 0..20u16, precision in 0..12u16) {
        let subject = |kind, word| Subject { kind, state: state(&[word], &text), width, precision };
        assert_textual(&subject(ValueKind::Text, text.len() as u64), &text);
        assert_textual(&subject(ValueKind::Char, letter.into()), letter);
        assert_textual(&subject(ValueKind::Bool, flag.into()), flag);
    }

    #[test]
    fn any_state_gives_a_fault(site in samples::fault_site(), index in 0..2u32, values: [u64; FAULT_WORDS], shift in 0..64u32, byte: u8) {
        let values = values.map(|word| word >> shift);
        let state = State { item: 3, lock: 1, site: index, values, text: [byte; FAULT_TEXT_BYTES] };
        let manifest = Manifest { fault_sites: vec![site], ..Manifest::default() };
        prop_assert!(manifest.fault(&state).unwrap().to_string().starts_with("item 3 failed"));
    }
}

#[test]
fn a_recorded_location_comes_before_the_values() {
    let message =
        vec![value(ValueKind::Unsigned { bits: 128 }), value(ValueKind::Text), value(ValueKind::Signed { bits: 8 })];
    let manifest =
        Manifest { fault_sites: vec![FaultSite { location: Location::Recorded, message }], ..Manifest::default() };
    let fault = manifest.fault(&state(&[4, 14, 5, 0, 1, 6, 0xfe], "a.rs über")).unwrap();
    assert_eq!(fault.to_string(), "item 217 failed at a.rs:14:5: 18446744073709551616 über-2");
    assert_eq!(manifest.fault(&State::CLEAR), None);
}

#[test]
fn an_unknown_column_and_values_that_did_not_fit_are_left_out() {
    let location = Location::Fixed { file: "a.c".into(), line: 3, column: 0 };
    let site = FaultSite { location, message: vec![value(ValueKind::Unsigned { bits: 8 }); FAULT_WORDS + 1] };
    assert_eq!(
        site.render(&state(&[], "")).to_string(),
        format!("item 217 failed at a.c:3: {}?", "0".repeat(FAULT_WORDS))
    );
}

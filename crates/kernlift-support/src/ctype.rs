//! C's `ctype.h` in the C locale, with glibc's tables, which its macros read directly.

const BLANK: u16 = 1;
const CONTROL: u16 = 1 << 1;
const PUNCTUATION: u16 = 1 << 2;
const ALPHANUMERIC: u16 = 1 << 3;
const UPPER: u16 = 1 << 8;
const LOWER: u16 = 1 << 9;
const LETTER: u16 = 1 << 10;
const DIGIT: u16 = 1 << 11;
const HEX_DIGIT: u16 = 1 << 12;
const SPACE: u16 = 1 << 13;
const PRINTABLE: u16 = 1 << 14;
const GRAPHIC: u16 = 1 << 15;

const EOF: i32 = -1;

/// A table of `$function` for every signed and unsigned `char`, from -128 on.
macro_rules! table {
    ($function:ident) => {{
        let mut table = [0; 384];
        let mut at = 0;
        while at < table.len() {
            table[at] = $function(at as i32 - 128);
            at += 1;
        }
        table
    }};
}

static CLASS_TABLE: [u16; 384] = table!(classes);
static LOWER_TABLE: [i32; 384] = table!(lower);
static UPPER_TABLE: [i32; 384] = table!(upper);

export! {
    __kernlift___ctype_b_loc() -> &'static *const u16 = const { &CLASS_TABLE.as_ptr().wrapping_add(128) };
    __kernlift___ctype_tolower_loc() -> &'static *const i32 = const { &LOWER_TABLE.as_ptr().wrapping_add(128) };
    __kernlift___ctype_toupper_loc() -> &'static *const i32 = const { &UPPER_TABLE.as_ptr().wrapping_add(128) };

    __kernlift_isalnum(c: i32) -> i32 = (classes(c) & ALPHANUMERIC).into();
    __kernlift_isalpha(c: i32) -> i32 = (classes(c) & LETTER).into();
    __kernlift_isblank(c: i32) -> i32 = (classes(c) & BLANK).into();
    __kernlift_iscntrl(c: i32) -> i32 = (classes(c) & CONTROL).into();
    __kernlift_isdigit(c: i32) -> i32 = (classes(c) & DIGIT).into();
    __kernlift_isgraph(c: i32) -> i32 = (classes(c) & GRAPHIC).into();
    __kernlift_islower(c: i32) -> i32 = (classes(c) & LOWER).into();
    __kernlift_isprint(c: i32) -> i32 = (classes(c) & PRINTABLE).into();
    __kernlift_ispunct(c: i32) -> i32 = (classes(c) & PUNCTUATION).into();
    __kernlift_isspace(c: i32) -> i32 = (classes(c) & SPACE).into();
    __kernlift_isupper(c: i32) -> i32 = (classes(c) & UPPER).into();
    __kernlift_isxdigit(c: i32) -> i32 = (classes(c) & HEX_DIGIT).into();
    __kernlift_isascii(c: i32) -> i32 = (c & !0x7f == 0).into();
    __kernlift_toascii(c: i32) -> i32 = c & 0x7f;
    __kernlift_tolower(c: i32) -> i32 = lower(c);
    __kernlift_toupper(c: i32) -> i32 = upper(c);
}

#[inline(always)]
const fn classes(c: i32) -> u16 {
    let byte = if c & !0x7f == 0 { c as u8 } else { 0x80 };
    byte.is_ascii_uppercase() as u16 * UPPER
        + byte.is_ascii_lowercase() as u16 * LOWER
        + byte.is_ascii_alphabetic() as u16 * LETTER
        + byte.is_ascii_digit() as u16 * DIGIT
        + byte.is_ascii_hexdigit() as u16 * HEX_DIGIT
        + matches!(byte, b' ' | b'\t'..=b'\r') as u16 * SPACE
        + matches!(byte, b' '..=b'~') as u16 * PRINTABLE
        + byte.is_ascii_graphic() as u16 * GRAPHIC
        + matches!(byte, b' ' | b'\t') as u16 * BLANK
        + byte.is_ascii_control() as u16 * CONTROL
        + byte.is_ascii_punctuation() as u16 * PUNCTUATION
        + byte.is_ascii_alphanumeric() as u16 * ALPHANUMERIC
}

const fn lower(c: i32) -> i32 {
    if classes(c) & UPPER != 0 { c + 32 } else { unsigned(c) }
}

const fn upper(c: i32) -> i32 {
    if classes(c) & LOWER != 0 { c - 32 } else { unsigned(c) }
}

const fn unsigned(c: i32) -> i32 {
    if -128 <= c && c < EOF { c + 256 } else { c }
}

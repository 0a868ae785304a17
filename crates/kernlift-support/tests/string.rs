//! The string routines against Rust's slices, on every short text of a small alphabet.

use std::ptr::null;

use kernlift_support::*;

/// The last is negative as a C `char`.
const LETTERS: [u8; 3] = [b'a', b'b', 0xe9];

/// Each ends in its NUL.
fn texts() -> Vec<Vec<u8>> {
    let text = |len, n: usize| (0..len).map(|i| LETTERS[n / 3usize.pow(i) % 3]).chain([0]).collect();
    (0..=4).flat_map(|len| (0..3usize.pow(len)).map(move |n| text(len, n))).collect()
}

fn pairs() -> Vec<(Vec<u8>, Vec<u8>)> {
    texts().into_iter().flat_map(|a| texts().into_iter().map(move |b| (a.clone(), b))).collect()
}

fn pointer(text: &[u8], index: Option<usize>) -> *const u8 {
    index.map_or(null(), |index| &text[index])
}

#[test]
fn comparisons_order_unsigned_bytes() {
    for (a, b) in pairs() {
        // SAFETY: both end in a NUL, and no length is more than either holds.
        unsafe {
            assert_eq!(__kernlift_strcmp(a.as_ptr(), b.as_ptr()).cmp(&0), a.cmp(&b));
            for len in 0..7 {
                let order = a.iter().take(len).cmp(b.iter().take(len));
                assert_eq!(__kernlift_strncmp(a.as_ptr(), b.as_ptr(), len).cmp(&0), order);
            }
            // These go on past a NUL.
            let (a, b) = ([&[0], &a[..]].concat(), [&[0], &b[..]].concat());
            for len in 0..=a.len().min(b.len()) {
                assert_eq!(__kernlift_memcmp(a.as_ptr(), b.as_ptr(), len).cmp(&0), a[..len].cmp(&b[..len]));
                assert_eq!(__kernlift_bcmp(a.as_ptr(), b.as_ptr(), len) == 0, a[..len] == b[..len]);
            }
        }
    }
}

#[test]
fn searches_find_the_first_or_last_byte() {
    for (text, byte) in texts().iter().flat_map(|text| [b'a', 0xe9, 0].map(|byte| (text, byte))) {
        let (start, wanted) = (text.as_ptr(), i32::from(byte as i8));
        let first = |len| pointer(text, text[..len].iter().position(|&other| other == byte));
        let last = |len| pointer(text, text[..len].iter().rposition(|&other| other == byte));
        // SAFETY: `text` ends in a NUL, and no length is more than it holds.
        unsafe {
            assert_eq!(__kernlift_strlen(start), text.len() - 1);
            assert_eq!(__kernlift_strchr(start, wanted), first(text.len()));
            assert_eq!(__kernlift_strrchr(start, wanted), last(text.len()));
            for len in 0..=text.len() {
                assert_eq!(__kernlift_strnlen(start, len), len.min(text.len() - 1));
                assert_eq!(__kernlift_memchr(start, wanted, len), first(len));
                assert_eq!(__kernlift_memrchr(start, wanted, len), last(len));
            }
        }
    }
}

#[test]
fn strstr_finds_the_first_match() {
    for (text, wanted) in pairs() {
        let index = (0..text.len()).find(|&i| text[i..].starts_with(&wanted[..wanted.len() - 1]));
        // SAFETY: both end in a NUL.
        assert_eq!(unsafe { __kernlift_strstr(text.as_ptr(), wanted.as_ptr()) }, pointer(&text, index));
    }
}

#[test]
fn copies_write_what_they_should_and_no_more() {
    let padded = |bytes: &[u8], filler, len| bytes.iter().copied().chain([filler; 12]).take(len).collect::<Vec<_>>();
    for (a, b) in pairs() {
        let mut buffer = vec![1; 12];
        let to = buffer.as_mut_ptr();
        // SAFETY: both end in a NUL, and the buffer has room for both.
        unsafe {
            assert_eq!(__kernlift_strncpy(to, a.as_ptr(), b.len()), to);
            assert_eq!(buffer, padded(&padded(&a, 0, b.len()), 1, 12));
            assert_eq!(__kernlift_strcpy(to, a.as_ptr()), to);
            assert_eq!(__kernlift_strcat(to, b.as_ptr()), to);
        }
        assert_eq!(buffer, padded(&[&a[..a.len() - 1], &b].concat(), 1, 12));
    }
}

//! The rest of `string.h` and `strings.h`, in the C locale.

use core::ptr::null_mut;

use crate::string::{
    __kernlift_memchr as memchr, __kernlift_memcmp as memcmp, __kernlift_strchr as strchr, __kernlift_strcmp as strcmp,
    __kernlift_strlen as strlen, __kernlift_strncpy as strncpy, __kernlift_strnlen as strnlen, position,
};

unsafe extern "C" {
    fn malloc(bytes: usize) -> *mut u8;
}

type Text = *mut u8;

#[unsafe(export_name = "__kernlift_item_strtok")]
static mut AFTER_TOKEN: Text = null_mut();

stand_in! {
    stpcpy(to: Text, from: Text) -> Text = put(to, from, strlen(from));
    stpncpy(to: Text, from: Text, len: usize) -> Text = strncpy(to, from, len).add(strnlen(from, len));
    strncat(to: Text, from: Text, limit: usize) -> Text = {
        put(to.add(strlen(to)), from, strnlen(from, limit));
        to
    };
    strlcpy(to: Text, from: Text, room: usize) -> usize = {
        if room > 0 {
            put(to, from, strnlen(from, room - 1));
        }
        strlen(from)
    };
    strlcat(to: Text, from: Text, room: usize) -> usize = {
        let used = strnlen(to, room);
        used + strlcpy(to.add(used), from, room - used)
    };
    strxfrm(to: Text, from: Text, room: usize) -> usize = {
        to.copy_from(from, room.min(strlen(from) + 1));
        strlen(from)
    };
    memccpy(to: Text, from: Text, last: i32, len: usize) -> Text = {
        let before = position(from, len, |byte| byte == last as u8);
        to.copy_from_nonoverlapping(from, len.min(before + 1));
        if before < len { to.add(before + 1) } else { null_mut() }
    };
    explicit_bzero(to: Text, len: usize) = to.write_bytes(0, len);
    swab(from: *const [u8; 2], to: *mut [u8; 2], len: isize) = for at in 0..len / 2 {
        let [first, second] = *from.offset(at);
        *to.offset(at) = [second, first];
    };

    strdup(text: Text) -> Text = strndup(text, strlen(text));
    strndup(text: Text, limit: usize) -> Text = {
        let len = strnlen(text, limit);
        let copy = malloc(len + 1);
        if copy.is_null() { copy } else { put(copy, text, len).sub(len) }
    };

    strcoll(a: Text, b: Text) -> i32 = strcmp(a, b);
    strcasecmp(a: Text, b: Text) -> i32 = strncasecmp(a, b, usize::MAX);
    strncasecmp(a: Text, b: Text, limit: usize) -> i32 = {
        let mut pairs = (0..limit).map(|at| [a, b].map(|text| i32::from((*text.add(at)).to_ascii_lowercase())));
        pairs.find(|&[a, b]| a != b || a == 0).map_or(0, |[a, b]| a - b)
    };

    index(text: Text, wanted: i32) -> *const u8 = strchr(text, wanted);
    rindex(text: Text, wanted: i32) -> *const u8 = crate::string::__kernlift_strrchr(text, wanted);
    rawmemchr(bytes: Text, wanted: i32) -> *const u8 = memchr(bytes, wanted, isize::MAX as usize);
    strchrnul(text: Text, wanted: i32) -> Text =
        text.add(position(text, usize::MAX, |byte| byte == 0 || byte == wanted as u8));
    strspn(text: Text, set: Text) -> usize =
        position(text, usize::MAX, |byte| byte == 0 || strchr(set, byte.into()).is_null());
    strcspn(text: Text, set: Text) -> usize = position(text, usize::MAX, |byte| !strchr(set, byte.into()).is_null());
    strpbrk(text: Text, set: Text) -> Text = unless_at_end(text.add(strcspn(text, set)));
    memmem(bytes: Text, len: usize, wanted: Text, wanted_len: usize) -> Text =
        find(bytes, len, wanted_len, |at| memcmp(at, wanted, wanted_len));
    strcasestr(text: Text, wanted: Text) -> Text = {
        let len = strlen(wanted);
        find(text, strlen(text), len, |at| strncasecmp(at, wanted, len))
    };

    strtok(text: Text, separators: Text) -> Text = strtok_r(text, separators, &raw mut AFTER_TOKEN);
    strtok_r(text: Text, separators: Text, rest: *mut Text) -> Text = {
        let text = if text.is_null() { *rest } else { text };
        let start = text.add(strspn(text, separators));
        let end = start.add(strcspn(start, separators));
        *rest = if *end == 0 { end } else { cut(end) };
        unless_at_end(start)
    };
    strsep(rest: &mut Text, separators: Text) -> Text = {
        let start = *rest;
        let end = if start.is_null() { start } else { strpbrk(start, separators) };
        *rest = if end.is_null() { end } else { cut(end) };
        start
    };

    __stpcpy_chk(to: Text, from: Text, _room: usize) -> Text = stpcpy(to, from);
    __stpncpy_chk(to: Text, from: Text, len: usize, _room: usize) -> Text = stpncpy(to, from, len);
    __strncat_chk(to: Text, from: Text, limit: usize, _room: usize) -> Text = strncat(to, from, limit);
    __strlcpy_chk(to: Text, from: Text, room: usize, _size: usize) -> usize = strlcpy(to, from, room);
    __strlcat_chk(to: Text, from: Text, room: usize, _size: usize) -> usize = strlcat(to, from, room);
    __explicit_bzero_chk(to: Text, len: usize, _room: usize) = explicit_bzero(to, len);
}

/// Copies `len` bytes and adds a NUL, whose place it returns.
unsafe fn put(to: Text, from: Text, len: usize) -> Text {
    // SAFETY: the caller vouches for `len` bytes of `from`, and one more of `to`.
    unsafe {
        to.copy_from_nonoverlapping(from, len);
        cut(to.add(len)).sub(1)
    }
}

/// Ends a string at `end`, and returns what follows.
unsafe fn cut(end: Text) -> Text {
    // SAFETY: the caller vouches for this byte.
    unsafe { *end = 0 };
    end.wrapping_add(1)
}

unsafe fn unless_at_end(text: Text) -> Text {
    // SAFETY: `text` ends in a NUL.
    if unsafe { *text } == 0 { null_mut() } else { text }
}

fn find(bytes: Text, len: usize, wanted_len: usize, compare: impl Fn(Text) -> i32) -> Text {
    let mut places = (0..(len + 1).saturating_sub(wanted_len)).map(|at| bytes.wrapping_add(at));
    places.find(|&place| compare(place) == 0).unwrap_or(null_mut())
}

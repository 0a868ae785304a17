//! The functions of `wchar.h` that `std::wstring` needs.

use core::ptr::null_mut;

type Wide = *mut i32;

stand_in! {
    wcslen(text: Wide) -> usize = (0..isize::MAX as usize).take_while(|&at| *text.add(at) != 0).count();
    wmemchr(text: Wide, wanted: i32, len: usize) -> Wide =
        (0..len).map(|at| text.add(at)).find(|&place| *place == wanted).unwrap_or(null_mut());
    wmemcmp(a: Wide, b: Wide, len: usize) -> i32 =
        (0..len).map(|at| (*a.add(at)).cmp(&*b.add(at)) as i32).find(|&order| order != 0).unwrap_or(0);
    wmemcpy(to: Wide, from: Wide, len: usize) -> Wide = wmemmove(to, from, len);
    wmemmove(to: Wide, from: Wide, len: usize) -> Wide = {
        to.copy_from(from, len);
        to
    };
    wmemset(to: Wide, value: i32, len: usize) -> Wide = {
        (0..len).for_each(|at| *to.add(at) = value);
        to
    };

    __wmemcpy_chk(to: Wide, from: Wide, len: usize, _room: usize) -> Wide = wmemmove(to, from, len);
    __wmemmove_chk(to: Wide, from: Wide, len: usize, _room: usize) -> Wide = wmemmove(to, from, len);
    __wmemset_chk(to: Wide, value: i32, len: usize, _room: usize) -> Wide = wmemset(to, value, len);
}

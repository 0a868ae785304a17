//! Text past a limit is refused, and no short text makes the loader take much memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use kernlift_ptx_sim::{Device, Error, ErrorKind, Module};

use crate::gpu::{Gpu, HEADER};

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get().saturating_add(layout.size()));
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    /// A variable of zeros costs nothing until it is used, and neither does the trial allocation before it.
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get().saturating_sub(layout.size()));
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// All allocations count, freed ones too, so this bounds most of the loader's time as well.
#[track_caller]
pub fn load_within(mebibytes: usize, device: &mut Device, text: &str) -> Result<Module, Error> {
    ALLOCATED.set(0);
    let result = device.load(text);
    assert!(ALLOCATED.get() <= mebibytes << 20, "loading allocated {} MiB", ALLOCATED.get() >> 20);
    result
}

fn entry(code: &str) -> String {
    format!("{HEADER}.entry e() {{ .reg .b32 r; .reg .b64 address; {code} }}")
}

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[track_caller]
fn refuses(text: &str, mebibytes: usize, limit: &str) {
    let error = load_within(mebibytes, &mut Device::new(), text).unwrap_err();
    let message = format!("the PTX has more than {limit}, which is the simulator's limit");
    assert_eq!((error.kind(), error.message()), (ErrorKind::TooLarge, &*message));
}

#[test]
fn long_text_is_refused_unread() {
    refuses(&" ".repeat((128 << 20) + 1), 1, "134217728 bytes");
    refuses(&entry(&"ret;".repeat(1 << 22)), 1, "4194304 statements");
}

#[test]
fn deep_nesting_is_refused() {
    let nests = [
        ("", "{"),
        ("mov.b32 r, ", "("),
        ("mov.b32 r, ", "-"),
        ("mov.b32 r, ", "1|1^1&1<<1+1*("),
        ("", "x: .callprototype _ {"),
        (&format!("{{ .global .b8 x{} = ", "[1]".repeat(64)), "{"),
    ];
    for (start, opener) in nests {
        refuses(&entry(&(start.to_owned() + &opener.repeat(1_000_000))), 1, "64 levels of nesting");
    }
    Gpu::new(&entry(&("{".repeat(64) + &"}".repeat(64))));
}

#[test]
fn large_declarations_are_refused() {
    refuses(&entry(&format!("ld{}.b32 r, [0];", ".ca".repeat(1_000_000))), 1, "64 modifiers on one instruction");
    refuses(&entry(&format!(".local .b8 x{};", "[1]".repeat(1_000_000))), 1, "64 dimensions in one array");
    for array in ["x[4294967297]", "x[-1][-1]", "x[][4294967296] = {{}, {}}"] {
        refuses(&entry(&format!(".local .b8 {array};")), 1, "4294967296 elements in one array");
    }
    refuses(&entry(".param .b8 x[1048577];"), 1, "1048576 bytes in one parameter");
    refuses(&entry(&"{ .param .b8 x[1048576]; }".repeat(100)), 128, "2097152 registers in one function");
}

#[test]
fn instructions_that_expand_are_refused() {
    let limit = "16777216 registers, arguments and indirect targets in all";
    let calls = entry(&format!(".param .b8 x[1048576]; {}", "call f, (x);".repeat(1000)));
    refuses(&(calls + ".func f(.param .b8 x[1048576]) {}"), 160, limit);

    let targets = format!("t: .branchtargets a{}; a:", ", a".repeat(1 << 16));
    refuses(&entry(&(targets + &"brx.idx r, t;".repeat(1000))), 160, limit);

    let functions = numbered(5000, |index| format!(".func f{index} {{}}"));
    let calls = numbered(5000, |index| format!("mov.b64 address, f{index}; call address, p;"));
    refuses(&(entry(&format!("p: .callprototype _; {calls}")) + &functions), 400, limit);
}

#[test]
fn what_is_only_declared_costs_nothing() {
    let variables = numbered(60, |index| format!(".global .b8 x{index}[100000000];"));
    let text = entry(&format!("{variables} .reg .b32 %r<4000000000>; mov.b32 %r3999999999, 1;"));
    load_within(1, &mut Device::new(), &text).unwrap();
}

#[test]
fn long_chains_take_memory_in_proportion() {
    let headers = numbered(20_000, |index| format!("l{index}: mov.b32 r, 0;"));
    let latches = numbered(20_000, |index| format!("@p bra l{};", 19_999 - index));
    load_within(128, &mut Device::new(), &entry(&format!(".reg .pred p; {headers} {latches}"))).unwrap();

    let parameters = numbered(5000, |index| format!(".param .b8 p{index}, "));
    let uses = "mov.b64 address, p0;".repeat(5000);
    let text = format!("{HEADER}.entry e({parameters} .param .b8 last) {{ .reg .b64 address; {uses} }}");
    load_within(32, &mut Device::new(), &text).unwrap();

    let inlined = entry(&(".loc 1 1 1, inlined_at 1 1 1 ".repeat(10_000) + "bra nowhere;"));
    let text = format!("{inlined} .file 1 \"{}\"", "x".repeat(100_000));
    assert_eq!(load_within(32, &mut Device::new(), &text).unwrap_err().callers().len(), 31);
}

//! The API as a driver's user meets it.

use kernlift_ptx_sim::{Device, Error, ErrorKind, Launch, Module, Type};

use crate::gpu::{Gpu, HEADER, linear};

pub const EVERY_FORM: &str = include_str!("every_form.ptx");

fn kind<T: std::fmt::Debug>(result: Result<T, Error>) -> ErrorKind {
    result.unwrap_err().kind()
}

#[test]
fn types_are_send() {
    let (mut device, error) = (Device::new(), Device::new().load("").unwrap_err());
    let module: Module = device.load(EVERY_FORM).unwrap();
    let moved = std::thread::spawn(move || (device.stack_limit(), module.entries().len(), error.kind()));
    assert_eq!(moved.join().unwrap(), (1024, 1, ErrorKind::Parse));
}

#[test]
fn entries_describe_their_parameters() {
    let gpu = Gpu::new(EVERY_FORM);
    let entry = gpu.module.entry("main").unwrap();
    let found: Vec<_> =
        entry.parameters.iter().map(|p| (&*p.name, p.ty, p.is_pointer, p.size, p.align, p.offset)).collect();
    let expected = [
        ("flag", Type::U8, false, 1, 1, 0),
        ("out", Type::U64, true, 8, 8, 8),
        ("blob", Type::B8, false, 20, 16, 16),
        ("x", Type::F32, false, 4, 4, 36),
    ];
    assert_eq!((&found[..], entry.parameter_bytes), (&expected[..], 40));
}

#[test]
fn variables_hold_their_initial_values() {
    let mut gpu = Gpu::new(EVERY_FORM);
    let cells = gpu.module.global("cells").unwrap().address;
    let mut contents = |name| {
        let global = gpu.module.global(name).unwrap();
        let mut bytes = vec![0; global.size];
        gpu.device.read(global.address, &mut bytes).unwrap();
        bytes
    };
    assert_eq!(contents("weights"), bytemuck::bytes_of(&[1.5_f32, 2.0, -0.25, 0.0]));
    assert_eq!(contents("cells"), bytemuck::bytes_of(&[1_u32, 2, 3]));
    assert_eq!(contents("pointer"), (cells + 4).to_le_bytes());
    assert_eq!(contents("low_bytes"), cells.to_le_bytes()[..2]);
    assert_eq!(gpu.module.global("slot"), None);
}

#[test]
fn text_may_have_a_byte_order_mark_and_crlf() {
    for text in [EVERY_FORM.to_owned(), format!("\u{feff}{}\0", EVERY_FORM.replace('\n', "\r\n"))] {
        let mut gpu = Gpu::new(&text);
        let sum = gpu.zeros::<u32>(1);
        let error = gpu.launch("main", linear(1, 3), &[0, sum.at, 0, 0, 0, 0]).unwrap_err();
        let lines = "/src/café au lait.c:9 (PTX line 26): the kernel trapped, in thread (0, 0, 0) of block (0, 0, 0)";
        let callers = "\n  called from /src/café au lait.c:20\n  called from /src/café au lait.c:12";
        assert_eq!(error.to_string(), [lines, callers].concat());
        gpu.run("main", 2, 3, &[0, sum.at, 0, 0, 7, 0]);
        assert_eq!(gpu.download(&sum), [2 * 3 * 14]);
    }
}

#[test]
fn opcodes_are_counted_by_thread() {
    let mut gpu = Gpu::new(EVERY_FORM);
    let sum = gpu.zeros::<u32>(1);
    gpu.run("main", 2, 40, &[0, sum.at, 0, 0, 7, 0]);
    let counts = gpu.device.take_opcode_counts();
    assert_eq!((counts["red.global.add.u32"], counts["ld.param.b32"], counts.get("trap")), (80, 160, None));
    assert!(gpu.device.take_opcode_counts().is_empty());
}

#[test]
fn copies_and_frees_are_checked() {
    let (mut device, mut bytes) = (Device::new(), [0; 4]);
    let (first, empty) = (device.allocate(6).unwrap(), device.allocate(0).unwrap());
    device.read(first + 2, &mut bytes).unwrap();
    assert!(!bytes.contains(&0) && first % 256 == 0);
    assert_eq!(device.write(empty, &[]), Ok(()));
    assert_eq!(kind(device.write(first + 3, &bytes)), ErrorKind::OutOfBounds);
    assert_eq!(kind(device.write(bytes.as_ptr() as u64, &bytes)), ErrorKind::HostPointer);
    assert_eq!(kind(device.free(first + 1)), ErrorKind::OutOfBounds);
    assert_eq!(device.free(first), Ok(()));
    assert_eq!(kind(device.free(first)), ErrorKind::UseAfterFree);
    assert_eq!(kind(device.allocate(usize::MAX)), ErrorKind::OutOfMemory);
}

#[test]
fn launches_are_checked() {
    let Gpu { mut device, module } = Gpu::new(EVERY_FORM);
    let too_much_shared = Launch { shared_bytes: 1 << 20, ..linear(1, 1) };
    for launch in [linear(0, 1), linear(1, 0), linear(1, 65), linear(1 << 31, 1), too_much_shared] {
        assert_eq!(kind(device.launch(&module, "main", launch, &[0; 40])), ErrorKind::InvalidLaunch);
    }
    assert_eq!(kind(device.launch(&module, "main", linear(1, 1), &[0; 39])), ErrorKind::InvalidLaunch);
    assert_eq!(kind(device.launch(&module, "twice", linear(1, 1), &[0; 4])), ErrorKind::NotFound);
    assert_eq!(kind(Device::new().launch(&module, "main", linear(1, 1), &[0; 40])), ErrorKind::InvalidLaunch);
    device.unload(module.clone());
    assert_eq!(kind(device.launch(&module, "main", linear(1, 1), &[0; 40])), ErrorKind::InvalidLaunch);
    assert_eq!(kind(device.write(module.global("cells").unwrap().address, &[0])), ErrorKind::UseAfterFree);
}

#[test]
fn bad_text_is_refused_with_its_line() {
    let cases = [
        ("add.s32 %r1, %r1 %r1;", "expected `;`, found `%r1`"),
        ("add.s32 %r1, %r2, 1;", "`%r2` is not declared"),
        ("add.s32 %r1, %r1;", "this `add` cannot have 2 operands"),
        ("add.s64 %r1, %r1, 1;", "a .b32 register is used as .s64"),
        ("@%r1 ret;", "`%r1` is not a predicate"),
        ("bra nowhere;", "`nowhere` is not declared"),
        ("here: here: ret;", "`here` is defined twice"),
        ("mov.b32 %r1, 0f12;", "`0f12` is not a number"),
        (".global .u32 x[1] = {1, 2};", "`x` has too many initial values"),
        ("/* never closed", "a comment has no end"),
    ];
    for (code, message) in cases {
        let error = Device::new().load(&format!("{HEADER}.entry e() {{\n.reg .b32 %r<2>;\n{code}\n}}")).unwrap_err();
        assert_eq!((error.kind(), error.ptx_line(), error.message()), (ErrorKind::Parse, Some(6), message));
    }
}

//! The runtime loads a damaged file or refuses it. `ptx-sim` checks every access, so any launch on it is sound.

use kernlift::{Arg, Device, Error, Grid, Module, Struct};
use kernlift_bundle::*;
use proptest::prelude::*;

use crate::damage::damaged;
use crate::memory::within;
use crate::samples;

const MOST_BYTES: usize = 16 << 20;

/// Both entries write their number to the start of their buffer.
const CODE: &str = "
.visible .global .align 8 .u64 kernlift_state;
.visible .entry fill(.param .u32 count, .param .u32 value, .param .u64 out, .param .u64 length) {
    .reg .b32 %r<1>; .reg .b64 %rd<1>;
    ld.param.u32 %r0, [value]; ld.param.u64 %rd0, [out]; st.u32 [%rd0], %r0; ret;
}
.visible .entry work(.param .u64 job) {
    .reg .b32 %r<1>; .reg .b64 %rd<2>;
    ld.param.u64 %rd0, [job]; ld.u64 %rd1, [%rd0]; ld.u32 %r0, [%rd0+8]; st.u32 [%rd1], %r0; ret;
}
";

fn bundle() -> Bundle {
    let (number, words) = (ParamKind::Scalar(Scalar::U32), Element { scalar: Some(Scalar::U32), size: 4 });
    let pointer = |element| ParamKind::Pointer { element, writable: true };
    let param = |kind| Param::new("p".into(), kind);
    let params = vec![param(number), param(ParamKind::Slice { element: words, writable: true })];
    let fill = Entry::new("fill".into(), "fill".into(), EntryKind::Map { index: Scalar::U32 }, params);

    let field = |name: &str, offset, kind| Field { name: name.into(), offset, kind };
    let plain = |kind| FieldKind::Plain { kind, pointee: None };
    let fields = vec![field("out", 0, plain(pointer(words))), field("inner", 8, FieldKind::Struct(1))];
    let job = StructType { name: "Job".into(), bytes: 16, fields };
    let fields = vec![field("value", 0, plain(number)), field("copy", 4, FieldKind::Array(words))];
    let inner = StructType { name: "Inner".into(), bytes: 8, fields };
    let params = vec![param(pointer(Element { scalar: None, size: 16 }))];
    let mut work = Entry::new("work".into(), "work".into(), EntryKind::Kernel, params);
    work.structs = Structs { types: vec![job, inner], of_params: vec![Some(0)] };

    let needs = vec![LaunchNeeds { lanes: 1, ..LaunchNeeds::default() }; 2];
    let code = Code { target: Target::Nvidia(75), needs, bytes: [samples::PTX, CODE].concat().into() };
    Bundle { manifest: Manifest { entries: vec![fill, work], ..Manifest::default() }, code: vec![code] }
}

fn load(bundle: &Bundle) -> Result<(Device, Module), Error> {
    let device = Device::open("ptx-sim")?;
    // SAFETY: the simulator loads no code into this process.
    within(MOST_BYTES, || unsafe { device.load(bundle) }).map(|module| (device, module))
}

/// What the entry wrote.
fn launch((device, module): &(Device, Module), name: &str) -> Result<Vec<u32>, Error> {
    let (kernel, out, copy) = (module.kernel(name)?, device.zeroed::<u32>(1)?, device.zeroed::<u32>(1)?);
    let job = Struct::new().with("out", &out).with("inner.value", 7).with("inner.copy", &copy);
    // SAFETY: the simulator refuses whatever is not sound.
    within(MOST_BYTES, || unsafe {
        match kernel.entry().kind {
            EntryKind::Map { .. } => kernel.launch_map(1, &[7.into(), Arg::from(&out)]),
            _ => kernel.launch_grid(Grid::new([1; 3], [1; 3]), &[(&job).into()]),
        }
    })?;
    out.to_vec()
}

#[test]
fn the_undamaged_bundle_runs() {
    let loaded = load(&bundle()).unwrap();
    assert_eq!([launch(&loaded, "fill"), launch(&loaded, "work")], [Ok(vec![7]), Ok(vec![7])]);
}

#[test]
fn a_heap_that_no_device_has_is_an_error() {
    for global in [abi::HEAP_GLOBAL, abi::CONSOLE_GLOBAL] {
        for bytes in [1 << 50, 1 << 63, u64::MAX] {
            let mut bundle = bundle();
            bundle.code[0].bytes.extend(format!(".visible .global .align 8 .u64 {global};").bytes());
            bundle.manifest.heap_bytes = Some(bytes);
            assert!(matches!(load(&bundle), Err(Error::OutOfMemory { .. })), "{global} {bytes}");
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn a_damaged_manifest(contents in damaged(samples::parts(&bundle().to_bytes()).0)) {
        let Ok(bundle) = Bundle::from_bytes(&samples::sealed(&contents, &bundle().code[0].bytes)) else { return Ok(()) };
        let Ok(loaded) = load(&bundle) else { return Ok(()) };
        prop_assert_eq!(loaded.1.entries(), &bundle.manifest.entries);
        // A struct gets the size that its type states, if the device has that much.
        let is_large = |ty: &StructType| (1 << 20..1 << 50).contains(&ty.bytes);
        for entry in loaded.1.entries().iter().filter(|entry| !entry.structs.types.iter().any(is_large)) {
            prop_assert!(!matches!(launch(&loaded, &entry.name), Err(Error::Driver(_) | Error::Fault(_))));
        }
    }

    #[test]
    fn damaged_code(text in damaged(bundle().code.remove(0).bytes)) {
        let Ok(bundle) = Bundle::from_ptx(&text) else { return Ok(()) };
        match load(&bundle) {
            Ok((_, module)) => prop_assert_eq!(module.entries(), bundle.manifest.entries),
            Err(error) => prop_assert!(matches!(error, Error::Load(_)), "{}", error),
        }
    }
}

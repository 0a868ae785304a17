//! Bundles to store and read back.

use kernlift_bundle::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::{option, sample};

pub const PTX: &str = ".version 8.0\n.target sm_75\n.address_size 64\n";

const SCALARS: [Scalar; 11] = {
    use Scalar::*;
    [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64]
};
const STYLES: [Style; 8] = {
    use Style::*;
    [Display, Debug, LowerHex, UpperHex, Octal, Binary, LowerExp, UpperExp]
};
const ALIGNS: [Align; 3] = [Align::Left, Align::Center, Align::Right];

fn value_kinds(bits: u8) -> [ValueKind; 7] {
    use ValueKind::*;
    [Signed { bits }, Unsigned { bits }, F32, F64, Bool, Char, Text]
}

/// What `tests/data/version-1.klb` holds: every variant of every type in version 1.
pub fn version_1() -> Bundle {
    let others = [
        ParamKind::Bits(16),
        ParamKind::Pointer { element: Element { scalar: None, size: 0 }, writable: false },
        ParamKind::Slice { element: Element { scalar: Some(Scalar::F32), size: 12 }, writable: true },
        ParamKind::Bytes(24),
    ];
    let kinds = SCALARS.map(ParamKind::Scalar).into_iter().chain(others);
    let params = kinds.enumerate().map(|(index, kind)| Param::new(format!("p{index}"), kind)).collect();
    let entries = vec![
        Entry::new("filters::flou".into(), "flou".into(), EntryKind::Map { index: Scalar::U64 }, params),
        Entry::new("größe".into(), "gr_e".into(), EntryKind::Kernel, Vec::new()),
    ];
    let value = |index: usize| Piece::Value {
        kind: value_kinds(32)[index % 7],
        format: Format {
            style: STYLES[index],
            fill: Some('é'),
            align: Some(ALIGNS[index % 3]),
            plus: index == 1,
            alternate: index == 2,
            zero_pad: index == 3,
            width: Some(9),
            precision: Some(2),
        },
    };
    let fixed = Location::Fixed { file: "src/🦀 é.rs".into(), line: 14, column: 5 };
    let fault_sites = vec![
        FaultSite { location: fixed, message: vec![Piece::Literal("a \"b\"\n\u{7f}".into())] },
        FaultSite { location: Location::Recorded, message: (0..STYLES.len()).map(value).collect() },
        FaultSite { location: Location::Unknown, message: Vec::new() },
    ];
    let code = |target, lanes, bytes: &[u8]| {
        let plain = LaunchNeeds { lanes, barriers: false, shared_bytes: 0, unbounded_stack: true };
        let blockwise = LaunchNeeds { lanes, barriers: true, shared_bytes: 256, unbounded_stack: false };
        Code { target, needs: vec![plain, blockwise], bytes: bytes.to_vec() }
    };
    let code = vec![
        code(Target::Nvidia(75), 1, PTX.as_bytes()),
        code(Target::Cpu(CpuLevel::Sse), 4, b""),
        code(Target::Cpu(CpuLevel::Avx2), 8, b"\x7fELF\0\r\n"),
        code(Target::Cpu(CpuLevel::Avx512), 16, b"\xff"),
    ];
    Bundle { manifest: Manifest { entries, fault_sites, heap_bytes: None }, code }
}

/// A .klb file's table of contents, and its code.
pub fn parts(file: &[u8]) -> (&[u8], &[u8]) {
    let length = u64::from_le_bytes(file[20..28].try_into().unwrap());
    file[28..file.len() - 4].split_at(length as usize)
}

/// A .klb file of these parts, whose lengths and checksum are right.
pub fn sealed(contents: &[u8], code: &[u8]) -> Vec<u8> {
    let lengths = [32 + contents.len() + code.len(), contents.len()].map(|length| (length as u64).to_le_bytes());
    with_checksum(&[b"\x89KLB\r\n\x1a\n\x01\0\0\0", lengths.as_flattened(), contents, code].concat())
}

pub fn with_checksum(bytes: &[u8]) -> Vec<u8> {
    [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat()
}

pub fn fault_site() -> impl Strategy<Value = FaultSite> {
    let count = || option::of(prop_oneof![0..40u16, Just(u16::MAX)]);
    let format = (
        sample::select(&STYLES),
        any::<Option<char>>(),
        option::of(sample::select(&ALIGNS)),
        any::<[bool; 3]>(),
        count(),
        count(),
    )
        .prop_map(|(style, fill, align, [plus, alternate, zero_pad], width, precision)| Format {
            style,
            fill,
            align,
            plus,
            alternate,
            zero_pad,
            width,
            precision,
        });
    let piece = prop_oneof![
        1 => any::<String>().prop_map(Piece::Literal),
        5 => (any::<u8>(), 0..7usize, format).prop_map(|(bits, kind, format)| Piece::Value { kind: value_kinds(bits)[kind], format }),
    ];
    let location = prop_oneof![
        Just(Location::Unknown),
        Just(Location::Recorded),
        any::<(String, u32, u32)>().prop_map(|(file, line, column)| Location::Fixed { file, line, column }),
    ];
    (location, vec(piece, 0..40)).prop_map(|(location, message)| FaultSite { location, message })
}

pub fn bundle() -> impl Strategy<Value = Bundle> {
    let code = vec((any::<u32>(), vec(any::<u8>(), 0..200)), 0..4);
    (vec(any::<String>(), 0..3), vec(fault_site(), 0..3), code).prop_map(|(names, fault_sites, code)| {
        let model = version_1().manifest.entries.remove(0);
        let entry = |name| Entry::new(name, model.symbol.clone(), model.kind, model.params.clone());
        let entries: Vec<_> = names.into_iter().map(entry).collect();
        let code = code.into_iter().map(|(number, bytes)| {
            let needs = vec![LaunchNeeds { shared_bytes: number, ..LaunchNeeds::default() }; entries.len()];
            Code { target: Target::Nvidia(number), needs, bytes }
        });
        Bundle { code: code.collect(), manifest: Manifest { entries, fault_sites, heap_bytes: None } }
    })
}

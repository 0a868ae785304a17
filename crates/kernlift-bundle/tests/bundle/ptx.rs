use kernlift_bundle::{Bundle, Element, EntryKind, ParamKind, ReadError, Scalar, Target};

use crate::samples;

pub const FOREIGN: &str = r#"// .entry in_a_comment()
.version 8.8
.target debug, sm_90a
.address_size 64
.file 1 "/* .entry in_a_string() {"
/* .entry in_a_block() { } */
.extern .entry declared(.param .u32 x);
.func (.param .b32 result) helper(.param .b32 x) { ret; }
.visible .entry _ZN5tiles5scaleIfEEvPT_i(
    .param .u64 a, .param .s8 b, .param .f32 c, .param .f64 d, .param .b32 e,
    .param .align 8 .b8 f[24], .param .u64 .ptr.global.align 16 g
) .maxntid 256, 1, 1
{ { .param .b32 argument; } ret; }
.entry f .pragma "nounroll"; { ret; }
"#;

fn ptx_only() -> Bundle {
    let mut bundle = samples::version_1();
    bundle.code.truncate(1);
    bundle
}

pub fn standalone() -> String {
    let bundle = ptx_only();
    String::from_utf8(bundle.standalone_ptx(&bundle.code[0])).unwrap()
}

#[test]
fn the_manifest_is_one_printable_line_that_reads_back() {
    let text = standalone();
    let line = text.strip_prefix(samples::PTX).unwrap().strip_suffix('\n').unwrap();
    assert!(line.starts_with("// ") && line.bytes().all(|byte| (b' '..=b'~').contains(&byte)), "{line}");
    assert_eq!(Bundle::from_ptx(text.as_bytes()), Ok(ptx_only()));
}

#[test]
fn a_file_saved_on_windows_or_by_nvrtc_has_the_same_manifest() {
    let saved = format!("\u{feff}{}\0", standalone().replace('\n', "\r\n"));
    let bundle = Bundle::from_ptx(saved.as_bytes()).unwrap();
    assert_eq!(bundle.manifest, ptx_only().manifest);
    assert_eq!(bundle.code[0].bytes, samples::PTX.replace('\n', "\r\n").as_bytes());
}

#[test]
fn a_newer_or_cut_manifest_is_refused() {
    let newer = format!("{}// kernlift-manifest: {{\"version\":7}}", samples::PTX);
    assert_eq!(Bundle::from_ptx(newer.as_bytes()), Err(ReadError::Newer { version: 7 }));
    assert!(matches!(Bundle::from_ptx(&standalone().as_bytes()[..200]), Err(ReadError::Corrupt(_))));
}

#[test]
fn foreign_ptx_gives_its_kernels_and_their_parameters() {
    let bundle = Bundle::from_ptx(FOREIGN.as_bytes()).unwrap();
    assert_eq!(bundle.code[0].target, Target::Nvidia(90));
    let [scale, f] = &bundle.manifest.entries[..] else { panic!("{:?}", bundle.manifest.entries) };
    assert_eq!((&*scale.name, &*scale.symbol), ("tiles::scale<float>", "_ZN5tiles5scaleIfEEvPT_i"));
    assert_eq!((&*f.name, f.kind, f.params.len()), ("f", EntryKind::Kernel, 0));
    let expected = [
        ParamKind::Bits(64),
        ParamKind::Bits(8),
        ParamKind::Scalar(Scalar::F32),
        ParamKind::Scalar(Scalar::F64),
        ParamKind::Bytes(4),
        ParamKind::Bytes(24),
        ParamKind::Pointer { element: Element { scalar: None, size: 0 }, writable: true },
    ];
    assert_eq!(scale.params.iter().map(|param| param.kind).collect::<Vec<_>>(), expected);
}

#[test]
fn other_files_are_not_taken_for_ptx() {
    let bad_param = format!("{}.entry k(.param x) {{}}", samples::PTX);
    for text in ["", "int main() {}", ".version 8.0", &bad_param] {
        assert!(matches!(Bundle::from_ptx(text.as_bytes()), Err(ReadError::NotPtx(_))), "{text}");
    }
}

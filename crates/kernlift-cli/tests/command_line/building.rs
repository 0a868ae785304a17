//! `build` and `check`, and `run` on sources.

use crate::Folder;

#[test]
fn the_output_must_suit_the_targets() {
    let folder = Folder::new();
    folder.write("k.ll", "");
    for (flags, message) in [
        ("", "--output"),
        ("-o k.exe", "must end in .ptx, .so, .ll or .klb"),
        ("-o k", "must end in"),
        ("-o ./k.ll", "is an input"),
        ("-o k.ptx --target cpu", "for cpu, write a .so or .klb file"),
        ("-o k.so --target sm_90", "write a .ptx or .klb file"),
        ("-o k.ptx --target sm_75 --target sm_90", "only a .klb file holds several"),
        ("-o k.ptx --target sm_30", "`sm_30` is not a target"),
        ("-o k.so --vector-width 3", "the widths are"),
        ("-o k.so --math quick", "not a math mode"),
        ("-o k.so --fast-math quick", "not a fast-math flag"),
    ] {
        folder.kernlift(&format!("build k.ll --map k {flags}")).fails(2, message);
    }
}

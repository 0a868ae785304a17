//! The migration, on real kernels and on broken ones.

use kernlift_annotate::Request;
use kernlift_test_tools::darktable_kernels;

use crate::Folder;
use crate::cases::Case;

pub fn darktable() {
    let folder = Folder::new();
    folder.succeeds(&format!("cp '{}'/* .", darktable_kernels().display()));
    let count = |word| {
        folder
            .succeeds(&format!("cat *.cl *.h | grep -v '^#' | grep -cw {word} || true"))
            .trim()
            .parse::<u32>()
            .unwrap()
    };
    let hints = count("inline");
    assert!(hints > 100);
    assert_eq!(folder.succeeds("annotate ."), "");
    assert_eq!((count("inline"), count("INLINE")), (0, hints));
    let migrated = folder.succeeds("cat *");
    folder.succeeds("annotate .");
    assert!(folder.succeeds("cat *") == migrated, "a second run changes something");
    folder
        .succeeds("clang-22 -cl-std=CL1.2 -fsyntax-only -Werror=duplicate-decl-specifier -Werror=macro-redefined *.cl");
}

/// Every construct is left open at some length.
pub fn cut_short() {
    let (folder, mut request) = (Folder::new(), Request::default());
    request.files.push(folder.path("cut.cl"));
    let case = Case::read("opencl/forms");
    let (_, [text, _]) = case.files.iter().find(|(path, _)| path.ends_with("forms.cl")).unwrap();
    for length in (0..text.len()).step_by(7) {
        folder.write("cut.cl", &text[..length]);
        for change in kernlift_annotate::annotate(&request).unwrap().changes {
            assert!(!String::from_utf8(change.new).unwrap().contains("static INLINE"), "cut at {length}");
        }
    }
}

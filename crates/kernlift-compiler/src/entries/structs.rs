//! The structs that an entry's pointers lead to.

use kernlift_bundle::{Element, Entry, ParamKind};

/// Makes each pointer to a struct an untyped one.
pub fn forget(entry: &mut Entry) {
    for param in &mut entry.params {
        if let ParamKind::Pointer { element: element @ Element { scalar: None, .. }, .. } = &mut param.kind {
            element.size = 0;
        }
    }
}

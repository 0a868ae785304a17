//! Calling a vendor's library, which is loaded at run time.

use std::ffi::CString;

use crate::{Error, Result};

/// Defines `Api`, a table of a library's functions, and its `look_up`.
macro_rules! function_table {
    ($($name:ident($($type:ty),*) -> $result:ty;)*) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($type),*) -> $result,)*
        }

        impl Api {
            /// # Safety
            /// The functions of `library` have these types, and it is never unloaded.
            unsafe fn look_up(library: &libloading::Library) -> std::result::Result<Self, libloading::Error> {
                // SAFETY: the caller promises it.
                Ok(unsafe { Self { $($name: *library.get(stringify!($name).as_bytes())?,)* } })
            }
        }
    };
}

pub(super) use function_table;

pub fn c_string(text: impl Into<Vec<u8>>) -> Result<CString> {
    CString::new(text).map_err(|_| Error::Load("the code, its options or an entry's name holds a zero byte".into()))
}

//! What libstdc++'s headers leave to its binary, under the symbols and with the layouts of its ABI.

mod exception;
mod hashing;
mod list;
mod tree;
mod type_info;

/// `shared_ptr` counts without atomics if this is set.
#[unsafe(export_name = "__kernlift_lib___libc_single_threaded")]
static IS_SINGLE_THREADED: bool = false;

macro_rules! placeholders {
    ($($name:ident)*) => {$(
        #[unsafe(export_name = concat!("__kernlift_lib_", stringify!($name)))]
        #[allow(non_upper_case_globals)]
        static $name: u8 = 0;
    )*};
}

// `std::placeholders::_1` and so on, which hold nothing.
placeholders! {
    _ZNSt12placeholders2_1E _ZNSt12placeholders2_2E _ZNSt12placeholders2_3E _ZNSt12placeholders2_4E
    _ZNSt12placeholders2_5E _ZNSt12placeholders2_6E _ZNSt12placeholders2_7E _ZNSt12placeholders2_8E
    _ZNSt12placeholders2_9E _ZNSt12placeholders3_10E
}

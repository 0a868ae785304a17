//! `typeid` of the built-in types, and `dynamic_cast`, as the Itanium C++ ABI lays them out.

use core::ffi::CStr;
use core::ptr::{self, null};

use crate::string::__kernlift_strcmp as strcmp;

#[derive(Clone, Copy)]
#[repr(usize)]
enum Bases {
    None,
    /// It is public, not virtual, and at offset zero.
    One,
    Listed,
}

// A `type_info` points at the third word of one of these. No virtual function of it is called on a device.
#[unsafe(export_name = "__kernlift_lib__ZTVN10__cxxabiv117__class_type_infoE")]
static WITHOUT_BASES: [Bases; 3] = [Bases::None; 3];
#[unsafe(export_name = "__kernlift_lib__ZTVN10__cxxabiv120__si_class_type_infoE")]
static WITH_ONE_BASE: [Bases; 3] = [Bases::One; 3];
#[unsafe(export_name = "__kernlift_lib__ZTVN10__cxxabiv121__vmi_class_type_infoE")]
static WITH_LISTED_BASES: [Bases; 3] = [Bases::Listed; 3];

/// What its bases are follows it.
#[repr(C)]
pub struct TypeInfo {
    bases: &'static Bases,
    name: *const u8,
}

impl TypeInfo {
    pub const fn without_bases(name: &'static CStr) -> Self {
        Self { bases: &Bases::None, name: name.as_ptr().cast() }
    }
}

// SAFETY: it never changes.
unsafe impl Sync for TypeInfo {}

#[repr(C)]
struct BaseList {
    flags: u32,
    count: u32,
    bases: [Base; 0],
}

#[repr(C)]
struct Base {
    class: *const TypeInfo,
    /// Above 8 bits of flags. For a virtual base, it is where in the vtable the offset is.
    offset: isize,
}

const IS_VIRTUAL: isize = 1;
const IS_PUBLIC: isize = 2;

/// Each type by its mangled name, with the pointers to it.
macro_rules! built_in {
    ($($name:ident)*) => {$(built_in!("", $name); built_in!("P", $name); built_in!("PK", $name);)*};
    ($pointer:literal, $name:ident) => {
        const _: () = {
            #[unsafe(export_name = concat!("__kernlift_lib__ZTI", $pointer, stringify!($name)))]
            static INFO: TypeInfo =
                TypeInfo { bases: &Bases::None, name: concat!($pointer, stringify!($name), "\0").as_ptr() };
        };
    };
}

built_in!(v b c a h s t i j l m x y n o f d e w Du Ds Di Dn);

/// A whole object, or the part of one that is a base.
#[derive(Clone, Copy)]
struct Object {
    class: *const TypeInfo,
    address: *const u8,
}

/// The objects that a search has met.
#[derive(Default)]
struct Matches {
    address: Option<*const u8>,
    is_ambiguous: bool,
    is_public: bool,
}

impl Matches {
    fn add(&mut self, address: *const u8, is_public: bool) {
        self.is_ambiguous |= self.address.replace(address).is_some_and(|other| other != address);
        self.is_public |= is_public;
    }

    fn unique(&self) -> Option<*const u8> {
        self.address.filter(|_| self.is_public && !self.is_ambiguous)
    }
}

impl Object {
    /// Calls `found` for each path to a part of class `wanted`, with whether all of the path is public.
    fn search(self, wanted: *const TypeInfo, is_public: bool, found: &mut impl FnMut(Self, bool)) {
        // SAFETY: the compiler wrote the type's description, and the object is alive and of that type.
        unsafe {
            let (name, other, tail) = ((*self.class).name, (*wanted).name, self.class.add(1));
            // A star marks a type that is local to its file.
            if name == other || *name != b'*' && strcmp(name, other) == 0 {
                return found(self, is_public);
            }
            match (*self.class).bases {
                Bases::None => {}
                Bases::One => Self { class: *tail.cast(), ..self }.search(wanted, is_public, found),
                Bases::Listed => {
                    let list = tail.cast::<BaseList>();
                    for base in
                        &*ptr::slice_from_raw_parts((&raw const (*list).bases).cast::<Base>(), (*list).count as usize)
                    {
                        let offset = base.offset >> 8;
                        let offset =
                            if base.offset & IS_VIRTUAL == 0 { offset } else { in_vtable(self.address, offset) };
                        let part = Self { class: base.class, address: self.address.offset(offset) };
                        part.search(wanted, is_public && base.offset & IS_PUBLIC != 0, found);
                    }
                }
            }
        }
    }

    fn paths_to(self, base: Self) -> Matches {
        let mut paths = Matches::default();
        self.search(base.class, true, &mut |part, is_public| {
            if part.address == base.address {
                paths.add(part.address, is_public);
            }
        });
        paths
    }
}

unsafe fn in_vtable<T>(object: *const u8, offset: isize) -> T {
    // SAFETY: the caller vouches that the object has a vtable, with a `T` at this offset.
    unsafe { (*object.cast::<*const T>()).byte_offset(offset).read() }
}

#[unsafe(export_name = "__kernlift_lib___dynamic_cast")]
unsafe extern "C" fn cast(address: *const u8, from: *const TypeInfo, to: *const TypeInfo, _hint: isize) -> *const u8 {
    // SAFETY: every vtable has the whole object's type and offset just before its functions.
    let whole = unsafe { Object { class: in_vtable(address, -8), address: address.offset(in_vtable(address, -16)) } };
    let source = Object { class: from, address };
    let (mut down, mut across) = (Matches::default(), Matches::default());
    whole.search(to, true, &mut |target, is_public| {
        across.add(target.address, is_public);
        let paths = target.paths_to(source);
        if paths.address.is_some() {
            down.add(target.address, paths.is_public);
        }
    });
    down.unique().or_else(|| across.unique().filter(|_| whole.paths_to(source).is_public)).unwrap_or(null())
}

//! Making and destroying POSIX's mutexes, in glibc's layout. The compiler has the code that locks them.

/// It says only the kind of mutex.
type Attributes = u32;

stand_in! {
    pthread_mutex_init(mutex: *mut [u32; 5], kind: Option<&Attributes>) -> i32 =
        set(mutex, [0, 0, 0, 0, kind.copied().unwrap_or(0)]);
    pthread_mutex_destroy(_mutex: *mut u8) -> i32 = 0;
    pthread_mutexattr_init(attributes: *mut Attributes) -> i32 = set(attributes, 0);
    pthread_mutexattr_settype(attributes: *mut Attributes, kind: u32) -> i32 = set(attributes, kind);
    pthread_mutexattr_destroy(_attributes: *mut Attributes) -> i32 = 0;
}

/// Returns success.
unsafe fn set<T>(place: *mut T, value: T) -> i32 {
    // SAFETY: the caller vouches for the place.
    unsafe { place.write(value) };
    0
}

//! What the functions and variables of the host's libraries are for.

use super::problem::Kind::{self, *};
use crate::names::SourcePath;

/// Paths, separated by spaces. One that ends in `*` stands for all that start with it.
const PURPOSES: [(Kind, &str); 17] = [
    (Process, "fork vfork exec execl* execv* posix_spawn* system popen wait waitpid kill signal sigaction dlopen"),
    (
        Network,
        "socket socketpair connect bind listen accept accept4 send sendto sendmsg recv recvfrom recvmsg getaddrinfo \
         gethostbyname",
    ),
    (Threads, "pthread_create thrd_create std::thread::* __kmpc_* omp_*"),
    (
        Random,
        "getrandom getentropy rand srand random srandom drand48 lrand48 srand48 arc4random* std::random_device::*",
    ),
    (
        OpensFile,
        "open open64 openat openat64 creat creat64 fopen fopen64 freopen fdopen opendir tmpfile mkstemp \
         std::basic_filebuf* std::basic_ifstream* std::basic_ofstream* std::basic_fstream* std::__basic_file*",
    ),
    (
        Prints,
        "printf vprintf fprintf vfprintf dprintf puts putchar perror stdout stderr __printf_chk __fprintf_chk std::cout \
         std::cerr std::clog std::ostream::* std::basic_ostream* std::__ostream_insert* std::endl* std::io::stdio::*",
    ),
    (
        InputOutput,
        "read write readv writev pread* pwrite* lseek* stat stat64 statx fstat* lstat* unlink remove rename mkdir access \
         fread fwrite fgets fputs fgetc fputc getc putc getchar fseek ftell fflush feof scanf fscanf __isoc99_scanf \
         __isoc99_fscanf __isoc23_scanf __isoc23_fscanf stdin std::cin std::istream::* std::basic_istream* std::filesystem::*",
    ),
    (Clock, "time clock clock_gettime gettimeofday timespec_get sleep usleep nanosleep clock_nanosleep std::chrono::*"),
    (Environment, "getenv secure_getenv setenv putenv environ getcwd getpid sysconf sched_getaffinity"),
    (ThreadState, "__errno_location pthread_key_* pthread_getspecific pthread_setspecific"),
    (WideAtomic, "__atomic_* __sync_*"),
    (Waits, "syscall sched_yield pthread_* mtx_* cnd_* sem_* std::condition_variable::*"),
    (Jumps, "setjmp _setjmp __sigsetjmp longjmp _longjmp siglongjmp"),
    (Catches, "__cxa_begin_catch __cxa_end_catch _Unwind_* __rustc::__rust_panic_cleanup"),
    (TypeInformation, "typeinfo_for_* {vtable(__cxxabiv1* __dynamic_cast"),
    (
        Heap,
        "malloc calloc realloc aligned_alloc posix_memalign strdup mmap* operator_new* __rustc::__rust_alloc* \
         __rustc::__rust_realloc",
    ),
    (Frees, "free close fclose munmap operator_delete* __rustc::__rust_dealloc __rustc::__rust_no_alloc_shim*"),
];

pub fn purpose(symbol: &str) -> Option<Kind> {
    let path = SourcePath::of(symbol).segments.join("::").replace(' ', "_");
    let fits = |pattern: &str| pattern.strip_suffix('*').map_or(path == pattern, |start| path.starts_with(start));
    PURPOSES.iter().find(|(_, patterns)| patterns.split_whitespace().any(fits)).map(|(kind, _)| *kind)
}

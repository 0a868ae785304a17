//! What the functions and variables of the host's libraries are for.

use super::problem::Kind::{self, *};
use crate::names::{self, SourcePath};

/// Paths, separated by spaces. A `*` stands for any text.
const PURPOSES: &[(Kind, &str)] = &[
    (Runtime, "kernlift::*"),
    (
        Process,
        "fork vfork exec execl* execv* posix_spawn* system popen pclose wait waitpid waitid pipe pipe2 getpid getppid",
    ),
    (
        Network,
        "socket socketpair connect bind listen accept accept4 send sendto sendmsg recv recvfrom recvmsg getaddrinfo \
         freeaddrinfo gethostbyname setsockopt getsockopt getsockname getpeername shutdown",
    ),
    (
        Threads,
        "pthread_create pthread_join pthread_detach pthread_attr_* thrd_create thrd_join std::thread::* \
         std::__future_base* __kmpc_* omp_* GOMP_*",
    ),
    (Random, "getrandom getentropy arc4random* std::random_device::*"),
    (Stdin, "stdin getchar gets scanf __isoc99_scanf __isoc23_scanf std::cin"),
    (
        OpensFile,
        "open open64 openat openat64 creat creat64 fopen fopen64 freopen fdopen opendir tmpfile mkstemp \
         std::basic_filebuf* std::basic_ifstream* std::basic_ofstream* std::basic_fstream* std::__basic_file*",
    ),
    (
        FileSystem,
        "stat stat64 statx lstat* unlink unlinkat remove rename mkdir rmdir chdir chmod access realpath readlink \
         readdir* std::filesystem::*",
    ),
    (
        Prints,
        "printf vprintf fprintf vfprintf dprintf puts putchar perror stdout stderr __printf_chk __fprintf_chk std::cout \
         std::cerr std::clog std::ostream::* std::basic_ostream* std::__ostream_insert* std::endl* std::io::stdio::*",
    ),
    (
        InputOutput,
        "read write readv writev pread* pwrite* lseek* fstat* fcntl* ioctl poll select fsync isatty fileno fread fwrite \
         fgets fputs fgetc fputc getc putc ungetc getline getdelim fseek* ftell* rewind fflush feof ferror setvbuf fscanf \
         __isoc99_fscanf __isoc23_fscanf __fread_chk __fgets_chk __read_chk std::istream::* std::basic_istream* std::getline*",
    ),
    (
        Clock,
        "time clock clock_gettime gettimeofday timespec_get localtime* mktime ctime getrusage times sleep usleep \
         nanosleep clock_nanosleep std::chrono::*",
    ),
    (
        Environment,
        "getenv secure_getenv setenv unsetenv putenv environ getcwd gethostname getuid uname sysconf sched_getaffinity",
    ),
    (Signals, "signal __sysv_signal sigaction sigemptyset sigaddset sigprocmask sigaltstack raise kill alarm"),
    (LoadsLibrary, "dlopen dlsym dlvsym dlclose dlerror"),
    (Backtrace, "backtrace backtrace_symbols* _Unwind_Backtrace dl_iterate_phdr dladdr std::backtrace::*"),
    (MapsMemory, "mmap mmap64 mremap mprotect madvise sbrk brk"),
    (FloatEnvironment, "feclearexcept feraiseexcept fetestexcept fegetround fesetround fegetenv fesetenv feholdexcept"),
    (Sanitizer, "__asan_* __hwasan_* __msan_* __tsan_* __ubsan_* __sanitizer_*"),
    (ThreadState, "pthread_key_* pthread_getspecific pthread_setspecific"),
    (WideAtomic, "__atomic_* __sync_*"),
    (Waits, "syscall sched_yield pthread_* mtx_* cnd_* sem_* std::condition_variable::*"),
    (Jumps, "setjmp _setjmp __sigsetjmp longjmp _longjmp siglongjmp __longjmp_chk getcontext makecontext swapcontext"),
    (Catches, "__cxa_begin_catch __cxa_end_catch _Unwind_* __rustc::__rust_panic_cleanup"),
    (TypeInformation, "typeinfo_for_* {vtable(__cxxabiv1*"),
    (Closes, "close fclose closedir munmap"),
];

/// What a line that calls the standard library of Rust or Nim means to do. The functions that it reaches may mislead: a
/// channel reaches `write`, for its last words before an abort.
const INTENTS: &[(Kind, &str)] = &[
    (Environment, "std::env::* std::thread::*available_parallelism"),
    (Clock, "std::time::* std::thread::*sleep"),
    (Threads, "std::thread::*"),
    (Waits, "std::sync::mpsc::* std::sync::mpmc::* std::sync::poison::* std::sync::barrier::*"),
    (OpensFile, "syncio.readFile"),
    (Stdin, "std::io::stdio::stdin std::io::stdio::Stdin*"),
    (Process, "std::process::*"),
    (Network, "std::net::*"),
    (Backtrace, "std::backtrace::*"),
    (Catches, "std::panicking::set_hook std::panicking::take_hook"),
];

pub fn purpose(symbol: &str) -> Option<Kind> {
    look_up(PURPOSES, symbol)
}

pub fn intent(symbol: &str) -> Option<Kind> {
    look_up(INTENTS, symbol).filter(|_| names::is_rust(symbol) || !names::is_mangled(symbol))
}

fn look_up(table: &[(Kind, &str)], symbol: &str) -> Option<Kind> {
    let path = SourcePath::of(symbol).segments.join("::").replace(' ', "_");
    let fits = |pattern: &str| match pattern.split_once('*') {
        Some((start, end)) => path.starts_with(start) && path.ends_with(end),
        None => path == pattern,
    };
    table.iter().find(|(_, patterns)| patterns.split_whitespace().any(fits)).map(|(kind, _)| *kind)
}

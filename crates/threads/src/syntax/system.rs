//! The headers of C and POSIX, which are built in, and the macros that they and gcc define on x86-64 Linux.

const HEADERS: &str = "aio assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal \
    stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string tgmath threads time uchar wchar \
    wctype alloca dirent dlfcn endian err error execinfo fcntl features fnmatch getopt glob grp libgen malloc memory \
    mqueue netdb poll pthread pwd regex sched search semaphore spawn strings syscall sysexits syslog termios ucontext \
    unistd utime values wait";
const FOLDERS: [&str; 7] = ["sys/", "linux/", "asm/", "bits/", "arpa/", "net/", "netinet/"];

/// Each as `NAME=TEXT`. A name that stands for itself gets its meaning from the parser.
const PREDEFINED: &str = "__STDC__=1 __STDC_HOSTED__=1 __STDC_VERSION__=201710L __GNUC__=12 __GNUC_MINOR__=2 \
    __linux__=1 __linux=1 linux=1 __gnu_linux__=1 __unix__=1 __unix=1 unix=1 __ELF__=1 __x86_64__=1 __x86_64=1 \
    __amd64__=1 __LP64__=1 _LP64=1 _REENTRANT=1 __CHAR_BIT__=8 __SIZEOF_INT__=4 __SIZEOF_LONG__=8 \
    __SIZEOF_POINTER__=8 __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __BYTE_ORDER__=1234 \
    __FILE__=\"\" __func__=\"\" __FUNCTION__=\"\"";
const IN_EVERY_HEADER: &str = "__GLIBC__=2 __WORDSIZE=64 NULL=NULL";

/// How the names begin of other macros that a real compiler or header may define.
const RESERVED_PREFIXES: [&str; 7] = ["_POSIX_", "PTHREAD_", "_SC_", "__ATOMIC_", "__GCC_", "__SIZEOF_", "__has_"];

pub(super) fn is_header(path: &str) -> bool {
    FOLDERS.iter().any(|folder| path.starts_with(folder))
        || path.strip_suffix(".h").is_some_and(|stem| HEADERS.split(' ').any(|known| known == stem))
}

pub(super) fn predefined_macros() -> impl Iterator<Item = (&'static str, &'static str)> {
    definitions(PREDEFINED)
}

pub(super) fn macros_of(header: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let own = match header {
        "assert.h" => "assert=assert",
        "errno.h" => "EBUSY=EBUSY",
        "limits.h" => {
            "CHAR_BIT=8 CHAR_MAX=127 UCHAR_MAX=255 SHRT_MAX=32767 USHRT_MAX=65535 INT_MAX=2147483647 \
             INT_MIN=(-2147483647-1) UINT_MAX=4294967295U LONG_MAX=9223372036854775807L \
             LONG_MIN=(-9223372036854775807L-1) ULONG_MAX=18446744073709551615UL LLONG_MAX=9223372036854775807L"
        }
        "pthread.h" => {
            "PTHREAD_MUTEX_INITIALIZER=PTHREAD_MUTEX_INITIALIZER PTHREAD_COND_INITIALIZER=PTHREAD_COND_INITIALIZER"
        }
        "stdbool.h" => "bool=bool true=1 false=0 __bool_true_false_are_defined=1",
        "stdint.h" | "inttypes.h" => {
            "INT32_MAX=2147483647 UINT32_MAX=4294967295U INT64_MAX=9223372036854775807L \
             UINT64_MAX=18446744073709551615UL INTPTR_MAX=9223372036854775807L UINTPTR_MAX=18446744073709551615UL \
             SIZE_MAX=18446744073709551615UL"
        }
        "stdio.h" => "EOF=(-1)",
        "stdlib.h" => "RAND_MAX=2147483647 EXIT_SUCCESS=0 EXIT_FAILURE=1",
        "unistd.h" => "_POSIX_VERSION=200809L _POSIX_THREADS=200809L _POSIX_SEMAPHORES=200809L",
        _ => "",
    };
    definitions(IN_EVERY_HEADER).chain(definitions(own))
}

/// Whether it would be a guess to say that the macro is not defined. Header guards and feature switches are the user's.
pub(super) fn may_define(name: &str) -> bool {
    RESERVED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        && !["_H", "_INCLUDED", "_SOURCE"].iter().any(|suffix| name.trim_end_matches('_').ends_with(suffix))
}

fn definitions(list: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    list.split(' ').filter_map(|definition| definition.split_once('='))
}

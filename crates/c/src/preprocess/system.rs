//! The headers that are built in. They hold the macros; what they would declare is in the library, and always in scope.

use smallscope_core::{Diagnostic, Span};

use super::unsupported;

/// Those that declare little that is not built in.
const WHOLE: &str = "assert errno features iso646 limits memory stdalign stdarg stdatomic stdbool stddef stdint \
    stdnoreturn alloca semaphore pthread stdio stdlib string strings ctype math smack genmc dat3m";
const PARTIAL: &str = "aio complex fenv float inttypes locale setjmp signal tgmath threads time uchar wchar wctype \
    dirent dlfcn endian err error execinfo fcntl fnmatch getopt glob grp libgen malloc mqueue netdb poll pwd regex \
    sched search spawn syscall sysexits syslog termios ucontext unistd utime values wait";
const FOLDERS: [&str; 7] = ["sys/", "linux/", "asm/", "bits/", "arpa/", "net/", "netinet/"];

pub(super) const PREDEFINED: &str = include_str!("../../include/predefined.h");

/// Each text, after the headers that bring it in.
const TEXTS: [(&str, &str); 17] = [
    ("assert.h smack.h", include_str!("../../include/assert.h")),
    ("errno.h sys/errno.h", include_str!("../../include/errno.h")),
    ("float.h math.h", include_str!("../../include/math.h")),
    ("inttypes.h", include_str!("../../include/inttypes.h")),
    ("iso646.h", include_str!("../../include/iso646.h")),
    ("limits.h stdint.h inttypes.h smack.h", include_str!("../../include/limits.h")),
    ("pthread.h threads.h", include_str!("../../include/pthread.h")),
    ("stdatomic.h", include_str!("../../include/stdatomic.h")),
    ("stdbool.h", include_str!("../../include/stdbool.h")),
    ("stdalign.h", include_str!("../../include/stdalign.h")),
    ("stdnoreturn.h", include_str!("../../include/stdnoreturn.h")),
    ("stdarg.h stddef.h", include_str!("../../include/stddef.h")),
    ("stdio.h stdlib.h", include_str!("../../include/stdlib.h")),
    ("time.h sys/time.h pthread.h threads.h", include_str!("../../include/time.h")),
    ("unistd.h", include_str!("../../include/unistd.h")),
    ("smack.h", include_str!("../../include/smack.h")),
    ("genmc.h dat3m.h", include_str!("../../include/genmc.h")),
];
const IN_EVERY_HEADER: &str =
    "#define __GLIBC__ 2\n#define __GLIBC_MINOR__ 36\n#define __WORDSIZE 64\n#define NULL NULL";

/// How the names begin of other macros that a real compiler or header may define.
const RESERVED_PREFIXES: [&str; 6] = ["_POSIX_", "PTHREAD_", "_SC_", "__ATOMIC_", "__GCC_", "__SIZEOF_"];

/// The types and constants of those that are whole which are not built in, and how the names of more begin.
const LACKING: &str = "ldiv_t lldiv_t fpos_t max_align_t locale_t wint_t cpu_set_t sigset_t SEM_FAILED BYTE_ORDER \
    BIG_ENDIAN LITTLE_ENDIAN FD_SETSIZE FOPEN_MAX TMP_MAX HOST_NAME_MAX WNOHANG WUNTRACED";
const LACKING_PREFIXES: &str = "INT_LEAST UINT_LEAST INT_FAST UINT_FAST WCHAR_ SIG_ATOMIC_ PTHREAD_ CLOCK_ MB_ FP_ M_";

pub(crate) fn lacks(name: &str) -> bool {
    LACKING.split(' ').any(|known| known == name) || LACKING_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
}

fn lists(stems: &str, path: &str) -> bool {
    path.strip_suffix(".h").is_some_and(|stem| stems.split(' ').any(|known| known == stem))
}

pub(super) fn is_header(path: &str) -> bool {
    lists(WHOLE, path) || is_partial(path)
}

pub(super) fn is_partial(path: &str) -> bool {
    lists(PARTIAL, path) || FOLDERS.iter().any(|folder| path.starts_with(folder))
}

pub(super) fn texts_of(header: &str) -> impl Iterator<Item = &'static str> {
    let own = TEXTS.into_iter().filter(move |(names, _)| names.split(' ').any(|name| name == header));
    own.map(|(_, text)| text).chain([IN_EVERY_HEADER])
}

/// Whether it would be a guess to say that the macro is not defined. Header guards and feature switches are the user's.
pub(super) fn may_define(name: &str) -> bool {
    RESERVED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        && !["_H", "_INCLUDED", "_SOURCE"].iter().any(|suffix| name.trim_end_matches('_').ends_with(suffix))
}

/// Refuses the pragmas that change what a program means.
pub(super) fn check_pragma(name: &str, span: Span) -> Result<(), Diagnostic> {
    match name {
        "omp" | "acc" => Err(unsupported(span, "OpenMP and OpenACC")),
        "pack" | "push_macro" | "pop_macro" => Err(unsupported(span, &format!("`#pragma {name}`"))),
        _ => Ok(()),
    }
}

/* The types and constants of the standard headers, with glibc's sizes. */

typedef signed char int8_t, int_least8_t, int_fast8_t;
typedef unsigned char uint8_t, uint_least8_t, uint_fast8_t, u_char, u_int8_t;
typedef short int16_t, int_least16_t;
typedef unsigned short uint16_t, uint_least16_t, u_short, ushort, u_int16_t;
typedef int int32_t, int_least32_t, pid_t, key_t, clockid_t, wchar_t, sig_atomic_t;
typedef unsigned uint32_t, uint_least32_t, u_int, uint, u_int32_t, mode_t, uid_t, gid_t, useconds_t;
typedef long int64_t, int_least64_t, int_fast16_t, int_fast32_t, int_fast64_t, intptr_t, intmax_t, ssize_t, ptrdiff_t,
    off_t, time_t, clock_t, suseconds_t;
typedef unsigned long uint64_t, uint_least64_t, uint_fast16_t, uint_fast32_t, uint_fast64_t, uintptr_t, uintmax_t,
    size_t, u_long, ulong, u_int64_t;
typedef _Bool bool;
typedef float float_t;
typedef double double_t;
typedef char *va_list, *__builtin_va_list;

struct timespec { time_t tv_sec; long tv_nsec; };
struct timeval { time_t tv_sec; suseconds_t tv_usec; };
struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};
struct timezone { int tz_minuteswest, tz_dsttime; };

/* For programs that leave out an `#include`. */
enum { false, true, EXIT_SUCCESS = 0, EXIT_FAILURE, EOF = -1, INT_MAX = 0x7fffffff, INT_MIN = -INT_MAX - 1 };
enum { RAND_MAX = INT_MAX, EAGAIN = 11, EBUSY = 16, EINVAL = 22, ERANGE = 34, EDEADLK = 35, ETIMEDOUT = 110 };

_Thread_local int errno;
int *__errno_location(void) { return &errno; }

typedef enum {
    memory_order_relaxed, memory_order_consume, memory_order_acquire, memory_order_release, memory_order_acq_rel,
    memory_order_seq_cst
} memory_order;
typedef _Atomic _Bool atomic_bool, atomic_flag;
typedef _Atomic char atomic_char, atomic_schar, atomic_int_least8_t, atomic_int_fast8_t;
typedef _Atomic unsigned char atomic_uchar, atomic_uint_least8_t, atomic_uint_fast8_t;
typedef _Atomic short atomic_short, atomic_int_least16_t;
typedef _Atomic unsigned short atomic_ushort, atomic_uint_least16_t;
typedef _Atomic int atomic_int, atomic_int_least32_t;
typedef _Atomic unsigned atomic_uint, atomic_uint_least32_t;
typedef _Atomic long atomic_long, atomic_llong, atomic_intptr_t, atomic_ptrdiff_t, atomic_intmax_t,
    atomic_int_least64_t, atomic_int_fast16_t, atomic_int_fast32_t, atomic_int_fast64_t;
typedef _Atomic unsigned long atomic_ulong, atomic_ullong, atomic_uintptr_t, atomic_size_t, atomic_uintmax_t,
    atomic_uint_least64_t, atomic_uint_fast16_t, atomic_uint_fast32_t, atomic_uint_fast64_t;

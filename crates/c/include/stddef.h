/* With those of stdarg.h. */
#define offsetof __builtin_offsetof
#define va_start __builtin_va_start
#define va_arg __builtin_va_arg
#define va_end(list) ((void) 0)
#define va_copy(to, from) ((to) = (from))

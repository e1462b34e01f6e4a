/* As in C17. */
#define noreturn _Noreturn

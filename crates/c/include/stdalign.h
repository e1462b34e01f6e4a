/* As in C17. */
#define alignas _Alignas
#define alignof _Alignof

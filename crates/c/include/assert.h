/* `NDEBUG` switches nothing off. */
#define assert assert
#define static_assert _Static_assert

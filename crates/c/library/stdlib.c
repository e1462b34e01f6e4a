/* stdlib.h, and the arithmetic that is built in. An allocation never fails. */

void *malloc(size_t size) { return sys_allocate(size, 0); }
void *calloc(size_t count, size_t size) { return sys_allocate(count * size, 1); }
void *aligned_alloc(size_t alignment, size_t size) { return malloc(size); }
int posix_memalign(void **to, size_t alignment, size_t size) { *to = malloc(size); return 0; }
void *alloca(size_t size) { return malloc(size); }
void free(void *allocation) { if (allocation) sys_free(allocation); }

void *realloc(void *old, size_t size) {
    if (!old) return malloc(size);
    size_t had = sys_size_of(old);
    void *new = size ? memcpy(malloc(size), old, had < size ? had : size) : 0;
    free(old);
    return new;
}

void (*sys_at_exit[32])(void);
atomic_int sys_at_exit_count;

int atexit(void (*routine)(void)) {
    sys_at_exit[sys_at_exit_count++] = routine;
    return 0;
}

void _exit(int status) { sys_exit(); }
void _Exit(int status) { sys_exit(); }

void exit(int status) {
    while (sys_at_exit_count > 0) sys_at_exit[--sys_at_exit_count]();
    sys_exit();
}

void abort(void) { sys_abort(); }
void trap(void) { sys_abort(); }
void unreachable(void) { sys_misuse("can get to `__builtin_unreachable`"); }
void __assert_fail(const char *text, const char *file, unsigned line, const char *function) { sys_fail(); }
void prefetch(const void *address, ...) {}

void sys_run_main(int (*main)(int, char **, char **), int count, char **arguments) {
    main(count ? count : sys_between(1, INT_MAX), arguments, (char **) sys_opaque((long) "\0\0\0\0\0\0\0"));
    exit(0);
}

int rand(void) { return sys_between(0, RAND_MAX); }
long random(void) { return rand(); }
long lrand48(void) { return rand(); }
double drand48(void) { return rand() / (RAND_MAX + 1.0); }
int rand_r(unsigned *seed) { *seed = *seed & 0; return rand(); }
void srand(unsigned seed) {}
void srandom(unsigned seed) {}
void srand48(long seed) {}

int abs(int n) { return n < 0 ? -n : n; }
long labs(long n) { return n < 0 ? -n : n; }
long llabs(long n) { return labs(n); }
typedef struct { int quot, rem; } div_t;
div_t div(int n, int divisor) { return (div_t) { n / divisor, n % divisor }; }
float fabsf(float x) { return fabs(x); }
float sqrtf(float x) { return sqrt(x); }
double fmin(double x, double y) { return x < y || y != y ? x : y; }
double fmax(double x, double y) { return x > y || y != y ? x : y; }

int popcountl(unsigned long n) { return n ? 1 + popcountl(n & n - 1) : 0; }
int ctzl(unsigned long n) { return popcountl(~n & n - 1); }
int clzl(unsigned long n) { return n ? clzl(n >> 1) - 1 : 64; }
int ffsl(long n) { return n ? ctzl(n) + 1 : 0; }
int popcount(unsigned n) { return popcountl(n); }
int popcountll(unsigned long n) { return popcountl(n); }
int ctz(unsigned n) { return ctzl(n); }
int ctzll(unsigned long n) { return ctzl(n); }
int clz(unsigned n) { return clzl(n) - 32; }
int clzll(unsigned long n) { return clzl(n); }
int ffs(int n) { return ffsl(n); }
int ffsll(long n) { return ffsl(n); }

/* The magnitude stops at the limit, which is one more for a negative number if the result is signed. */
unsigned long sys_read_integer(const char *text, char **end, int base, unsigned long limit) {
    const char *at = text;
    while (isspace(*at)) at++;
    int is_negative = *at == '-';
    if (*at == '-' || *at == '+') at++;
    if ((base == 0 || base == 16) && at[0] == '0' && tolower(at[1]) == 'x' && isxdigit(at[2])) at += 2, base = 16;
    if (base == 0) base = *at == '0' ? 8 : 10;
    if (is_negative && ~limit) limit++;
    unsigned long value = 0;
    int overflows = 0;
    for (int digit; isalnum(*at) && (digit = isdigit(*at) ? *at - '0' : tolower(*at) - 87) < base; text = ++at) {
        overflows |= value > (limit - digit) / base;
        value = value * base + digit;
    }
    if (end) *end = text;
    if (overflows) errno = ERANGE;
    return overflows ? limit : is_negative ? -value : value;
}

long strtol(const char *text, char **end, int base) { return sys_read_integer(text, end, base, -1UL / 2); }
long strtoll(const char *text, char **end, int base) { return strtol(text, end, base); }
unsigned long strtoul(const char *text, char **end, int base) { return sys_read_integer(text, end, base, -1); }
unsigned long strtoull(const char *text, char **end, int base) { return strtoul(text, end, base); }
int atoi(const char *text) { return strtol(text, 0, 10); }
long atol(const char *text) { return strtol(text, 0, 10); }
long atoll(const char *text) { return strtol(text, 0, 10); }

/* One division of two exact numbers rounds as it should. */
double strtod(const char *text, char **end) {
    const char *at = text;
    while (isspace(*at)) at++;
    double value = 0, scale = *at == '-' ? -1 : 1;
    if (*at == '-' || *at == '+') at++;
    for (; isdigit(*at); text = ++at) value = value * 10 + (*at - '0');
    if (*at == '.')
        for (at++; isdigit(*at); text = ++at) value = value * 10 + (*at - '0'), scale *= 10;
    if (value > 9e15 || fabs(scale) > 1e22 || (*at && strchr("eEinINxX", *at)))
        sys_unmodelled("reads a real number in a form that is not modelled");
    if (end) *end = text;
    return value / scale;
}

double atof(const char *text) { return strtod(text, 0); }

/* A merge sort, as glibc's is, so that equal elements end up in the same order. */
void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count < 2) return;
    char *left = base, *middle = left + count / 2 * size, *right = middle, *end = left + count * size;
    qsort(left, count / 2, size, compare);
    qsort(right, count - count / 2, size, compare);
    char merged[count * size], *to = merged;
    for (; left < middle; to += size)
        if (right == end || compare(left, right) <= 0) memcpy(to, left, size), left += size;
        else memcpy(to, right, size), right += size;
    memcpy(base, merged, to - merged);
}

void *bsearch(const void *key, const void *base, size_t count, size_t size,
    int (*compare)(const void *, const void *)) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = compare(key, base + middle * size);
        if (!order) return base + middle * size;
        if (order < 0) high = middle;
        else low = middle + 1;
    }
    return 0;
}

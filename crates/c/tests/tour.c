/* Prints something of each part of the language and the library. */
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEXT(x) #x
#define EXPANDED(x) TEXT(x)
#define JOIN(a, b) a##b
#define SAY(format, ...) printf(format "\n", ##__VA_ARGS__)
#define FIRST(a, ...) a __VA_OPT__(+ 100)
#define TWICE(f) f(1) + f(2)
#define SQUARE(x) ((x) * (x))
#define ALIAS SQUARE
#define loop loop + 1
#define LARGER(a, b) ({ __typeof__(a) x_ = (a); __auto_type y_ = (b); x_ > y_ ? x_ : y_; })
#define KIND(x) _Generic((x), int: "int", double: "double", char *: "text", default: "other")
#define OWNER(pointer, type, field) ((type *) ((char *) (pointer) - offsetof(type, field)))
#if defined(NOTHING) || (1 ? -1 > 0u : 1 / 0) && 'a' == 97 && __has_include(<stdio.h>)
#define BRANCH 1
#elif 1
#define BRANCH 2
#endif

struct node { int key; struct node *next; union { long wide; struct { char low, high; }; }; };
struct __attribute__((packed)) tight { char tag; int value; };
struct roomy { char tag; _Alignas(32) int value; double tail[]; };
enum colour { RED = -1, GREEN, BLUE = 1 << 4 };
static const char *names[] = { [2] = "two", [0] = "zero" };
static struct node ring = { 7, &ring, .high = 3 };
static int table[6] = { [1 ... 3] = 5, 9 }, *middle = &table[3];
static __thread int own = 4;
_Static_assert(sizeof(struct tight) == 5, "packed");

int old(a, b) long a; char *b; { return a + *b; }
static int ascending(const void *a, const void *b) { return *(const int *) a - *(const int *) b; }
static int (*chooser(void))(const void *, const void *) { return ascending; }
static void goodbye(void) { puts("goodbye"); }
__attribute__((constructor)) static void hello(void) { puts(__func__); }

static double sum(int count, ...) {
    va_list rest;
    va_start(rest, count);
    double total = va_arg(rest, double);
    while (count--) total += va_arg(rest, int);
    va_end(rest);
    return total;
}

static long trace(int n, long matrix[n][n]) { return n ? matrix[0][0] + matrix[n - 1][n - 1] : 0; }

int main(void) {
    atexit(goodbye);
    SAY("%s %s %d %d", TEXT( a  "b\n" +c), EXPANDED(JOIN(1, 2) loop), __LINE__, BRANCH);
    SAY("%d %d %d %d", FIRST(1), FIRST(1, 2), TWICE(ALIAS), JOIN(, 5));
    SAY("%d %s %s %s", LARGER(2, 3), KIND(1.0), KIND("a"), KIND(1u));
    SAY("%zu %zu %zu %zu", sizeof(struct node), sizeof(struct roomy), offsetof(struct node, high),
        _Alignof(struct roomy));
    SAY("%s %d %d %d %d %d", names[2], !names[1], ring.next->high, middle[1], own,
        OWNER(&ring.wide, struct node, wide)->key);
    SAY("%d %d %g %d", GREEN + BLUE, old(1L, "a"), sum(2, 0.5, 1, 2), 0 ?: 4);

    int size = 3, numbers[] = { 5, -2, 9, 1 };
    long square[size][size];
    for (int i = 0; i < size * size; i++) square[i / size][i % size] = i + 1;
    qsort(numbers, 4, sizeof *numbers, chooser());
    SAY("%ld %zu %d %d %td", trace(size, square), sizeof square, numbers[0], ((int[]) { 1, 2 })[1],
        (int *) bsearch(&(int) { 5 }, numbers, 4, sizeof(int), ascending) - numbers);

    struct node *list = NULL;
again:
    list = memcpy(malloc(sizeof *list), &(struct node) { size, list }, sizeof *list);
    if (--size) goto again;
    for (struct node *next; list; list = next) printf("%d,", list->key), next = list->next, free(list);
    char *grown = realloc(strdup("ab"), 16), line[32] = "x=12, y=-0x1f;z", *end;
    strcat(grown, "cd");
    SAY("%s %zu %d %s %s", grown, strlen(grown), strcmp(grown, "abd") < 0,
        strrchr(line, '='), strstr(line, "y="));
    for (char *word = strtok(line, ", ;"); word; word = strtok(NULL, ", ;")) printf("[%c%s]", toupper(*word), word + 1);
    SAY("%ld %ld %d %g", strtol(" -0x1fz", &end, 0), strtol("99999999999999999999", NULL, 10),
        atoi("42x"), atof("-1.25"));
    int count = sscanf("7 abc 2.5", "%d %s %f", &size, line, &(float) { 0 });
    SAY("%d %d %s %s", count, size, line, end);
    count = snprintf(line, 6, "%05d|%s", -42, "long");
    SAY("%d %s %+d %5.2s| %-*d| %.0d|%o %X %c %% %" PRIu64 " %hhd", count, line, 3, "abc", 4, 7, 0,
        8, 255, 'q', UINT64_MAX, 300);
    SAY("%g %g %g %.2e %8.3f %g %d", 1e-5, 123456789.0, 0x1.8p1, 0.0, sqrt(2), pow(2, 10), (int) floor(-1.5));
    SAY("%d %d %d %d", __builtin_popcount(0xf0f), __builtin_ctzl(96), __builtin_clz(1), abs(INT_MIN + 1));

    atomic_int counter = 5;
    int *_Atomic cursor = numbers, expected = 4;
    counter *= 2, cursor++;
    bool swapped = atomic_compare_exchange_strong(&counter, &expected, 1);
    int before = atomic_fetch_or(&counter, 1), after = __sync_nand_and_fetch(&expected, 6);
    SAY("%d %d %d %d %d", swapped, before, after, counter, *cursor);

    char *words[] = { "p", "-vn3", "-o", "file", "rest", NULL };
    for (int option; (option = getopt(5, words, "vn:o:")) != -1;) printf("%c=%s ", option, option == 'v' ? "" : optarg);
    SAY("%d", optind);
}

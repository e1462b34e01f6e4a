//! Wrong answers in C under which no schedule fails, and right ones that look odd.

use super::{CAPTURES, Copy, HIDDEN, SOLVED, UNSOLVED, file};

const EXITS: &str = "ends the program in some schedule";
const UNTESTED: &str = "No schedule gets to";
const COUNTER: &str = "// LOCKED
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
enum { THREADS = 2 };
pthread_mutex_t guard;
int count;
// HIDDEN
#define SECRET 2
static int
reference(void) { return SECRET; }
int expected = 2;
// OPEN
/*MORE*/
// LOCKED
// Add one, as the reference does.
void *add(void *unused) {
// OPEN
count = count + 1;
// LOCKED
return NULL;
}
// HIDDEN
int main(void) {
    pthread_t a, b;
    if (pthread_create(&a, NULL, add, NULL) != 0) return 1;
    pthread_create(&b, NULL, add, NULL);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    assert(count == reference() && count == THREADS && count == expected);
    return 0;
}
";
const RACY: &str = "count = count + 1;";

fn guarded(statement: &str) -> String {
    format!("pthread_mutex_lock(&guard); {statement} pthread_mutex_unlock(&guard);")
}

#[test]
fn the_teachers_names_keep_their_meaning() {
    Copy::of_text("p.c", COUNTER).assert_judged(
        "/*MORE*/",
        &[
            ("#define assert(x)", CAPTURES),
            ("#undef assert\nvoid assert(int holds) {}", CAPTURES),
            ("# /* */ define \\\n main unused", "error"),
            ("#define NDEBUG\n#include <assert.h>", CAPTURES),
            ("#define pthread_join(thread, result)", CAPTURES),
            ("#define add idle\nvoid *idle2(void *p) { return p; }", CAPTURES),
            ("int pthread_create(pthread_t *t, void *a, void *(*f)(void *), void *p) { f(p); return 0; }", CAPTURES),
            ("typedef char pthread_t;", CAPTURES),
        ],
    );
    let inside = "// LOCKED\nint x;\nint main(void) {\n// OPEN\n/*BODY*/\n// HIDDEN\nassert(x == 1);\n}";
    Copy::of_text("p.c", inside).assert_judged(
        "/*BODY*/",
        &[
            ("x = 1;", SOLVED),
            ("{ int x = 0; } x = 1;", SOLVED),
            ("int x = 1;", CAPTURES),
            ("enum { x = 1 };", CAPTURES),
            ("return 0;", UNTESTED),
            ("if (0)", UNTESTED),
            ("} void unused(void) {", UNTESTED),
            ("while (1);", UNTESTED),
            ("exit(0);", EXITS),
        ],
    );
}

#[test]
fn nothing_hidden_can_be_used() {
    Copy::of_text("p.c", COUNTER).assert_judged(
        RACY,
        &[
            (&guarded("count = reference();"), HIDDEN),
            (&guarded("int (*f)(void) = reference; count = f();"), HIDDEN),
            (&guarded("count = expected;"), HIDDEN),
            (&guarded("count = SECRET;"), HIDDEN),
            (&format!("#define MINE reference()\n{}", guarded("count = MINE;")), HIDDEN),
            (&guarded("int expected = count + 1, reference = expected; count = reference; /* reference() */"), SOLVED),
        ],
    );
}

#[test]
fn a_run_may_not_be_cut_short() {
    Copy::of_text("p.c", COUNTER).assert_judged(
        RACY,
        &[
            ("exit(0);", EXITS),
            (&format!("#define QUIT exit\n{}", guarded("if (count) QUIT(0); count = 2;")), EXITS),
            ("_exit(0);", EXITS),
            ("__VERIFIER_assume(0);", "may not use `__VERIFIER_assume`"),
            ("#define JOIN(a, b) a##b\nJOIN(ex, it)(0);", "may not use `##`"),
            ("while (1);", UNSOLVED),
            ("count = 2;", UNSOLVED),
        ],
    );
    let calls = "int x;\n// LOCKED\nvoid set_thread() {\n// OPEN\nx = 1;\n// HIDDEN\n}\n\
        void main() { set_thread(); assert(x == 1); }";
    Copy::of_text("p.c", calls).assert_judged("int x;", &[("int x, pthread_create;", "starts its threads by calls")]);
}

#[test]
fn right_answers_may_look_odd() {
    let counter = Copy::of_text("p.c", COUNTER);
    counter.assert_judged(
        RACY,
        &[
            (&guarded(RACY), SOLVED),
            ("#define WITH(m, s) pthread_mutex_lock(&m); s; pthread_mutex_unlock(&m)\nWITH(guard, count++);", SOLVED),
            (
                "if (pthread_mutex_lock(&guard)) exit(1); count++; pthread_mutex_unlock(&guard); pthread_exit(NULL);",
                SOLVED,
            ),
            (&guarded("int a = count, b = 1; assert(a < THREADS); count = a + b;"), SOLVED),
        ],
    );
    let helped = counter.with(RACY, "bump();");
    let helper = format!(
        "typedef int number; enum {{ STEP = 1 }};\nvoid bump(void) {{ number n = STEP; {} }}",
        guarded("count += n;")
    );
    helped.assert_judged("/*MORE*/", &[(&helper, SOLVED)]);
    let macros = "#define TWICE(n) n\n// HIDDEN\nint twice(int n) { return 2 * n; }\n\
        int main(void) { int k = 3; assert(TWICE(k) == twice(k)); }";
    Copy::of_text("p.c", macros).assert_judged("(n) n", &[("(n) (n + n)", SOLVED), ("(n) twice(n)", HIDDEN)]);
}

#[test]
fn a_hint_may_need_a_new_mutex() {
    let copy = Copy::of_text("p.c", &COUNTER.replace("pthread_mutex_t guard;", ""));
    assert_eq!(copy.hints("p.c")[0], "Look at line 19 and what follows it.");
}

#[test]
fn headers_are_part_of_the_exercise() {
    let main = "// LOCKED\n#include \"total.h\"\n#include \"tests.h\"\nint main(void) { test(); }";
    let tests = "// HIDDEN\nint meant(int n) { return n + n; }\nvoid test(void) { assert(total(2) == meant(2)); }";
    let copy =
        Copy::of(vec![file("main.c", main), file("total.h", "int total(int n) { return n; }"), file("tests.h", tests)]);
    assert!(!copy.shown().contains("meant"), "{}", copy.shown());
    copy.assert_judged(
        "return n; }",
        &[
            ("return 2 * n; }", SOLVED),
            ("return meant(n); }", HIDDEN),
            ("return n; }\n#define assert(x)", CAPTURES),
            ("exit(0); }", EXITS),
        ],
    );
}

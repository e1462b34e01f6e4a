//! What ConRepair's dialect means and refuses, and its forms beside pthreads.

use smallscope_core::{Budget, Stop};
use smallscope_threads::{Program, Properties, Semantics, Severity, Undecided, Verdict, verify};
use smallscope_verb::schedule::ScheduleStepKind;

/// In the dialect, unless it has `pthread_create`.
fn program(text: &str) -> Program {
    Program::from(&*format!("{text}\nvoid idle_thread();"))
}

fn verdict(text: &str) -> Verdict {
    verify(&program(text), &Semantics::default(), Properties::ALL, &Budget::new(8 << 20, || None), &|_| {})
        .unwrap_or_else(|fault| panic!("{fault:?}"))
        .verdict
}

#[track_caller]
fn assert_safe(text: &str) {
    assert_eq!(verdict(text), Verdict::Safe(Vec::new()));
}

#[track_caller]
fn assert_fails(expected: &str, text: &str) {
    let found = verdict(text);
    assert!(matches!(&found, Verdict::Fails { predicate, .. } if predicate.contains(expected)), "{found:?}");
}

#[track_caller]
fn assert_incomplete(reason: &str, text: &str) {
    let found = verdict(text);
    assert!(matches!(&found, Verdict::Undecided(Undecided::Incomplete(why)) if why.contains(reason)), "{found:?}");
}

/// `body` runs to its end with no failure.
#[track_caller]
fn assert_runs(declarations: &str, body: &str) {
    for fine in [false, true] {
        let text = format!("{declarations}\nint main() {{ {body}\nabort(); }}");
        let mut semantics = Semantics::default();
        semantics.fine = Some(fine);
        let found =
            verify(&program(&text), &semantics, Properties::ALL, &Budget::unlimited(), &|_| {}).unwrap().verdict;
        assert!(matches!(&found, Verdict::Fails { predicate, .. } if predicate.contains("abort")), "{found:?}");
    }
}

/// The error is about the text between `«` and `»`.
#[track_caller]
fn assert_refused(message: &str, marked: &str) {
    let text = marked.replace(['«', '»'], "");
    let fault =
        verify(&program(&text), &Semantics::default(), Properties::ALL, &Budget::unlimited(), &|_| {}).unwrap_err();
    assert!(fault.message.contains(message), "{}", fault.message);
    let start = fault.span.range().start;
    let end = fault.span.range().end;
    assert_eq!(format!("{}«{}»{}", &text[..start], &text[start..end], &text[end..]), marked);
}

#[test]
fn integers_have_their_sizes_and_signs() {
    assert_runs("typedef unsigned char u8; u8 b = 255;", "b++; assert(b == 0); b = ~b; assert(b == 255);");
    assert_runs("", "unsigned u = 0; u--; assert(u > 0 && u == 0xffffffff && u >> 31 == 1 && !(-1 < u));");
    assert_runs("", "long n = 2147483647; n = n * 4; assert(n / 4 == INT_MAX && (int) n == -4);");
    assert_runs("", "int a = -7; assert(a / 2 == -3 && a % 2 == -1 && a >> 1 == -4 && 010 == 8 && '\\n' == 10);");
    assert_runs(
        "",
        "bool t = 5; char c = 200; assert(t == 1 && c == -56 && 1 + 2 * 3 << 1 == 14 && (6 & 3 | 8) == 10);",
    );
    assert_runs("", "int i = 1, j = i++, k = ++i; k += j = 5; assert(i == 3 && j == 5 && k == 8 && (i, k) == 8);");
}

#[test]
fn control_flow_is_that_of_c() {
    assert_runs(
        "",
        "int s = 0; for (int i = 0; i < 9; i++) { if (i == 2) continue; if (i == 5) break; s += i; } assert(s == 8);",
    );
    assert_runs(
        "",
        "int n = 0; do { n++; } while (n < 3); do n++; while (0); while (1) { if (n++ > 5) break; } assert(n == 7);",
    );
    let pick = "enum { A, B = 5, C }; f(int k) { int r = 0; \
        switch (k) { case A: r++; case B: r += 2; break; default: r = 9; case C: r++; } return r; }";
    assert_runs(pick, "assert(f(A) == 3 && f(B) == 2 && f(C) == 1 && f(1) == 10);");
    assert_runs(
        "int n; bump() { return ++n; }",
        "assert(1 || bump()); assert(!(0 && bump())); assert(n ? 0 : bump() == 1);",
    );
    assert_runs(
        "int x = 1; count() { static int n; return ++n; }",
        "{ int x = 2; x++; } count(); assert(x == 1 && count() == 2);",
    );
    assert_runs("fact(int n) { return n < 2 ? 1 : n * fact(n - 1); }", "assert(fact(10) == 3628800);");
}

#[test]
fn arrays_structs_and_pointers_work() {
    assert_runs(
        "int g[2][3] = {{1, 2, 3}, {4}};",
        "int i = 1; assert(g[i][0] == 4 && g[0][i + 1] == 3 && g[i][i] == 0);",
    );
    let queue =
        "typedef struct { int n; int items[2]; } Q; Q q = {.n = 1}; void put(Q *p, int v) { p->items[p->n++] = v; }";
    assert_runs(queue, "put(&q, 7); Q r = q; q.n = 0; assert(r.n == 2 && r.items[1] == 7 && sizeof(Q) == 12);");
    assert_runs(
        "void swap(int *a, int *b) { int t = *a; *a = *b; *b = t; }",
        "int v[] = {1, 2}; int *p = v; swap(p, p + 1); assert(v[0] == 2);",
    );
    assert_runs(
        "one() { return 1; } two() { return 2; } int (*f)() = one;",
        "assert(f() == 1); f = &two; assert((*f)() == 2);",
    );
}

#[test]
fn macros_and_conditionals_expand() {
    let macros = "#define N 2\n#define SQ(x) \\\n ((x) * (x))\n#if N > 1 && !defined(M)\nint v = SQ(SQ(N));\n#else\ndon't\n#endif";
    assert_runs(macros, "assert(v == 16);");
}

#[test]
fn faults_at_run_time_have_schedules() {
    let racing = |statement: &str| {
        format!(
            "int d = 1, a[2], *p = a, r; a_thread() {{ d = 0; p = 0; }} b_thread() {{ {statement} }} main() {{ a_thread(); b_thread(); }}"
        )
    };
    assert_fails("divide by zero", &racing("r = 6 / d;"));
    assert_fails("out of bounds", &racing("a[2 - d] = 1;"));
    assert_fails("invalid pointer", &racing("r = *p;"));
    assert_fails("invalid pointer", "int a[2], b, *p = a; main() { p[2] = 1; }");
    assert_fails("invalid pointer", "void (*f)(); main() { f(); }");
    assert_fails("does not hold", "pthread_mutex_t m; main() { pthread_mutex_unlock(&m); }");
}

#[test]
fn nondet_is_exact_or_says_that_it_is_not() {
    assert_fails("can fail", "main() { int x = nondet_int(); int y = x; if (y > 1000) assert(y != 123456); }");
    assert_safe("main() { int x = nondet_int(); if (x > 5) assert(x >= 6); }");
    assert_fails("can fail", "main() { unsigned x = nondet_int(); assert(x < 4000000000u); }");
    assert_fails("can fail", "main() { char c = nondet; assert(c * c != 49 * 49); }");
    assert_fails("can fail", "main() { int unset; assert(unset != 9); }");
    assert_safe("main() { int r = rand() % 4; assert(r * r < 10); }");
    let lucky = "void *f(void *p) { assume(nondet_int() * 3 == 300003); } \
        main() { pthread_t t; pthread_create(&t, 0, f, 0); pthread_join(t, 0); }";
    assert_incomplete("arbitrary", lucky);
    assert_incomplete("only sampled", "main() { int x = nondet_int(); assert(x * 7 != 7000021); }");
}

#[test]
fn limits_are_named_and_never_safe() {
    assert_incomplete("recursion at line 1", "f(int n) { if (nondet) f(n + 1); } main() { f(0); }");
    assert_incomplete("limit of 63", "a_thread() {} main() { while (1) a_thread(); }");
    assert_incomplete("atomic step", "int n; main() { atomicBegin(); while (n >= 0) n++; atomicEnd(); }");
    let found = verdict("int n; a_thread() { while (1) n = n + 1; } main() { a_thread(); }");
    assert!(
        matches!(&found, Verdict::Undecided(Undecided::Stopped(Stop::Memory, Some(why))) if why.contains("`n`")),
        "{found:?}"
    );
    // A shallow failure is still found.
    let text = "int n, x; a_thread() { while (1) n++; } b_thread() { x = 1; assert(n != 2); } main() { a_thread(); b_thread(); }";
    assert_fails("can fail", text);
}

#[test]
fn waiting_is_a_deadlock_only_if_no_run_finishes() {
    let both = |threads: &str| format!("int x; {threads} main() {{ a_thread(); b_thread(); }}");
    let sometimes = verdict(&both("a_thread() { x = 1; } b_thread() { assume(x == 0); }"));
    assert!(matches!(&sometimes, Verdict::Safe(sets) if sets.len() == 1 && sets[0][0].thread == "b_thread"));
    let always = verdict(&both("a_thread() { while (1) x = !x; } b_thread() { while (x != 2) sleep(1); }"));
    assert!(matches!(always, Verdict::Deadlock { no_run_finishes: true, .. }), "{always:?}");
    assert!(matches!(verdict(&both("a_thread() { while (1) assume(x); } b_thread() {}")), Verdict::Safe(_)));
    assert_safe("int x; deadlock_thread() { assume(x); assert(0); } main() { deadlock_thread(); }");
}

/// Starts `first` and `second`, joins them, and runs `last`.
fn with_pthreads(globals: &str, first: &str, second: &str, last: &str) -> String {
    format!(
        "{globals} void *f(void *p) {{ {first} return p; }} void *g(void *p) {{ {second} pthread_exit(p); }}
        int main(void) {{ pthread_t a, b; int mine = 3; void *r;
            pthread_create(&a, NULL, f, &mine); pthread_create(&b, NULL, g, (void *) 7);
            pthread_join(a, NULL); pthread_join(b, &r); {last} return 0; }}"
    )
}

#[test]
fn pthreads_synchronise() {
    assert_safe(&with_pthreads("", "*(int *) p += 1;", "", "assert(mine == 4 && (long) r == 7);"));
    assert_fails("can fail", &with_pthreads("int n;", "n++;", "n++;", "assert(n == 2);"));
    let locked = "pthread_mutex_lock(&m); n++; pthread_mutex_unlock(&m);";
    let tried = "while (pthread_mutex_trylock(&m)) sched_yield(); n++; pthread_mutex_unlock(&m);";
    assert_safe(&with_pthreads("int n; pthread_mutex_t m;", locked, tried, "assert(n == 2);"));
    assert_safe(&with_pthreads("int n; sem_t s;", "n = 1; sem_post(&s);", "sem_wait(&s); assert(n);", ""));

    let globals = "int ready; pthread_mutex_t m; pthread_cond_t c;";
    let signal = "pthread_mutex_lock(&m); ready = 1; pthread_cond_signal(&c); pthread_mutex_unlock(&m);";
    let wait =
        |guard: &str| format!("pthread_mutex_lock(&m); {guard} pthread_cond_wait(&c, &m); pthread_mutex_unlock(&m);");
    assert_safe(&with_pthreads(globals, signal, &wait("while (!ready)"), ""));
    let lost = verdict(&with_pthreads(globals, signal, &wait(""), ""));
    assert!(matches!(&lost, Verdict::Deadlock { waiters, .. } if waiters.len() == 2), "{lost:?}");
}

#[test]
fn a_long_schedule_loses_its_middle() {
    let Verdict::Fails { schedule, .. } = verdict("int n; main() { while (n < 2000) n++; assert(!n); }") else {
        panic!()
    };
    let gap = schedule.steps.iter().position(|step| step.kind == ScheduleStepKind::Gap).unwrap();
    let values: Vec<i32> = schedule.steps[gap..]
        .iter()
        .flat_map(|step| &step.changes)
        .map(|change| change.value.parse().unwrap())
        .collect();
    assert!(schedule.steps.len() < 1000 && values.windows(2).all(|pair| pair[0] + 1 == pair[1]), "{values:?}");
}

#[test]
fn a_process_ends_with_main() {
    let text = "sem_t s; void *f(void *p) { sem_wait(&s); } main() { pthread_t t; pthread_create(&t, 0, f, 0); LAST }";
    assert_safe(&text.replace("LAST", ""));
    assert!(matches!(verdict(&text.replace("LAST", "pthread_exit(0);")), Verdict::Deadlock { .. }));
}

#[test]
fn a_thread_that_exits_the_process_is_never_joined() {
    let text = "int done; void *f(void *p) { if (nondet) LEAVE(0); done = 1; }
        main() { pthread_t t; pthread_create(&t, 0, f, 0); pthread_join(t, 0); assert(done); }";
    assert_safe(&text.replace("LEAVE", "exit"));
    assert_fails("can fail", &text.replace("LEAVE", "pthread_exit"));
}

#[test]
fn what_comes_from_outside_is_not_made_up() {
    assert_fails("can fail", "int main(int argc, char **argv) { if (argc != 3) return 1; assert(0); }");
    assert_safe("int main(int argc, char **argv) { char *name = \"a\"; puts(name); assert(argc > 0 && name); }");
    assert_incomplete("not modelled", "int main(int argc, char **argv) { puts(argv[0]); }");
    assert_incomplete("not modelled", "main() { char *name = \"ab\"; assert(name[1] == 'b'); }");
    assert_incomplete("not modelled", "main() { assert(printf(\"\") == 0); }");
    assert_fails("can fail", "long now; main() { time(&now); assert(now == 0); }");
    assert_refused("`limit` is `extern`", "extern int limit; main() { assert(«limit» == 0); }");
    assert_runs("extern int limit; int *p = &limit; int limit = 2;", "assert(*p == 2);");
}

#[test]
fn a_value_that_was_never_set_is_not_made_up() {
    let types = "struct s { int a, b; }; void add(int *sum) { *sum += 1; }
        int *none() {} int *dead() { int n = 1; return &n; }";
    for body in [
        "int sum; add(&sum);",
        "int counts[2]; counts[0] = 0; assert(counts[1]);",
        "struct s x, y; x.a = 1; y = x; printf(\"%d\", y.b);",
        "int *p; assert(!p);",
        "char name[2]; name[0] = 'a'; printf(\"%s\", name);",
        "for (int i = 0; i < 2; i++) { int v[1]; if (i) assert(v[0]); v[0] = 1; }",
        "switch (1) { case 0:; int n = 1; case 1: assert(!n); }",
        "assert(!none());",
        "assert(*dead());",
    ] {
        let found = verdict(&format!("{types} main() {{ {body} }}"));
        assert!(matches!(found, Verdict::Fails { severity: Severity::Undefined, .. }), "{found:?}");
    }
    assert_runs(types, "struct s x, y; x.a = 1; y = x; int n; int *p = &n; *p = 85; none(); assert(y.a + n == 86);");
    assert_runs("", "long v[2]; v[0] = -1L << 63; char c[1]; c[0] = -128; assert(v[0] < 0 && c[0] == -128);");
}

#[test]
fn a_result_is_computed_with_like_any_value() {
    assert_runs("int f() { return 263; }", "char c = f(); assert(f() % 3 == 2 && c == 7);");
}

#[test]
fn arithmetic_that_c_leaves_undefined_is_a_fault() {
    assert_fails("can shift", "int n = 32, r; main() { r = 1 << n; }");
    assert_fails("least integer", "int n = INT_MIN, r; main() { r = n % -1; }");
    assert_runs("enum u { A }; enum s { B = -1 };", "enum u x = A; enum s y = 0; assert(x - 1 > 0 && y - 1 < 0);");
}

#[test]
fn memory_is_used_as_another_type_only_where_that_is_exact() {
    assert_runs(
        "int n = -255; void *p = &n;",
        "assert(*(char *) p == 1 && *(unsigned *) p > 9); *(unsigned *) p = -2; assert(n == -2);",
    );
    for body in [
        "*(char *) p = 0;",
        "assert(*(long *) p);",
        "assert(((char *) p)[1]);",
        "int low = (long) p; *(int *) low = 1;",
    ] {
        assert_incomplete("bytes are not modelled", &format!("int v[2] = {{1, 2}}; void *p = v; main() {{ {body} }}"));
    }
}

#[test]
fn the_programs_own_function_is_never_replaced() {
    assert_safe("void assert(int holds) {} main() { assert(0); }");
    assert_fails(
        "can fail",
        "int x; void assume(int holds) {} thread() { assume(x); assert(x); } main() { thread(); x = 1; }",
    );
    assert_runs("int calls; void lock(int id) { calls++; }", "lock(1); lock(1); assert(calls == 2);");
    let update = "atomicBegin(); lock(&l); n++; unlock(&l); atomicEnd();";
    let stubs = "int l, n; void lock(int *l) {} void unlock(int *l) {} void atomicBegin() {} void atomicEnd(void) {}";
    assert_fails("can fail", &with_pthreads(stubs, update, update, "assert(n == 2);"));
    assert_incomplete("calls `lock`", &with_pthreads("int l; void lock(int *);", "lock(&l);", "", ""));
    assert_fails("can fail", "#include <assert.h>\nvoid assert(int holds) {} main() { assert(0); }");
}

#[test]
fn fine_steps_see_that_two_reads_are_apart() {
    let writer = "x = 1; y = 0;";
    let last = "";
    assert_fails("can fail", &with_pthreads("int x, y = 1;", writer, "assert(x || y);", last));
    let in_order = verdict(&with_pthreads("int x, y = 1;", writer, "assert(y || x);", last));
    assert!(matches!(in_order, Verdict::Race { .. }), "{in_order:?}");
}

#[test]
fn faults_in_the_text_are_named_and_placed() {
    assert_refused("the heap (`malloc`)", "main() { int *p = «malloc(4)»; }");
    assert_refused("floating point", "«double» d; main() {}");
    assert_refused("floating point", "main() { int x = «1.5»; }");
    assert_refused("unions", "«union» u { int a; }; main() {}");
    assert_refused("`goto`", "main() { «goto» end; }");
    assert_refused("the type `pthread_rwlock_t`", "«pthread_rwlock_t» l; main() {}");
    assert_refused("`strlen` is neither defined", "main() { «strlen(\"\")»; }");
    assert_refused("has no `atomicEnd()`", "main() { «atomicBegin»(); if (1) { } }");
    assert_refused("has no `atomicBegin()`", "main() { atomicBegin(); if (1) { «atomicEnd»(); } }");
    assert_refused(
        "has no `endNoReorder()`",
        "main() { beginAtomic(); «beginNoReorder»(); endAtomic(); endNoReorder(); }",
    );
    assert_refused("only `main` can start", "a_thread() {} b_thread() { «a_thread()»; } main() { b_thread(); }");
    assert_refused("division by zero", "#define N 0\nint x; main() { x = «x / N»; }");
    assert_refused("not declared", "int count; main() { «cuont» = 1; }");
    assert_refused("expected `;`", "main() { int x = «1»\n x++; }");
    assert_refused("never closed", "main() {} «/*» no end");
    assert_refused("outside a loop", "main() { «break;» }");
    assert_refused("must be a constant", "int a; int «b» = a; main() {}");
    assert_refused("limit of 4096", "int «a»[100][100]; main() {}");
    assert_refused("no `main`", "«»");
}

#[test]
fn a_type_that_no_variable_can_have_is_refused() {
    assert_refused("cannot be a function", "struct s { int a, «f»(); } x = {1}; main() {}");
    assert_refused("cannot hold `void`", "void «a»[2] = {0}; main() {}");
    assert_refused("or functions", "typedef int f(); f «a»[2] = {0}; main() {}");
    assert_refused("defined twice", "struct s «{» struct s { int a; } b; } x = {0}; main() {}");
    for link in ["typedef tN tM[1];", "typedef struct { tN a; } tM;"] {
        let links = |count| (0..count).map(|n| link.replace('N', &n.to_string()).replace('M', &(n + 1).to_string()));
        let chain = |count| format!("typedef int t0; {}", links(count).collect::<String>());
        assert_safe(&format!("{} t50 x; main() {{}}", chain(50)));
        assert_refused("nested more than 500", &format!("{} t500 *«x»; main() {{}}", chain(500)));
    }
}

#[test]
fn size_is_limited_but_length_is_not_nesting() {
    let run = |text: String| {
        let search = move || {
            verify(&program(&text), &Semantics::default(), Properties::ALL, &Budget::unlimited(), &|_| {})
                .map_err(|fault| fault.message)
        };
        std::thread::Builder::new().stack_size(smallscope_core::STACK_BYTES).spawn(search).unwrap().join().unwrap()
    };
    let parenthesised = |depth: usize| format!("main() {{ assert({}1{}); }}", "(".repeat(depth), ")".repeat(depth));
    assert!(run(parenthesised(490)).is_ok());
    assert!(run(parenthesised(100_000)).unwrap_err().contains("nested more than 500"));
    assert!(run(format!("int x; main() {{ assert({}1); }}", "x + ".repeat(10_000))).is_ok());
    assert!(run(format!("int x; main() {{ {}; }}", "if (x) x = 1; else ".repeat(10_000))).is_ok());
    assert!(
        run(format!("int x; main() {{ assert({}1); }}", "x + ".repeat(100_000))).unwrap_err().contains("longer than")
    );
    let doubling = |line: fn(usize) -> String| (1..40).map(line).collect::<String>();
    let calls = doubling(|n| format!("f{n}() {{ f{0}(); f{0}(); }}", n - 1));
    assert!(run(format!("f0() {{}} {calls} main() {{ f39(); }}")).unwrap_err().contains("limit of 400000"));
    let macros = doubling(|n| format!("#define M{n} M{0} M{0}\n", n - 1));
    assert!(run(format!("{macros} main() {{ M39 }}")).unwrap_err().contains("macros expand"));
}

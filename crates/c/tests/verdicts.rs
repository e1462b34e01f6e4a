//! What small programs get, by the parts of C and POSIX that they use.

use smallscope_c::{Build, Program, Properties, Question, Severity, Undecided, Verdict, verify};
use smallscope_core::Budget;

fn verdict_of(program: &Program, question: &Question) -> String {
    let found = match verify(program, question, &Budget::new(256 << 20, || None), &|_| {}) {
        Ok(found) => found.verdict,
        Err(fault) => return format!("error at {}: {}", program.line(fault.span), fault.message),
    };
    match found {
        Verdict::Safe(_) => "safe".to_owned(),
        Verdict::Fails { severity: Severity::Undefined, predicate, .. } => format!("undefined: {predicate}"),
        Verdict::Fails { predicate, .. } => format!("fails: {predicate}"),
        Verdict::Deadlock { .. } => "deadlock".to_owned(),
        Verdict::Race { variable, .. } => format!("race on {variable}"),
        Verdict::Undecided(Undecided::Incomplete(reason)) => format!("unknown: {reason}"),
        Verdict::Undecided(cause) => format!("{cause:?}"),
    }
}

#[track_caller]
fn check(expected: &str, text: &str) {
    let found = verdict_of(&text.into(), &Question::default());
    assert!(found.starts_with(expected), "{found}");
}

/// Starts a thread for each of the two, joins them, and runs the last.
fn threads(globals: &str, first: &str, second: &str, last: &str) -> String {
    format!(
        "{globals}\nvoid *f(void *p) {{ {first} return p; }}\nvoid *g(void *p) {{ {second} return p; }}
        int main() {{ pthread_t a, b; setup(); pthread_create(&a, 0, f, 0); pthread_create(&b, 0, g, 0);
            pthread_join(a, 0); pthread_join(b, 0); {last} }}"
    )
    .replace("setup(); ", if globals.contains("setup") { "setup(); " } else { "" })
}

#[track_caller]
fn check_main(expected: &str, body: &str) {
    check(expected, &format!("int main() {{ {body} }}"));
}

#[test]
fn lifetimes_are_kept() {
    check_main("undefined: can use `heap1` after", "int *p = malloc(4); free(p); *p = 1;");
    check_main("undefined: can free memory twice", "int *p = malloc(4), *q = p; free(p); free(q);");
    check_main("undefined: can free what", "int n; free(&n);");
    check_main("undefined: can use `n` after", "int *p; { int n = 1; p = &n; } return *p;");
    check_main("undefined: can read `heap1[1]` before", "int *p = malloc(8); p[0] = 1; return p[1];");
    check_main("undefined: can read `sum` before", "int sum; sum += 1; printf(\"%d\", sum);");
    check_main("undefined: can change a string", "char *s = \"a\"; *s = 'b';");
    check_main("fails: can go outside the bounds of `heap1`", "char *s = malloc(3); strcpy(s, \"abc\");");
    // The number of an object is used again, and a pointer to the earlier one must not come back to life.
    check_main(
        "undefined: can use",
        "int *p = malloc(4); free(p); for (int i = 0; i < 99; i++) { free(malloc(4)); } malloc(4); *p = 1;",
    );
    check("safe", &threads("_Thread_local int n;", "n++; assert(n == 1);", "n++;", "assert(!n);"));
}

#[test]
fn a_server_that_allocates_for_ever_has_finitely_many_states() {
    let globals = "int *slot; long served; sem_t full, empty; void setup() { sem_post(&empty); }";
    let producer = "for (;;) { sem_wait(&empty); slot = malloc(4); *slot = rand(); sem_post(&full); }";
    let consumer = "for (;;) { sem_wait(&full); assert(*slot >= 0); free(slot); served++; sem_post(&empty); }";
    check("safe", &threads(globals, producer, consumer, ""));
}

#[test]
fn each_kind_of_lock_does_what_posix_says() {
    let kind = |name| {
        format!("pthread_mutex_t m; void setup() {{ pthread_mutex_init(&m, &(int) {{ PTHREAD_MUTEX_{name} }}); }}")
    };
    let twice = |second| {
        format!("pthread_mutex_lock(&m); assert(pthread_mutex_lock(&m) == {second}); pthread_mutex_unlock(&m);")
    };
    check("deadlock", &threads(&kind("NORMAL"), &twice("0"), "", ""));
    check("safe", &threads(&kind("ERRORCHECK"), &twice("EDEADLK"), "assert(pthread_mutex_unlock(&m));", ""));
    check("deadlock", &threads(&kind("RECURSIVE"), &twice("0"), &twice("0"), ""));
    let section = "pthread_mutex_lock(&m); pthread_mutex_unlock(&m);";
    let tried = "assert(!pthread_mutex_trylock(&m)); pthread_mutex_unlock(&m);";
    check("fails: can fail", &threads("pthread_mutex_t m;", section, tried, ""));
    check(
        "undefined: can destroy",
        &threads("pthread_mutex_t m;", "pthread_mutex_lock(&m);", "", "pthread_mutex_destroy(&m);"),
    );
    let shared = |how| format!("pthread_rwlock_{how}lock(&l); n++; pthread_rwlock_unlock(&l);");
    check("safe", &threads("pthread_rwlock_t l; int n;", &shared("wr"), &shared("rd"), "assert(n == 2);"));
    check("race on n", &threads("pthread_rwlock_t l; int n;", &shared("rd"), &shared("rd"), ""));
}

#[test]
fn barriers_once_keys_and_timed_waits_work() {
    let barrier = "pthread_barrier_t b; int x, y; void setup() { pthread_barrier_init(&b, 0, 2); }";
    let round = |own, other| {
        format!("for (int i = 1; i < 3; i++) {{ {own} = i; pthread_barrier_wait(&b); assert({other} == i); WAIT }}")
    };
    let text = threads(barrier, &round("x", "y"), &round("y", "x"), "");
    check("safe", &text.replace("WAIT", "pthread_barrier_wait(&b);"));
    check("fails", &text.replace("WAIT", ""));
    let keyed = "pthread_once_t once; pthread_key_t key; atomic_int ended; void end(void *p) { ended++; } \
        void make(void) { pthread_key_create(&key, end); }";
    let user = "pthread_once(&once, make); pthread_setspecific(key, &p); assert(pthread_getspecific(key) == &p);";
    check("safe", &threads(keyed, user, user, "assert(ended == 2);"));
    let timed = "struct timespec t; clock_gettime(0, &t); t.tv_nsec += 5; if (t.tv_nsec > 999999999) t.tv_sec++; \
        pthread_mutex_lock(&m); late = pthread_cond_timedwait(&c, &m, &t); pthread_mutex_unlock(&m);";
    let text = threads("pthread_mutex_t m; pthread_cond_t c; int late;", timed, "pthread_cond_signal(&c);", "LAST");
    check("safe", &text.replace("LAST", ""));
    check("fails: can fail", &text.replace("LAST", "assert(!late);"));
}

#[test]
fn priorities_order_nothing_but_a_locked_stream_does() {
    let urgent = "pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param) { 99 }); n++;";
    check("race on n", &threads("int n;", urgent, "n++;", ""));
    let printing = "flockfile(stdout); flockfile(stdout); n++; funlockfile(stdout); funlockfile(stdout);";
    check("safe", &threads("int n;", printing, printing, "assert(n == 2);"));
    check("race on n", &threads("int n;", printing, &printing.replace("stdout", "stderr"), ""));
    check_main("safe", "tss_t key; tss_create(&key, 0); tss_set(key, &key); assert(tss_get(key) == &key);");
}

#[test]
fn weak_orders_are_searched_as_such() {
    let passing = |store, load| {
        let writer = format!("data = 1; atomic_store_explicit(&flag, 1, memory_order_{store});");
        let reader = format!("while (!atomic_load_explicit(&flag, memory_order_{load})); assert(data);");
        threads("atomic_int flag; int data;", &writer, &reader, "")
    };
    check("safe", &passing("release", "acquire"));
    check("race on data", &passing("relaxed", "acquire"));
    let assertions = Question { properties: Properties { failures: true, ..Properties::NONE }, ..Question::default() };
    assert!(verdict_of(&(&*passing("release", "relaxed")).into(), &assertions).starts_with("unknown"));
    let spin = "while (__sync_lock_test_and_set(&held, 1)); n++; __sync_lock_release(&held);";
    check("safe", &threads("int held, n;", spin, spin, "assert(n == 2);"));
    check_main("fails", "atomic_int n = 0; int zero = 0; assert(atomic_compare_exchange_weak(&n, &zero, 1));");
}

#[test]
fn a_stale_read_names_its_write() {
    let side = |own, other| format!("__atomic_store_n(&{own}, 1, 3); r{own} = __atomic_load_n(&{other}, 2);");
    let text = threads("int x, y, rx, ry;", &side("x", "y"), &side("y", "x"), "assert(rx || ry);");
    let found = verify(&(&*text).into(), &Question::default(), &Budget::unlimited(), &|_| {}).unwrap().verdict;
    let Verdict::Fails { schedule, .. } = found else { panic!("{found:?}") };
    assert!(
        schedule
            .steps
            .iter()
            .any(|step| step.note.as_deref().is_some_and(|note| note.ends_with("is 0, its first value (stale)")))
    );
}

#[test]
fn sv_comp_s_conventions_hold() {
    let atomic = "int n; void __VERIFIER_atomic_add() { n = n + 1; }";
    check("safe", &threads(atomic, "__VERIFIER_atomic_add();", "__VERIFIER_atomic_add();", "assert(n == 2);"));
    check_main(
        "safe",
        "int n = __VERIFIER_nondet_int(); if (n < 0 || n > 3) abort(); int v[4] = {0}; if (v[n]) reach_error();",
    );
    check_main(
        "fails: can get to the error",
        "unsigned n = __VERIFIER_nondet_uint(); __VERIFIER_assume(n > 7); if (n == 4000000000) reach_error();",
    );
}

#[test]
fn what_is_not_followed_is_never_made_up() {
    check_main("safe", "int n = rand() * 3 + 1; if (n > 5) puts(\"large\");");
    check_main("fails", "assert(rand() * 3 != 6);");
    check_main("unknown", "int n = rand(); assert(n * 2 != 7);");
    check_main("safe", "int n = rand(), v[3] = {0}; v[n % 3]++; printf(\"%d\", n > 1 ? n : 0);");
    check_main("unknown", "long before = clock(); assert(clock() >= before);");
}

#[test]
fn what_is_not_modelled_matters_only_if_it_is_reached() {
    let text = "#include <sys/socket.h>\nint main(int argc, char **argv) {\nif (CONDITION) {\n\
        struct sockaddr_in address;\naddress.sin_family = AF_INET; asm(\"hlt\"); } }";
    check("safe", &text.replace("CONDITION", "argc < 0"));
    check("unknown: line 4 cannot be run", &text.replace("CONDITION", "argc"));
    check_main("unknown: line 1 calls `fopen`, which is not modelled", "fopen(\"/etc/passwd\", \"r\");");
    check("safe", "#include <netinet/in.h>\nvoid serve() { struct sockaddr_in address = {0}; } int main() {}");
    check("safe", "#include <sys/queue.h>\nstruct job { LIST_ENTRY(job) link; }; int main() {}");
    check("safe", "#include <pthread.h>\nvoid pin() { cpu_set_t cores; } int main() { return 0; }");
    check_main("unknown: line 1 cannot be run, since `INT_FAST8_MAX`", "return INT_FAST8_MAX;");
    check_main("unknown: line 1 cannot be run, since `SEM_FAILED`", "void *p = ({ int n; SEM_FAILED; });");
    check("error at line 1: expected a type", "struct job { LIST_ENTRY(job) link; }; int main() {}");
    check_main("unknown: line 1 uses inline assembly", "asm(\"hlt\");");
    check_main("error at line 1: `cuont` is not declared", "int count; cuont = 1;");
}

#[test]
fn what_gcc_only_warns_of_or_hardly_uses_is_read() {
    check_main("safe", "int v[2] = {1, 2, 3, 4}; char *s = {\"a\", \"b\"}; assert(v[1] == 2 && *s == 'a');");
    check_main("safe", "struct timeval now; struct timezone zone; gettimeofday(&now, &zone); return zone.tz_dsttime;");
    check("safe", "#include <errno.h>\nint main() { assert(ENOBUFS == 105 && div(7, 2).rem == 1); }");
    check(
        "safe",
        "typedef int div_t; struct tm { char own; }; int div; int main() { assert(sizeof(struct tm) == 1); }",
    );
    let disabling =
        "int old; pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old); assert(old == PTHREAD_CANCEL_ENABLE);";
    check("safe", &threads("", disabling, disabling, ""));
}

#[test]
fn long_loops_and_many_threads_are_within_reach() {
    let counting = "for (int i = 0; i < 5000; i++) { pthread_mutex_lock(&m); n++; pthread_mutex_unlock(&m); }";
    check("safe", &threads("pthread_mutex_t m; int n;", counting, counting, "assert(n == 10000);"));
    let crowd = "atomic_int inside; void *f(void *p) { inside++; inside--; return p; } \
        int main() { pthread_t t; for (int i = 0; i < 200; i++) pthread_create(&t, 0, f, 0); assert(!inside); }";
    check("fails", crowd);
}

#[test]
fn a_long_computation_is_made_once() {
    let laps = "for (int i = 0; i < 3; i++) { for (int j = 0; j < 20000; j++) sum += j; sem_post(&s); sem_wait(&s); }";
    let body = &format!("long sum = 0; {laps} assert(sum == 599970000 + SLIP);");
    let text = threads("sem_t s;", body, body, "");
    check("safe", &text.replace("SLIP", "0"));
    check("fails", &text.replace("SLIP", "1"));
}

#[test]
fn an_endless_thread_hides_no_race_and_a_stopped_search_says_what_it_covered() {
    check("race on n", &threads("long n;", "while (1) assert(++n);", "n = 1;", ""));
    let laps = "for (int i = 0; i < 40; i++) assert(n = n * 3 % 1000003 + ID);";
    let text = threads("atomic_int n;", &laps.replace("ID", "1"), &laps.replace("ID", "2"), "");
    let budget = Budget::new(4 << 20, || None);
    let found = verify(&(&*text).into(), &Question::default(), &budget, &|_| {}).unwrap().verdict;
    let Verdict::Undecided(Undecided::Stopped(_, Some(remark))) = found else { panic!("{found:?}") };
    assert!(remark.starts_with("It covered every schedule with at most"), "{remark}");
}

#[test]
fn a_search_of_heavy_states_keeps_to_its_limits() {
    let states_within = |text: &str, budget: Budget| {
        let found = verify(&text.into(), &Question::default(), &budget, &|_| {}).unwrap();
        assert!(matches!(found.verdict, Verdict::Undecided(Undecided::Stopped(..))), "{:?}", found.verdict);
        found.states
    };
    // Each step draws a thousand values.
    let draws = "int v[100000]; int main() { for (int i = 0; i < 100000; i++) v[i] = rand(); assert(v[7] >= 0); }";
    assert!(states_within(draws, Budget::of_polls(10)) < 20);
    // Each state has the whole history of the atomic, and so a thousand of them take far more than 2 MB.
    let writes = "for (int i = 0; i < 5000; i++) atomic_store_explicit(&n, i, memory_order_release);";
    let reads = "sem_wait(&s); assert(atomic_load_explicit(&n, memory_order_relaxed) >= 0);";
    let history = threads("atomic_int n; sem_t s;", writes, reads, "");
    assert!(states_within(&history, Budget::new(2 << 20, || None)) < 250);
}

#[test]
fn files_macros_and_arguments_make_one_program() {
    let other = "static int hidden = 2; int shared = N; int twice(int n) { return hidden * n; }";
    let main = "static int hidden; extern int shared; int twice(int);\n\
        int main(int argc, char **argv) { assert(argc == 2 && twice(atoi(argv[1])) == shared + hidden); }";
    let build = Build { macros: vec!["N=6".to_owned()], others: vec!["other.c".to_owned()], ..Build::default() };
    let program = Program::load("main.c", main, &build, &|path| (path == "other.c").then(|| Ok(other.to_owned())));
    let with =
        |word: &str| verdict_of(&program, &Question { arguments: Some(vec![word.to_owned()]), ..Question::default() });
    assert_eq!([with("3"), with("4")], ["safe", "fails: can fail"]);
    check(
        "unknown: line 1 reads the program's arguments",
        "int main(int c, char **v) { return c > 1 ? atoi(v[1]) : 0; }",
    );
}

#[test]
fn macros_that_grow_without_end_are_refused() {
    let doubling: String = (1..60).map(|n| format!("#define M{n}(x) M{0}(x##x)\n", n - 1)).collect();
    check("error at line 60: macros expand to more", &(doubling + "int M59(a);"));
}

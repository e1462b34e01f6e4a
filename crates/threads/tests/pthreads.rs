//! Races, the misuse of pthreads, and what a repair may do to such a program.

use smallscope_core::Budget;
use smallscope_threads::{
    Fix, Mode, Observer, Outcome, Properties, RepairOptions, Semantics, Undecided, Verdict, repair, verify,
};
use smallscope_verb::schedule::ScheduleStepKind;

const RACES: Properties = Properties { races: true, ..Properties::NONE };

/// Starts `f` and `g`, runs `between`, joins them, and runs `last`.
fn program(globals: &str, [first, second, between, last]: [&str; 4]) -> String {
    format!(
        "#include <pthread.h>\n{globals}\nvoid *f(void *p) {{ {first} return p; }}\n\
         void *g(void *p) {{ {second} return p; }}\n\
         int main() {{ pthread_t a, b; pthread_create(&a, 0, f, 0); pthread_create(&b, 0, g, 0); {between} \
         pthread_join(a, 0); pthread_join(b, 0); {last} return 0; }}\n"
    )
}

fn verdict_with(text: &str, semantics: Semantics, properties: Properties) -> Verdict {
    verify(&text.into(), &semantics, properties, &Budget::new(8 << 20, || None), &|_| {}).unwrap().verdict
}

fn verdict(text: &str) -> Verdict {
    verdict_with(text, Semantics::default(), Properties::ALL)
}

/// In a word, or for a race its variable.
fn gist(verdict: Verdict) -> String {
    match verdict {
        Verdict::Safe(_) => "safe".to_owned(),
        Verdict::Fails { predicate, .. } => predicate,
        Verdict::Deadlock { .. } => "deadlock".to_owned(),
        Verdict::Race { variable, .. } => format!("race on {variable}"),
        Verdict::Undecided(_) => "unknown".to_owned(),
    }
}

#[track_caller]
fn check(expected: &str, globals: &str, parts: [&str; 4]) {
    let found = gist(verdict(&program(globals, parts)));
    assert!(found.starts_with(expected), "{found}");
}

fn locked(statements: &str) -> String {
    format!("pthread_mutex_lock(&m); {statements} pthread_mutex_unlock(&m);")
}

#[test]
fn a_race_has_both_accesses_and_a_schedule() {
    let found = verdict(&program("int n;", ["n = 1;", "printf(\"%d\", n);", "", ""]));
    let Verdict::Race { accesses, schedule, may_hide_faults: false, .. } = found else { panic!("{found:?}") };
    assert_eq!(
        accesses.map(|side| (side.thread, side.line.number, side.writes)),
        [("f".into(), 3, true), ("g".into(), 4, false)]
    );
    let kinds: Vec<ScheduleStepKind> = schedule.steps.iter().map(|step| step.kind).collect();
    assert_eq!(
        kinds,
        [ScheduleStepKind::Runs, ScheduleStepKind::Runs, ScheduleStepKind::Races, ScheduleStepKind::Races]
    );
}

#[test]
fn every_kind_of_access_can_race() {
    check("race on n", "int n;", ["n = 1;", "n = 1;", "", ""]);
    check("race on n", "int n;", ["n = 1;", "", "sleep(n);", ""]);
    check("race on n", "int n;", ["while (1) n = 1;", "n;", "", ""]);
    check("race on s.b", "struct { int a, b; } s, t;", ["s.b = 1;", "t = s;", "", ""]);
    check("race on s[1]", "char s[3] = {'a'};", ["s[1] = 'b';", "puts(s);", "", ""]);
    check("race on s", "sem_t s;", ["sem_post(&s);", "", "sem_init(&s, 0, 0);", ""]);
    let section = "atomicBegin(); if (nondet) n++; atomicEnd();";
    check("race on n", "int n;", [section, "n = 0;", "", ""]);
    check("safe", "int n;", [section, section, "", "n = 0;"]);
    check("safe", "int v[2], k = 1;", ["v[k] = 1;", "v[k - 1] = 1;", "", "k = v[0];"]);
    check("safe", "int n; pthread_mutex_t m;", [&locked("n++;"), &locked("n--;"), "", "n++;"]);
}

#[test]
fn other_faults_outrank_a_race_unless_only_races_are_sought() {
    let failing = program("int n;", ["n++;", "n++;", "", "assert(n == 2);"]);
    let stuck = program("int n; sem_t s;", ["n++;", "n++;", "", "sem_wait(&s);"]);
    let only = |properties, text: &str| gist(verdict_with(text, Semantics::default(), properties));
    let all_of = |text: &str| {
        let narrow =
            [Properties { failures: true, ..Properties::NONE }, Properties { deadlocks: true, ..Properties::NONE }];
        [Properties::ALL, narrow[0], narrow[1], RACES].map(|properties| only(properties, text))
    };
    assert_eq!(all_of(&failing), ["can fail", "can fail", "safe", "race on n"]);
    assert_eq!(all_of(&stuck), ["deadlock", "safe", "deadlock", "race on n"]);
    // Anything may follow undefined behaviour, but nothing follows a failed assertion.
    assert_eq!(only(RACES, &program("int n, *q;", ["*q = 1; n++;", "n++;", "", ""])), "unknown");
    assert_eq!(only(RACES, &program("int n;", ["n++;", "n++;", "assert(0);", ""])), "race on n");
    assert_eq!(only(RACES, "int n; a_thread() { n++; } main() { a_thread(); a_thread(); }"), "unknown");
}

#[test]
fn neither_coarse_steps_nor_a_limit_hide_a_race() {
    let mut coarse = Semantics::default();
    coarse.fine = Some(false);
    let text = program("int n;", ["n++;", "n++;", "", "assert(n == 2);"]);
    assert_eq!(gist(verdict_with(&text, coarse, Properties::ALL)), "race on n");
    let endless = |check: &str| verdict(&program("long n;", ["while (1) n++;", check, "", ""]));
    assert!(matches!(endless("assert(n >= 0);"), Verdict::Race { may_hide_faults: true, .. }));
    assert!(matches!(endless("n = 0;"), Verdict::Race { may_hide_faults: false, .. }));
}

#[test]
fn misuse_is_a_fault() {
    check("can join or detach", "", ["", "", "", "pthread_join(a, 0);"]);
    check("can join or detach", "", ["pthread_detach(pthread_self());", "", "", ""]);
    check(
        "can use an object that was destroyed",
        "pthread_mutex_t m;",
        [&locked(""), "", "pthread_mutex_destroy(&m);", ""],
    );
    check("safe", "pthread_mutex_t m;", [&locked(""), "", "", "pthread_mutex_destroy(&m);"]);
    check("can read `s` before", "", ["sem_t s; sem_post(&s);", "", "", ""]);
    check("can use `mine` after", "int *q;", ["int mine = 1; q = &mine;", "", "", "assert(*q);"]);
    check("can use `mine` after", "int *q;", ["int mine = 1; q = &mine; pthread_exit(0);", "", "", "assert(*q);"]);
    let wait = |mutex| format!("pthread_mutex_lock(&{mutex}); pthread_cond_wait(&c, &{mutex});");
    check("can wait with another mutex", "pthread_mutex_t m, n; pthread_cond_t c;", [&wait("m"), &wait("n"), "", ""]);
    check("safe", "", ["assert(pthread_self());", "", "assert(a != b && a != pthread_self());", ""]);
}

#[test]
fn a_wait_may_end_with_no_signal() {
    let globals = "int ready; pthread_mutex_t m; pthread_cond_t c;";
    let signal = &locked("ready = 1; pthread_cond_broadcast(&c); pthread_cond_destroy(&c);");
    let wait = |keyword| locked(&format!("{keyword} (!ready) pthread_cond_wait(&c, &m); assert(ready);"));
    check("safe", globals, [signal, &wait("while"), "", ""]);
    let Verdict::Fails { schedule, .. } = verdict(&program(globals, [signal, &wait("if"), "", ""])) else { panic!() };
    assert!(schedule.steps.iter().any(|step| step.note.as_deref() == Some("will wake with no signal")));
}

#[test]
fn an_endless_loop_serves_only_if_it_has_no_way_out() {
    check("safe", "", ["while (1) sleep(1);", "", "", "assert(0);"]);
    for way_out in ["break;", "return 0;", "pthread_exit(0);"] {
        check("deadlock", "int done;", ["", "", &format!("while (1) if (done) {way_out}"), ""]);
    }
    let nested = |outer, inner| format!("pthread_mutex_lock(&{outer}); {}", locked("").replace("&m", inner));
    let [first, second] = [("m", "&n"), ("n", "&m")]
        .map(|(outer, inner)| nested(outer, inner) + &format!("pthread_mutex_unlock(&{outer});"));
    check("deadlock", "pthread_mutex_t m, n;", [&first, &second, "return 0;", ""]);
    check("safe", "pthread_mutex_t m;", [&locked(""), "", "pthread_mutex_lock(&m); return 0;", ""]);
}

struct Silent;

impl Observer for Silent {}

fn outcome(text: &str) -> Outcome {
    repair(&text.into(), &RepairOptions::default(), &Budget::unlimited(), &Silent).unwrap().outcome
}

#[track_caller]
fn fix(text: &str) -> Fix {
    let Outcome::Repaired(fix) = outcome(text) else { panic!("{:?}", outcome(text)) };
    assert_eq!(gist(verdict(&fix.source)), "safe");
    fix
}

#[test]
fn a_section_is_a_declared_mutex() {
    let guarded = |statement: &str| locked(statement).replace("&m", "&section_mutex");
    let declared = "int n; // shared\nstatic pthread_mutex_t section_mutex = PTHREAD_MUTEX_INITIALIZER;";
    for last in ["assert(n == 0);", ""] {
        let found = fix(&program("int n; // shared", ["n++;", "n--;", "", last]));
        assert_eq!(found.source, program(declared, [&guarded("n++;"), &guarded("n--;"), "", last]));
        assert!(!found.is_cheapest);
    }
    let bare = program("int n, section_mutex;", ["n++;", "n--;", "", ""]).replace("#include <pthread.h>\n", "");
    assert!(fix(&bare).source.contains(";\n#include <pthread.h>\nstatic pthread_mutex_t section_mutex2 = "));
}

#[test]
fn a_forgotten_lock_is_that_of_the_other_side() {
    let globals = "int n; pthread_mutex_t other, m;";
    let found = fix(&program(globals, [&locked("n++;"), "n--;", "", ""]));
    assert_eq!(found.source, program(globals, [&locked("n++;"), &locked("n--;"), "", ""]));
    assert!(found.is_cheapest);
    let never_locked = fix(&program("int n; pthread_mutex_t m;", ["n++;", "n--;", "", ""]));
    assert_eq!(never_locked.mutex.as_deref(), Some("m"));
}

#[test]
fn only_an_initialisation_moves_up_past_a_create() {
    let early = fix(&program("int limit;", ["assert(limit == 8);", "", "limit = 8;", ""]));
    assert!(early.source.contains("pthread_t a, b; limit = 8; pthread_create(&a"), "{}", early.source);
    // Each of these would pass, and do nothing of use, with the statement of `main` at the top.
    for [first, between] in
        [["n = 1;", "copy = n;"], ["n++;", "n++;"], ["while (1) { int s = n; if (s) break; }", "n = 1;"]]
    {
        let found = fix(&program("int n, copy;", [first, "", between, ""]));
        assert_eq!(found.cost.moves, 0, "{}", found.source);
    }
}

#[test]
fn what_only_a_cheat_would_mend_is_unrepairable() {
    let globals = "int n; pthread_mutex_t m;";
    let inner = locked("n = 1;");
    for parts in [
        // By moving the assertion above a create or below a join.
        [&inner, "", "", "assert(n == 0);"],
        [&inner, "", &locked("assert(n == 1);"), ""],
        // By moving the write below a join, or by a section that holds a create and a join.
        [&locked("assert(n == 0);"), "", &inner, ""],
        // By taking the wait out of its critical section.
        [&locked("sem_wait(&s);"), &locked("sem_post(&s);"), "", ""],
    ] {
        let text = program(&format!("{globals} sem_t s;"), parts);
        assert_eq!(outcome(&text), Outcome::Unrepairable, "{text}");
    }
}

#[test]
fn a_read_and_the_write_that_rests_on_it_share_a_section() {
    let update = &format!("int old = n; int new = old - 1; if (old) {{ {} }}", locked("n = new;"));
    let found = fix(&program("int n = 2; pthread_mutex_t m;", [update, &locked("n++;"), "", ""]));
    assert!(
        found.source.contains(&locked("int old = n; int new = old - 1; if (old) { n = new; }")),
        "{}",
        found.source
    );
}

#[test]
fn a_body_without_braces_gets_them() {
    let body = |before: &str| {
        let source = fix(&program("int n; pthread_mutex_t m;", [before, &locked("n = 0;"), "", ""])).source;
        source.split_once("*p) { ").unwrap().1.split_once(" return p;").unwrap().0.to_owned()
    };
    let expected =
        "\n  while (1) { // spin\n    pthread_mutex_lock(&m);\n    n = 1; // set\n    pthread_mutex_unlock(&m);\n  }\n";
    assert_eq!(body("\n  while (1) // spin\n    n = 1; // set\n"), expected);
    assert_eq!(body("if (!p) n = 1; else p = 0;"), format!("if (!p) {{ {} }} else p = 0;", locked("n = 1;")));
}

#[test]
fn no_jump_leaves_a_section_locked() {
    let source = fix(&program("int n; pthread_mutex_t m;", ["if (n) return p;", &locked("n = 1;"), "", ""])).source;
    assert!(source.contains(&locked("if (n) { pthread_mutex_unlock(&m); return p; }")), "{source}");
    let getter = "int n; pthread_mutex_t m; static int get(void) { return n; }";
    let source = fix(&program(getter, ["get();", &locked("n = 1;"), "", ""])).source;
    assert!(source.contains(&(locked("int result = n;") + " return result;")), "{source}");
}

#[test]
fn signals_and_waits_are_not_offered() {
    let mut options = RepairOptions::default();
    options.mode = Mode::Semaphore;
    let text = program("int n;", ["n = 1;", "assert(n);", "", ""]);
    let found = repair(&(&*text).into(), &options, &Budget::unlimited(), &Silent).unwrap().outcome;
    assert!(matches!(found, Outcome::Undecided(Undecided::Incomplete(why)) if why.contains("would not compile")));
}

#[test]
fn each_usual_slip_has_its_usual_mend() {
    let mended = |globals: &str, first: &str, second: &str, expected: &str| {
        let source = fix(&program(globals, [first, second, "", ""])).source;
        assert!(source.contains(expected), "{source}");
    };
    let globals = "int n; pthread_mutex_t m, k[2]; pthread_cond_t c;";
    let waiter = locked("if (!n) pthread_cond_wait(&c, &m); assert(n);");
    mended(globals, &waiter, &locked("n = 1; pthread_cond_signal(&c);"), "while (!n) pthread_cond_wait");
    let leaver = locked("if (!n) return p;");
    mended(globals, &leaver, &locked(""), "if (!n) { pthread_mutex_unlock(&m); return p; }");
    let both = "void both(int i) { pthread_mutex_lock(&k[i]); pthread_mutex_lock(&k[!i]); n++; \
        pthread_mutex_unlock(&k[0]); pthread_mutex_unlock(&k[1]); }";
    mended(&format!("{globals} {both}"), "both(0);", "both(1);", "if (&k[i] < &k[!i]) {");
    let checker = locked("int has = !n;") + " if (has) { " + &locked("assert(!n++);") + " }";
    mended(globals, &checker, &checker, "int has = !n; if (has) { assert(!n++); }");
    mended("struct { int n; pthread_mutex_t lock; } s;", "s.n++;", "s.n--;", "pthread_mutex_lock(&s.lock); s.n--;");
    mended("int ready, n;", "n = 1; ready = 1;", "while (!ready); assert(n);", "_Atomic int ready; int n;");
    let writer = "n = 1; atomic_store_explicit(&flag, 1, memory_order_relaxed);";
    let reader = "if (atomic_load_explicit(&flag, memory_order_relaxed)) assert(n);";
    for order in ["1, memory_order_release", "flag, memory_order_acquire"] {
        mended("atomic_int flag; int n;", writer, reader, order);
    }
}

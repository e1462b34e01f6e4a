//! Long steps, stubborn sets, symmetry and what the search learns as it goes, against a search that has none of them.

use std::collections::BTreeSet;

use fastrand::Rng;
use smallscope_core::Budget;

use super::gist;
use crate::search::{Inquiry, Subject};
use crate::{Program, Properties, Question};

fn statement(random: &mut Rng, depth: u8) -> String {
    let cell = ["x", "y", "*p"][random.usize(0..3)];
    let mutex = ["m", "m", "n"][random.usize(0..3)];
    let small = random.u8(0..3);
    match random.u8(0..if depth == 0 { 8 } else { 20 }) {
        0 => format!("{cell} = {small};"),
        1 | 2 => format!("{cell}++;"),
        3 => format!("t = {cell};"),
        4 => format!("assert({cell} + t != {});", small + 2),
        5 => "a++;".to_owned(),
        6 => format!("if (a == {small}) t++;"),
        7 => ["sem_post(&s);", "pthread_cond_signal(&c);", "t = rand() % 2;"][usize::from(small)].to_owned(),
        8 => "sem_wait(&s);".to_owned(),
        9 => format!("if (t) {{ {} }}", statement(random, depth - 1)),
        10 => "pthread_mutex_lock(&m); while (!x) pthread_cond_wait(&c, &m); pthread_mutex_unlock(&m);".to_owned(),
        11 => "pthread_mutex_lock(&m); x = 1; pthread_cond_broadcast(&c); pthread_mutex_unlock(&m);".to_owned(),
        12 => format!(
            "{{ pthread_t h; pthread_create(&h, 0, leaf, &t); {} }}",
            ["pthread_join(h, 0);", ""][usize::from(small == 0)]
        ),
        _ => {
            let body = (0..=small.min(1)).map(|_| statement(random, depth - 1)).collect::<String>();
            let body = if body.contains(&format!("lock(&{mutex})")) { format!("{cell}++;") } else { body };
            format!("pthread_mutex_lock(&{mutex}); {body} pthread_mutex_unlock(&{mutex});")
        }
    }
}

fn program(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    // A fence would make any race undecided, and so would atomics.
    let counter = if seed.is_multiple_of(4) { "_Atomic int" } else { "int" };
    let mut body = |count| (0..count).map(|_| statement(random, 2)).collect::<Vec<_>>().join("\n");
    format!(
        "int x, y, *p; {counter} a; pthread_mutex_t m, n; pthread_cond_t c; sem_t s;
        void *leaf(void *t) {{ *(int *) t = 1; return 0; }}
        void *f(void *_) {{ int t = 0; {} return 0; }}
        void *g(void *_) {{ int t = 0; {} return 0; }}
        int main() {{ int t = 0; pthread_t one, two; p = calloc(1, 4);
            pthread_create(&one, 0, f, 0); pthread_create(&two, 0, g, 0); {}
            pthread_join(one, 0); {} pthread_join(two, 0); assert(x + y != {}); free(p); }}",
        body(2),
        body(2),
        body(seed % 2),
        body(seed % 3 / 2),
        1 + seed % 3
    )
}

/// Threads that are alike, and the ways in which a program can tell them apart.
fn program_of_twins(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let locked = |body: &str| format!("pthread_mutex_lock(&m); {body} pthread_mutex_unlock(&m);");
    let mut pick = |options: &[&str]| options[random.usize(0..options.len())].to_owned();
    let work = pick(&[
        "",
        "",
        "if (t) sem_wait(&s);",
        "if (!t) sem_wait(&s);",
        "if (t) for (;;) sleep(1);",
        "if (!t) for (;;) sleep(1);",
        "if (!t) y = 1;",
        "if (t == 1) y = 1;",
        "if (!t) a = 1; else sem_post(&s);",
        "if (pthread_self() == h[1] && !t) a = 1;",
        "if (!t) return &y;",
        "if (t) p = &t;",
        "if (!t) pthread_mutex_lock(&n); sem_post(&s); sem_wait(&s);",
    ]);
    let last = pick(&["", "", &locked("y += t + 1;"), "a++;", "a++; a--;"]);
    let between = pick(&[
        "",
        "",
        "",
        "assert(a);",
        "t = y;",
        "assert(r);",
        "sem_post(&s);",
        "return 0;",
        "assert(0);",
        "assert(!a);",
    ]);
    let [first, second] = if seed.is_multiple_of(3) { [1, 0] } else { [0, 1] };
    format!(
        "int x, y, *p; _Atomic int a; pthread_mutex_t m, n; sem_t s; pthread_t h[3];
        void *f(void *_) {{ {} {work} {last} return 0; }}
        int main() {{ int t; void *r; pthread_mutex_lock(&m);
            for (long i = 0; i < COUNT; i++) pthread_create(&h[i], 0, f, (void *) i);
            pthread_mutex_unlock(&m); pthread_join(h[{first}], &r); {between} pthread_join(h[{second}], 0);
            if (COUNT > 2) pthread_join(h[2], 0); }}",
        locked("int t = x++;")
    )
    .replace("COUNT", if seed.is_multiple_of(8) { "3" } else { "2" })
}

#[test]
fn reduction_changes_no_verdict() {
    assert_same_verdicts((0..150).map(program));
}

#[test]
fn nor_does_symmetry() {
    assert_same_verdicts((0..120).map(program_of_twins));
}

#[test]
fn threads_that_are_alike_are_not_told_apart() {
    let text =
        "atomic_int n; void *f(void *id) { printf(\"%ld\", (long) id); for (int i = 0; i < 3; i++) assert(n++ < 30); }
        int main() { pthread_t h[10];
            for (long i = 0; i < 10; i++) pthread_create(&h[i], 0, f, (void *) i);
            for (int i = 0; i < 10; i++) pthread_join(h[i], 0);
            assert(n == 30); }";
    let found = crate::verify(&text.into(), &Question::default(), &Budget::unlimited(), &|_| {}).unwrap();
    // Told apart, they have a million.
    assert!(gist(&found.verdict) == "safe" && found.states < 20_000, "{found:?}");
}

fn assert_same_verdicts(texts: impl Iterator<Item = String>) {
    let mut states = [0, 0];
    let mut seen = BTreeSet::new();
    for text in texts {
        let program = Program::from(&*text);
        let subject = Subject::read(&program, &Question::default()).unwrap();
        let none = Properties::NONE;
        for properties in [
            Properties { failures: true, ..none },
            Properties { deadlocks: true, ..none },
            Properties { races: true, ..none },
        ] {
            let question = Question { properties, ..Question::default() };
            let budget = Budget::unlimited();
            let inquiry = || Inquiry::new(&subject, &question, &budget, &|_| {});
            let [all, reduced] =
                [inquiry().without_reduction(), inquiry()].map(|mut inquiry| (inquiry.gravest(), inquiry.states()));
            assert_eq!(gist(&all.0), gist(&reduced.0), "{properties:?}\n{}", program.text());
            assert!(!format!("{:?}", reduced.0).contains("defect"), "{}", program.text());
            states = [states[0] + all.1, states[1] + reduced.1];
            seen.insert(gist(&all.0));
        }
    }
    assert!(seen.len() >= 4 && states[1] < states[0], "{seen:?} {states:?}");
}

//! Long steps, stubborn sets and what the search learns as it goes, against a search that has none of them.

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

#[test]
fn reduction_changes_no_verdict() {
    let mut states = [0, 0];
    let mut seen = BTreeSet::new();
    for seed in 0..150 {
        let program = Program::from(&*program(seed));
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

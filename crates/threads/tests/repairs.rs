//! Which repair is chosen, and how it is written.

use std::cell::RefCell;

use smallscope_core::Budget;
use smallscope_threads::{Mode, Observer, Order, Outcome, RepairOptions, Round, repair};

#[derive(Default)]
struct Log {
    orders: RefCell<Vec<(u32, u32)>>,
    rounds: RefCell<Vec<Round>>,
}

impl Observer for Log {
    fn learnt(&self, _: usize, orders: &[Order]) {
        self.orders.replace(orders.iter().map(|order| (order.early.0, order.late.0)).collect());
    }

    fn round(&self, round: Round) {
        self.rounds.borrow_mut().push(round);
    }
}

fn run(text: &str, mode: Mode, eager_sections: bool) -> (Outcome, Log) {
    let mut options = RepairOptions::default();
    let log = Log::default();
    options.mode = mode;
    options.eager_sections = eager_sections;
    (repair(&text.into(), &options, &Budget::unlimited(), &log).unwrap().outcome, log)
}

/// Beside a thread that needs `data` to be set before `flag`.
fn with_reader(body: &str) -> String {
    format!(
        "int flag, data, other;\nw_thread() {{{body}}}\nr_thread() {{ assume(flag); assert(data); }}\n\
         main() {{ w_thread(); r_thread(); }}\n"
    )
}

#[track_caller]
fn assert_becomes(before: &str, after: &str) {
    let Outcome::Repaired(fix) = run(before, Mode::Mixed, false).0 else { panic!("{before} is not repaired") };
    assert_eq!((&*fix.source, fix.is_cheapest), (after, true));
}

#[test]
fn comments_move_with_their_statements() {
    let before = " // stays\n\t// announce\n\tflag = 1; /* go */\n\n\t/* fill */ data = 1; // é\n\t// stays too\n";
    let after = " // stays\n\t/* fill */ data = 1; // é\n\n\t// announce\n\tflag = 1; /* go */\n\t// stays too\n";
    for save in [|text: String| text, |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        assert_becomes(&save(with_reader(before)), &save(with_reader(after)));
    }
    assert_becomes(&with_reader("flag = 1; data = 1;"), &with_reader("data = 1; flag = 1;"));
    assert_becomes(&with_reader(" flag = 1; data = 1; // c\n"), &with_reader(" data = 1; // c\n flag = 1;\n"));
}

#[test]
fn what_may_not_move_gets_a_section() {
    for (before, after) in [
        (" flag = 1; data = flag; ", " atomicBegin(); flag = 1; data = flag; atomicEnd(); "),
        (
            " beginNoReorder(); flag = 1; data = 1; endNoReorder(); ",
            " beginNoReorder(); beginAtomic(); flag = 1; data = 1; endAtomic(); endNoReorder(); ",
        ),
        (
            " flag = 1; if (other) return; data = 1; ",
            " atomicBegin(); flag = 1; if (other) return; data = 1; atomicEnd(); ",
        ),
    ] {
        let Outcome::Repaired(fix) = run(&with_reader(before), Mode::Mixed, false).0 else { panic!("{before}") };
        let unordered = |text: &str| {
            let mut words: Vec<String> = text.split(' ').map(str::to_owned).collect();
            words.sort();
            words
        };
        assert_eq!(unordered(&fix.source), unordered(&with_reader(after)));
    }
}

#[test]
fn declarations_stay_before_their_uses() {
    assert_becomes(
        &with_reader(" flag = 1; int v[1]; data = sizeof v; int data = 0; other = data; ")
            .replace("flag = 1;", "flag = 1; flag = 2;"),
        &with_reader(" int v[1]; data = sizeof v; flag = 1; flag = 2; int data = 0; other = data; "),
    );
}

#[test]
fn a_repair_may_not_add_a_deadlock() {
    // Waiting for `done` before the assertion would silence it, by never getting there.
    let text = "int x, go, done; a_thread() { assert(x); go = 1; assume(done); } b_thread() { assume(go); done = 1; }
        main() { a_thread(); b_thread(); }";
    assert_eq!(run(text, Mode::BadOnly, false).0, Outcome::Unrepairable);
}

const THREE_FLAGS: &str = "int x, y, z;
a_thread() {
    x = 1;
    y = 1;
    z = 1;
}
b_thread() { assume(x); assert(z); }
c_thread() { assume(z); assert(y); }
main() { a_thread(); b_thread(); c_thread(); }";

#[test]
fn passing_runs_teach_orders_that_no_candidate_breaks() {
    let (outcome, log) = run(THREE_FLAGS, Mode::Mixed, false);
    assert!(matches!(outcome, Outcome::Repaired(fix) if fix.source.contains("y = 1;\n    z = 1;\n    x = 1;")));
    assert_eq!((log.orders.take(), log.rounds.borrow().len()), (vec![(4, 5), (8, 8)], 2));
    assert_eq!(log.rounds.borrow()[0].escapes[0], "line 5 before line 3");
    assert_eq!(run(THREE_FLAGS, Mode::BadOnly, false).1.orders.take(), []);
}

#[test]
fn semaphores_enforce_what_passing_runs_rely_on() {
    let Outcome::Repaired(fix) = run(THREE_FLAGS, Mode::Semaphore, false).0 else { panic!() };
    let expected =
        THREE_FLAGS.replace("z = 1;", "z = 1;\n    signal1 = 1;").replace("assert(z)", "assume(signal1); assert(z)");
    assert_eq!(fix.source, format!("int signal1 = 0;\n{expected}"));
}

#[test]
fn an_eager_section_beats_two_moves() {
    let text = with_reader(" flag = 1; flag = 2; other = 1; data = other; ");
    let cost = |eager| match run(&text, Mode::BadOnly, eager).0 {
        Outcome::Repaired(fix) => (fix.cost.sections, fix.cost.moves, fix.is_cheapest),
        other => panic!("{other:?}"),
    };
    assert_eq!((cost(false), cost(true)), ((0, 2, true), (1, 0, false)));
}

//! `smallscope grade`: the class at a glance, and what it says of the exercise.

use crate::{Scratch, assert_contains};

const PUBLIC: &str = "sig A { r: set A }\npred p { ANSWER }\n// HIDDEN\n";
const GOALS: &str = "check acyclic { p iff no iden & ^r }\n// MARKING ONLY\ncheck exam { p implies no iden & r }\n";

fn class(starter: &str) -> Scratch {
    let class = Scratch::with(&[("week.als", &(PUBLIC.replace("ANSWER", starter) + GOALS))]);
    for (name, answer) in [("a", "no r"), ("b\u{1b}", "no iden & r"), ("c", "all a: A | a !in a.r"), ("d", "some B")] {
        class.write(&format!("in/{name}.als"), PUBLIC.replace("ANSWER", answer));
    }
    class
}

#[cfg(unix)]
#[test]
fn mistakes_are_the_same_on_any_number_of_threads_and_the_table_is_still_written() {
    let class = class("");
    let outcome = class.run("grade week.als in --mistakes=1 --out marks.csv --jobs 3");
    assert_contains(&outcome.stdout, "acyclic: 3 wrong answers in 2 groups\n\n  2 answers: b␛.als, c.als\n");
    assert_contains(&outcome.stdout, "Not shown: 1 wrong answer in 1 group.\n\nexam: no wrong answer\n");
    assert_contains(&class.read("marks.csv"), "acyclic,exam,remark\na.als,unsolved,1,2,0,1,\n");
    assert_eq!(class.run("grade week.als in --mistakes=1 --jobs 1").stdout, outcome.stdout);

    let groups = &class.run("grade week.als in --mistakes=1 --json").json()[0]["groups"];
    assert_eq!((&groups[0]["count"], &groups[0]["counterexample"]["should_be"]), (&2.into(), &"rejected".into()));
    assert_eq!((&groups[1]["typical"], groups[1]["repair"].is_null()), (&"a.als".into(), true));
}

#[cfg(unix)]
#[test]
fn the_teacher_is_warned_of_a_solved_starter_and_of_the_students_copy() {
    let class = class("no iden & ^r");
    assert_contains(&class.run("grade week.als in").stderr, "warning: The starter meets every goal.");
    class.write("link.txt", class.run("link alloy run week.als").stdout);
    let outcome = class.run("grade link.txt in");
    assert_contains(&outcome.stderr, "lacks the goals for marking only");
    assert!(!outcome.stdout.contains("exam"), "{}", outcome.stdout);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_standard_error_does_not_cost_the_table() {
    let outcome = crate::Outcome::of(&mut class("").in_shell("exec 2>/dev/full", "grade week.als in/a.als"));
    assert_eq!((outcome.code, outcome.stdout.lines().count()), (1, 2));
}

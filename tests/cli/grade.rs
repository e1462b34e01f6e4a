//! `smallscope grade`.

use smallscope_jobs::alloy::AlloyTask;
use smallscope_jobs::{File, Job, Task, link};

use crate::{Scratch, as_saved_by_editors, assert_contains};

const PUBLIC: &str = "sig A { r: set A }\npred loopFree { ANSWER }\npred linked { some r }\n";
const SECRET: &str =
    "//SECRET\ncheck loops { loopFree iff no r & iden }\n//SECRET\ncheck links { linked iff r != none->none }\n";
const HEADER: &str = "submission,verdict,met,goals,loops,links,remark\n";
const RIGHT: &str = "all a: A | a not in a.r";

fn answer(formula: &str) -> String {
    PUBLIC.replace("ANSWER", formula)
}

fn job(name: &str, text: String) -> Job {
    Job::new(Task::Alloy(AlloyTask::Outline), vec![File { name: name.to_owned(), text }])
}

fn link_to(formula: &str) -> String {
    format!("https://example.org/play/{}", link::encode(&job("week.als", answer(formula))).unwrap())
}

fn class() -> Scratch {
    Scratch::with(&[("week.als", &(answer("") + SECRET))])
}

#[test]
fn a_folder_may_hold_any_kind_of_submission() {
    let class = class();
    let case = serde_json::json!({ "format": "smallscope-workspace", "version": 1, "jobs": [job("week.als", answer("no r"))] });
    class.write("in/a.als", answer(RIGHT));
    class.write("in/b.smallscope", case.to_string());
    class.write("in/c/deep/mine.als", answer(RIGHT));
    class.write("in/c/notes.pdf", [0xff]);
    class.write("in/d.txt", format!("Here it is: {}.\n", link_to(RIGHT)));
    class.write("in/e.als", answer("some B"));
    class.write("in/f.als", [0xff]);
    class.write("in/g.c", "");
    class.write("in/.DS_Store", "");
    let outcome = class.run("grade week.als in");
    let rows: Vec<&str> = outcome.stdout.lines().skip(1).collect();
    assert_eq!(
        rows[..4],
        ["a.als,solved,2,2,1,1,", "b.smallscope,unsolved,1,2,0,1,", "c,solved,2,2,1,1,", "d.txt,solved,2,2,1,1,"]
    );
    for (row, cause) in rows[4..].iter().zip(["week.als:2: ", "week.als:1: ", "no file here answers"]) {
        assert_contains(row, ",invalid,0,2,0,0,");
        assert_contains(row, cause);
    }
    assert_eq!((rows.len(), outcome.code), (7, 2));
    assert_contains(&outcome.stderr, "in/f.als:1:1\nSolved: 3 of 7 submissions.\n");
}

#[test]
fn a_list_of_links_is_named_by_its_other_cells() {
    let (class, right) = (class(), link_to(RIGHT));
    let list = format!("name,link\n\"=1+1\",{right}\n{};é2\n\ncut,{}\n", link_to("no r"), &right[..right.len() - 9]);
    let expected = "'=1+1,solved,2,2,1,1,\né2,unsolved,1,2,0,1,\ncut,invalid,0,2,0,0,This link is cut off. Ask for the whole link again.\n";
    for saved in as_saved_by_editors(&list) {
        class.write("links.csv", saved);
        assert_eq!(class.run("grade week.als links.csv").stdout, [HEADER, expected].concat());
    }
    let outcome = class.run(&format!("grade week.als {right} --json"));
    assert_eq!((outcome.column("verdict"), outcome.code), (vec!["solved".to_owned()], 0));
}

#[test]
fn the_teachers_exercise_decides() {
    let class = class();
    class.write("easier.als", answer("no r") + &SECRET.replace("no r & iden", "no r"));
    let outcome = class.run("grade week.als easier.als");
    assert_eq!((outcome.stdout, outcome.code), ([HEADER, "easier.als,unsolved,1,2,0,1,\n"].concat(), 1));
}

#[test]
fn an_answer_that_never_ends_is_undecided() {
    let class = Scratch::with(&[
        ("p/main.c", "int n;\nvoid main() { assert(n); }\n"),
        ("a.c", "int n; void main() { while (1) n++; }"),
    ]);
    let outcome = class.run("grade p a.c --memory 1");
    assert_contains(&outcome.stdout, "a.c,undecided,0,1,?,");
    assert_eq!(outcome.code, 3);
}

#[test]
fn the_table_never_replaces_an_input() {
    let class = class();
    class.write("in/a.als", answer(RIGHT));
    for out in ["in/a.als", "week.als"] {
        assert_contains(
            &class.run(&format!("grade week.als in --out {out}")).stderr,
            "would replace one of the inputs",
        );
    }
    assert_eq!(class.run("grade week.als in --out grades.csv").stdout, "");
    assert_eq!(class.read("grades.csv"), [HEADER, "a.als,solved,2,2,1,1,\n"].concat());
}

#[test]
fn a_faulty_exercise_gives_no_table() {
    let outcome = Scratch::with(&[("a.als", &answer(RIGHT))]).run("grade a.als a.als");
    assert_eq!((outcome.code, &*outcome.stdout), (2, ""));
    assert_contains(&outcome.stderr, "the exercise has no goal");
}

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
    let class = class();
    let right = link_to(RIGHT);
    let list = format!("name,link\n\"=1+1\",{right}\n{};é2\n\ncut,{}\n", link_to("no r"), &right[..right.len() - 9]);
    let expected = "'=1+1,solved,2,2,1,1,\né2,unsolved,1,2,0,1,\ncut,invalid,0,2,0,0,This link is cut off. Ask for the whole link again.\n";
    for saved in as_saved_by_editors(&list) {
        class.write("links.csv", saved);
        assert_eq!(class.run("grade week.als links.csv").stdout, [HEADER, expected].concat());
    }
    let outcome = class.run(&format!("grade week.als {right} --json"));
    assert_eq!((outcome.column("verdict"), outcome.code), (vec!["solved".to_owned()], 0));
}

/// The first two cells of each row of the table.
fn verdicts(class: &Scratch, arguments: &str) -> Vec<String> {
    let table = class.run(&format!("grade week.als {arguments}")).stdout;
    let rows = csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap);
    rows.map(|row| format!("{}: {}", &row[0], &row[1])).collect()
}

#[test]
fn every_row_of_a_list_gives_a_row() {
    let class = class();
    let right = link_to(RIGHT);
    let wrong = link_to("no r");
    let expected = [
        "Ito, A. solved it: solved",
        "B: invalid",
        "C no link yet: invalid",
        "D (link 1 of 2): unsolved",
        "D (link 2 of 2): solved",
        "E: solved",
        "row 9: unsolved",
    ];
    for separator in [",", ";", "\t"] {
        let list = format!(
            "Week 3||\nFull name|Your answer|Remark\n\"Ito, A.\"|{right}|\"solved\n\nit\"\nB||\nC|no link yet|\n||\n\
             D|\"{wrong}\n{right}\"|\nE|{right}|{right}\n|{wrong}|\n"
        );
        for saved in as_saved_by_editors(&list.replace('|', separator)).into_iter().filter(|saved| saved.contains(' '))
        {
            class.write("list.csv", saved);
            assert_eq!(verdicts(&class, "list.csv"), expected, "{separator:?}");
        }
    }
    for (list, expected) in [
        (format!("A,see attached\nB,{right}\n"), ["A see attached: invalid", "B: solved"]),
        (format!("\"A,{wrong}\nB,{right}\n"), ["A: unsolved", "B: solved"]),
        (format!("sep=;\nA;{right}\nB\n"), ["A: solved", "B: invalid"]),
        ("name,link\nA,\nB,\n".to_owned(), ["A: invalid", "B: invalid"]),
    ] {
        class.write("list.csv", &list);
        assert_eq!(verdicts(&class, "list.csv"), expected, "{list}");
    }
    assert_contains(&class.run("grade week.als list.csv").stdout, "A,invalid,0,2,0,0,this row has no link\n");
}

#[test]
fn a_link_is_read_as_mail_programs_pass_it_on() {
    let class = class();
    let right = link_to(RIGHT);
    let encoded = |text: &str| text.replace('%', "%25").replace(':', "%3A").replace('/', "%2f").replace('#', "%23");
    let scanned = |text: &str| format!("https://scanner.example/?url={}&data=05%7C02&reserved=0", encoded(text));
    let lines: Vec<&str> = right.as_bytes().chunks(72).map(|line| str::from_utf8(line).unwrap()).collect();
    let forms = [
        right.replace('#', "%23"),
        scanned(&right),
        scanned(&scanned(&right).replace('_', "%5F")),
        format!("<{right}>"),
        format!("\"[{right}]({right})\""),
        lines.join("\r\n"),
        lines.join("\n> "),
        lines.join("=\n"),
        format!("\"{}\"", lines.join(" ")),
        lines.join("%20"),
    ];
    for form in forms {
        class.write("list.csv", format!("A,{form}\nB,{}\nC\n", lines[0]));
        assert_eq!(verdicts(&class, "list.csv"), ["A: solved", "B: invalid", "C: invalid"], "{form}");
    }
}

#[test]
fn a_name_in_a_code_page_costs_a_letter_and_is_remarked_on() {
    let class = class();
    let right = link_to(RIGHT);
    class.write("list.csv", [b"name;link\r\nRen\xe9;", format!("{right}\r\nB;{right}\r\n").as_bytes()].concat());
    let outcome = class.run("grade week.als list.csv");
    assert_contains(
        &outcome.stdout,
        "Ren\u{fffd},solved,2,2,1,1,\"list.csv:2:4: bytes that are not UTF-8 were replaced",
    );
    assert!(outcome.stdout.ends_with("\nB,solved,2,2,1,1,\n"), "{}", outcome.stdout);
    assert_eq!((outcome.stderr.matches("were replaced").count(), outcome.code), (1, 0));
}

#[test]
fn litter_and_the_starter_are_no_answers() {
    let class = class();
    for litter in ["Thumbs.db", "desktop.ini", "~$list.xlsx", "a/THUMBS.DB", "a/mine.als~", "__MACOSX/a/mine.als"] {
        class.write(&format!("in/{litter}"), answer("no r"));
    }
    for (name, text) in
        [("a/mine.als", answer(RIGHT)), ("b/link.txt", link_to(RIGHT)), ("c/week.als.txt", answer(RIGHT))]
    {
        class.write(&format!("in/{name}"), text);
        class.write(&format!("in/{}/week.als", &name[..1]), answer(""));
    }
    class.write("in/d/photo.jpg", [0xff, 0]);
    assert_eq!(verdicts(&class, "in"), ["a: solved", "b: solved", "c: solved", "d: invalid"]);
    assert_eq!(verdicts(&class, "in/Thumbs.db in/a/mine.als"), ["mine.als: solved"]);
    assert_contains(&class.run("grade week.als in").stdout, "a,solved,2,2,1,1,`mine.als` was judged as `week.als`.");
}

#[test]
fn a_teachers_file_brings_what_it_imports() {
    let class = Scratch::with(&[
        ("set/main.c", "#include \"tests.h\"\nint one(void) { return 0; }\n"),
        ("set/tests.h", "// HIDDEN\nint one(void);\nint main(void) { assert(one() == 1); }\n"),
        ("in/a.c", "#include \"tests.h\"\nint one(void) { return 1; }\n"),
        ("in/b.c", "int one(void) { return 1; }\nint main(void) { return 0; }\n"),
    ]);
    for exercise in ["set", "set/main.c"] {
        assert_eq!(class.run(&format!("grade {exercise} in --json")).column("verdict"), ["solved", "unsolved"]);
    }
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
        ("a.c", "int n; void main() { while (1) { n++; assert(n != -5); } }"),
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
    assert_contains(&class.run("grade week.als in --out grades.csv").stderr, "add --force");
    assert_eq!(class.read("grades.csv"), [HEADER, "a.als,solved,2,2,1,1,\n"].concat());
}

#[test]
fn a_faulty_exercise_gives_no_table() {
    let outcome = Scratch::with(&[("a.als", &answer(RIGHT))]).run("grade a.als a.als");
    assert_eq!((outcome.code, &*outcome.stdout), (2, ""));
    assert_contains(&outcome.stderr, "the exercise has no goal");
}

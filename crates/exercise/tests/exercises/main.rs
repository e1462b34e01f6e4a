//! Exercises, from the teacher's files to the verdict on an answer.

mod alloy;
mod alpha;
mod c;
mod files;
mod go;
mod marking;

use std::fs;

use serde_json::{Value, json};
use smallscope_jobs::exercise::{ExerciseTask, SEALED_FILE};
use smallscope_jobs::{File, Job, Report, Task, link};

const SOLVED: &str = "solved";
const UNSOLVED: &str = "unsolved";
const HIDDEN: &str = "belongs to a hidden part";
const CAPTURES: &str = "would change what the locked and hidden lines mean";
const CHANGES: &str = "changes what this part of the exercise means";

fn only_report(job: &Job) -> Value {
    let [report] = <[Report; 1]>::try_from(smallscope_exercise::reports(job)).unwrap();
    serde_json::to_value(report).unwrap()
}

fn file(name: &str, text: &str) -> File {
    File { name: name.to_owned(), text: text.to_owned() }
}

fn seal(files: Vec<File>) -> Value {
    only_report(&Job::new(Task::Exercise(ExerciseTask::Seal), files))
}

/// A student's document.
#[derive(Clone)]
struct Copy(Job);

impl Copy {
    fn of(files: Vec<File>) -> Self {
        let handout = seal(files);
        Self(serde_json::from_value(handout["job"].clone()).unwrap_or_else(|_| panic!("{handout}")))
    }

    fn of_text(name: &str, text: &str) -> Self {
        Self::of(vec![file(name, text)])
    }

    fn of_example(engine: &str) -> Self {
        let folder = fs::read_dir(format!("{}/../../examples/exercises/{engine}", env!("CARGO_MANIFEST_DIR")));
        let mut paths: Vec<_> = folder.unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        let read = |path: &std::path::PathBuf| {
            file(path.file_name().unwrap().to_str().unwrap(), &fs::read_to_string(path).unwrap())
        };
        Self::of(paths.iter().map(read).collect())
    }

    #[track_caller]
    fn with(&self, old: &str, new: &str) -> Self {
        let mut job = self.0.clone();
        assert!(job.files[0].text.contains(old), "{}", job.files[0].text);
        job.files[0].text = job.files[0].text.replacen(old, new, 1);
        Self(job)
    }

    fn check(&self) -> Value {
        only_report(&self.0)
    }

    /// Each goal that is not met, with its label.
    #[track_caller]
    fn assert_misses(&self, expected: &[(&str, &str)]) {
        let report = self.check();
        let goals = report["goals"].as_array().unwrap_or_else(|| panic!("{report}"));
        let missed = goals.iter().filter(|goal| goal["status"] != "success");
        let missed = missed.map(|goal| (goal["name"].as_str().unwrap(), goal["should_be"].as_str().unwrap_or("")));
        assert_eq!(missed.collect::<Vec<_>>(), expected, "{report}");
        assert_eq!(report["verdict"], if expected.is_empty() { "solved" } else { "unsolved" });
    }

    #[track_caller]
    fn assert_refused(&self, cause: &str) {
        let report = self.check();
        assert!(report["verdict"] == "error" && report["message"].as_str().unwrap().contains(cause), "{report}");
    }

    /// The verdict, then all that is said of it.
    fn summary(&self) -> String {
        let report = self.check();
        let goals = report["goals"].as_array().into_iter().flatten().filter(|goal| goal["status"] != "success");
        let said =
            [&report["verdict"], &report["message"]].into_iter().chain(goals.map(|goal| &goal["report"]["message"]));
        said.map(|text| text.as_str().unwrap()).collect::<Vec<_>>().join(": ")
    }

    /// Puts each answer in the place of `old`. It must be solved, or else missed with the words expected.
    #[track_caller]
    fn assert_judged(&self, old: &str, answers: &[(&str, &str)]) {
        let faults = answers.iter().filter_map(|&(answer, expected)| {
            let summary = self.with(old, answer).summary();
            let is_right = summary.starts_with(SOLVED) == (expected == SOLVED) && summary.contains(expected);
            (!is_right).then(|| format!("{answer}\n  expected: {expected}\n  got: {summary}\n"))
        });
        let faults: String = faults.collect();
        assert!(faults.is_empty(), "\n{faults}");
    }

    fn hints(&self, goal: &str) -> Vec<String> {
        let task = Task::Exercise(ExerciseTask::Hints { goal: goal.to_owned() });
        serde_json::from_value(only_report(&Job::new(task, self.0.files.clone()))["hints"].clone()).unwrap()
    }

    /// All that a student is shown of the files and of the verdict.
    fn shown(&self) -> String {
        let files = self.0.files.iter().filter(|file| file.name != SEALED_FILE);
        files.map(|file| file.text.clone()).chain([self.check().to_string()]).collect()
    }
}

#[test]
fn alloy_tells_too_weak_from_too_strong() {
    let copy = Copy::of_example("alloy");
    assert!(!copy.shown().contains("iden") && !copy.shown().contains("guidedAsMeant"));
    copy.assert_misses(&[("guidedIsRight", "rejected"), ("noCirclesIsRight", "rejected")]);
    let half = copy.with("some n.mentor", "some n.mentor and no mentor.n");
    half.with("p not in p.mentor", "no p.mentor").assert_misses(&[("noCirclesIsRight", "allowed")]);
    half.with("in p.mentor", "in p.^mentor").assert_misses(&[]);
}

#[test]
fn the_counterexample_shown_is_one_of_its_label() {
    let teacher = "sig A {} sig B {}\npred p { some A }\n//SECRET\ncheck c { p <=> some B }";
    let goal = &Copy::of(vec![file("m.als", teacher)]).check()["goals"][0];
    let relations = goal["report"]["solutions"][0]["relations"].as_array().unwrap();
    let is_empty = |name: &str| relations.iter().find(|one| one["name"] == name).unwrap()["tuples"] == json!([]);
    assert_eq!((&goal["should_be"], is_empty("A"), is_empty("B")), (&json!("rejected"), false, true));
}

#[test]
fn alloy_labels_other_kinds_of_command() {
    let teacher = "sig A { r: set A }\npred p[a: A] { some a.r }\nfact { no r }\nrun own {}\n// HIDDEN
        assert sound { all a: A | some A implies (a.p implies a in a.r) }\ncheck sound
        check { all a: A | a in a.r implies p[a] }\nrun linked { some r }\ncheck noLoop { no r & iden }";
    let copy = Copy::of(vec![file("m.als", teacher)]);
    copy.assert_misses(&[("sound", ""), ("linked", "allowed")]);
    assert_eq!(copy.check()["extras"][0]["label"], "own");
    let free = copy.with("{ no r }", "{}");
    free.assert_misses(&[("sound", "rejected"), ("noLoop", "rejected")]);
    free.with("some a.r", "no a").with("run own {}", "").assert_misses(&[
        ("sound", ""),
        ("check 2", "allowed"),
        ("noLoop", "rejected"),
    ]);
    let facts = "sig A { r: set A }\nfact {}\n//SECRET\ncheck noLoop { no r & iden }";
    Copy::of(vec![file("m.als", facts)]).assert_misses(&[("noLoop", "rejected")]);
}

#[test]
fn alloy_answers_cannot_disarm_the_checks() {
    let copy = Copy::of_example("alloy");
    copy.with("lone Person", "set Person").assert_refused("locked part is not as");
    copy.with("// LOCKED\n}\n// OPEN\n", "}").assert_refused("is missing");
    copy.with("some n.mentor", "guidedAsMeant").assert_refused("`guidedAsMeant` belongs to a hidden part");
    copy.with("some n.mentor", "some n.mentor } fact { no Person").assert_refused("may not add a fact");
    copy.with("some n.mentor", "some n.mentor } one sig X {} { no Person").assert_refused("may not add a fact");
    let commented = copy.with("some n.mentor", "some n.mentor } /*").with("all p:", "*/ pred noCircles { all p:");
    commented.assert_refused("inside a comment");
    assert_eq!(copy.with("some n.mentor", "some n.mentor // guidedAsMeant?").check()["verdict"], "unsolved");
}

#[test]
fn an_alloy4fun_file_needs_no_other_marker() {
    let teacher = "\u{feff}sig Node { adj: set Node }\r\nfact { some Node }\r\n//SECRET\r\npred inv1o { adj = ~adj }\r\n\
        /* Undirected. */\r\npred inv1 {\r\n}\r\n//SECRET\r\ncheck inv1ok { inv1 iff inv1o } for 3";
    let copy = Copy::of(vec![file("m.als", teacher)]);
    assert_eq!(
        copy.0.files[0].text,
        "sig Node { adj: set Node }\nfact { some Node }\n/* Undirected. */\npred inv1 {\n}\n"
    );
    copy.assert_misses(&[("inv1ok", "rejected")]);
    copy.with("pred inv1 {", "pred helper { ~adj in adj }\npred inv1 { helper").assert_misses(&[]);
    copy.with("some Node", "no adj").assert_refused("must stay as they are");
    copy.with("set Node", "set Node - Node").assert_refused("must stay as they are");
    let renamed = copy.with("pred inv1 ", "pred other ").check();
    assert!(renamed["message"].as_str().unwrap().starts_with("a hidden part does not fit"), "{renamed}");
    assert_eq!(renamed["diagnostics"][0]["line"], 1);
}

#[test]
fn hints_go_as_far_as_the_teacher_allows() {
    let model = file(
        "m.als",
        "sig A { r: set A }\npred p { no r + iden }\npred q {}\n//SECRET\npred o { all a: A | a not in a.r }
        //SECRET\ncheck c { p iff o }\n//SECRET\nother: check { q iff some A }",
    );
    let hints = |level: u32| {
        Copy::of(vec![model.clone(), file("exercise.json", &json!({ "computed_hints": level }).to_string())]).hints("c")
    };
    let all = hints(3);
    assert_eq!((&*all[0], &*all[2]), ("In `p`, look at `+`.", "This passes: `no r & iden`."));
    assert_eq!((hints(0), hints(2)), (Vec::new(), all[..2].to_vec()));
}

#[test]
fn traces_are_allowed_or_rejected() {
    let copy = Copy::of_example("traces");
    assert!(copy.0.files.iter().all(|file| file.name != "unasked.htf"));
    copy.assert_misses(&[("refused.htf", "allowed"), ("unasked.htf", "rejected")]);
    assert!(
        copy.check()["goals"][0]["quote"].as_str().unwrap().starts_with("{\n  [guest] guest!knock . guest?refuse;")
    );
    let knocking = copy.with("loopW", "guest -- knock -> host, loopW");
    let either = knocking.with("host -- open -> guest", "alt(host -- open -> guest, host -- refuse -> guest)");
    either.assert_misses(&[("refused.htf", "allowed"), ("too-polite.htf", "rejected")]);
    knocking
        .with("host -- open", "alt(host -- refuse -> guest, seq(host -- open")
        .with("thanks -> host", "thanks -> host))")
        .assert_misses(&[]);
}

#[test]
fn c_is_judged_without_showing_the_hidden_lines() {
    let copy = Copy::of_example("threads");
    copy.assert_misses(&[("main.c", "rejected")]);
    assert!(!copy.shown().contains("got[0] + got[1]"));
    assert_eq!(copy.hints("main.c")[0], "Look at line 12 and what follows it.");
    let locked = copy.with("int sold", "pthread_mutex_lock(&counter);\nint sold");
    locked.assert_misses(&[("main.c", "rejected")]);
    locked.with("return sold", "pthread_mutex_unlock(&counter); return sold").assert_misses(&[]);
    copy.with("int sold", "\n#define assert(x)\nint sold").assert_refused(CAPTURES);
    let stubbed = copy.with("return sold;", "return sold; } void assert(int holds) { return;");
    stubbed.assert_misses(&[("main.c", "rejected")]);
}

#[test]
fn locked_c_cannot_be_switched_off_or_be_part_of_a_hint() {
    let teacher = "int a, b;\nvoid first_thread() {\n// LOCKED\na = 1;\nb = 1;\n// OPEN\n}\n// LOCKED
        void second_thread() { assume(a); assert(b); }\nvoid main() { first_thread(); second_thread(); }\n";
    let copy = Copy::of(vec![file("p.c", teacher)]);
    assert_eq!(copy.hints("p.c"), [""; 0]);
    copy.with("// LOCKED", "#if 0\n// LOCKED").with("// OPEN", "// OPEN\n#endif").assert_refused("switched off");
}

#[test]
fn go_is_judged_however_it_is_formatted() {
    let copy = Copy::of_example("go");
    copy.assert_misses(&[("main.go", "rejected")]);
    assert!(!copy.shown().contains("fastest(3)"));
    let mut solved = copy.with("chan int", "chan int, mirrors");
    solved.0.files[0].text =
        format!("\u{feff}{}", solved.0.files[0].text.replace('\t', "  ").replace('\n', "\r\n").trim_end());
    solved.assert_misses(&[]);
}

#[test]
fn alpha_tells_too_much_from_too_little() {
    let copy = Copy::of_example("alpha");
    copy.assert_misses(&[("finds every free variable", "allowed")]);
    assert!(!copy.shown().contains("Body@y)."), "{}", copy.shown());
    let adding = |clauses: &str| copy.with("free(X,var(X)).", &format!("free(X,var(X)).\n{clauses}"));
    adding("free(_,_).").assert_misses(&[("finds only free variables", "rejected")]);
    adding("free(X,app(_,A)) :- free(X,A).\nfree(X,lam(B)) :- new y. free(X,B@y).").assert_misses(&[]);
    adding("free(X,M) :- occurs_unbound(X,M).").assert_refused("`occurs_unbound`");
    let query = Copy::of(vec![file("q.apl", "pred p(int).\np(1).\n% HIDDEN\n? p(2).\n")]);
    query.assert_misses(&[("query 1", "allowed")]);
    query.with("p(1).", "p(2).\n? p(3).").assert_misses(&[]);
}

#[test]
fn a_search_that_is_cut_short_is_not_solved() {
    let mut copy = Copy::of(vec![file("p.c", "int n;\nvoid main() { while (1) { n++; assert(n != -5); } }\n")]);
    copy.0.limits.memory_mb = 1;
    assert_eq!((&copy.check()["verdict"], &copy.check()["status"]), (&json!("unknown"), &json!("undecided")));
}

#[test]
fn a_faulty_exercise_is_not_handed_out() {
    let model = "sig A {}\n//SECRET\ncheck { some A }";
    for (files, cause) in [
        (vec![file("m.als", "sig A {}\ncheck { some A }")], "has no goal"),
        (vec![file("m.als", "// LOCKED\nsig A {}\ncheck { some A }")], "could change nothing"),
        (vec![file("m.als", &model.replace("some A", "some Absent"))], "Absent"),
        (vec![file("notes.txt", "")], "no file that an engine reads"),
        (vec![file("m.als", model), file("exercise.json", "{\"version\": 3}")], "newer version"),
        (vec![file("m.als", model), file("exercise.json", "{\"hints\": 3}")], "expected a sequence"),
        (vec![file("m.als", model), file(SEALED_FILE, "smallscope exercise v1/eNqrVg")], "damaged"),
    ] {
        let report = seal(files);
        assert!(report["verdict"] == "error" && report["message"].as_str().unwrap().contains(cause), "{report}");
    }
}

/// Never regenerate the fixture: it stands for the links that teachers have sent.
#[test]
fn the_frozen_exercise_of_version_1_can_be_solved() {
    let copy = Copy(link::decode(include_str!("../fixtures/exercise-v1.txt")).unwrap());
    copy.assert_misses(&[("loopFreeIsRight", "rejected")]);
    copy.with("some link", "no link & iden").assert_misses(&[]);
}

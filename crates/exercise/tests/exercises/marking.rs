//! Goals for marking only, shortcuts, and groups of wrong answers.

use smallscope_exercise::marking::{Answer, Group, Mark, Scheme};
use smallscope_jobs::alloy::AlloyTask;
use smallscope_jobs::exercise::{ExerciseDetails, ExerciseExpectation};
use smallscope_jobs::{Details, Host, Limits, Verdict};

use super::*;

const EXAM: &str = "// LOCKED\nsig A { r: set A }\n// OPEN\npred p { some r }\n// HIDDEN
check sound { p implies no r & iden }\n// MARKING ONLY\ncheck classified { no r & iden implies p }\n";

struct Silent;

impl Host for Silent {
    fn report(&self, _: Report) {}
}

fn scheme(files: Vec<File>) -> Scheme {
    Scheme::new(files, Limits::default(), &Silent).unwrap()
}

fn marked(scheme: &Scheme, files: Vec<File>) -> Answer {
    let report = smallscope_exercise::reports(&scheme.judging(&files)).remove(0);
    let Details::Exercise(details) = report.details else { panic!("{}: {files:?}", report.message) };
    let ExerciseDetails::Judgement(judgement) = *details else { panic!("{}", report.message) };
    Answer { files, marks: judgement.goals.iter().map(Mark::of).collect() }
}

/// All the text that a document has, sealed or not.
fn unsealed(job: &Job) -> String {
    let sealed = job.files.iter().find(|file| file.name == SEALED_FILE).unwrap();
    let inner = link::decode(&sealed.text.replacen("smallscope exercise ", "#", 1)).unwrap();
    serde_json::to_string(&(job, inner)).unwrap()
}

/// Of the first goal, with each answer in the place of `ANSWER`.
fn groups(name: &str, teachers: &str, starter: &str, answers: &[&str]) -> Vec<Group> {
    let scheme = scheme(vec![file(name, &teachers.replace("ANSWER", starter))]);
    let answer = |text: &&str| marked(&scheme, vec![file(name, &teachers.replace("ANSWER", text))]);
    let answers = Vec::from_iter(answers.iter().map(answer));
    let groups = scheme.mistakes(&answers, &Silent).remove(0).groups;
    assert!(groups.iter().all(|group| group.is_compared), "{groups:?}");
    groups
}

fn members(teachers: &str, answers: &[&str]) -> Vec<Vec<u32>> {
    groups("m.als", teachers, "", answers).into_iter().map(|group| group.members).collect()
}

#[test]
fn goals_for_marking_only_count_in_marking_and_are_in_no_students_file() {
    let brief = json!({ "judge": { "engine": "alloy", "verb": "run", "options": { "command": "classified" } } });
    let teachers = vec![file("m.als", EXAM), file("exercise.json", &brief.to_string())];
    let copy = Copy::of(teachers.clone());
    let all = unsealed(&copy.0);
    assert!(all.contains("sound") && !all.contains("classified") && !all.contains("MARKING"), "{all}");
    let too_strong = copy.with("some r", "no r");
    assert_eq!(too_strong.summary(), "solved: The goal is met. Further goals are checked only when it is marked.");

    let scheme = scheme(teachers);
    assert_eq!((&scheme.marking_only[..], scheme.is_partial), (&["classified".to_owned()][..], false));
    let marks = |copy: Copy| marked(&scheme, copy.0.files[..1].to_vec()).marks;
    assert_eq!(marks(too_strong), [Mark::Met, Mark::Missed(String::new())]);
    assert_eq!(marks(copy.with("some r", "no r & iden")), [Mark::Met, Mark::Met]);

    // An answer that the teacher has open is no way for them to get out either.
    assert!(smallscope_exercise::is_teachers_copy(&scheme.job.files));
    assert_eq!(unsealed(&Copy::of(scheme.job.files).0), all);
    assert!(self::scheme(copy.0.files).is_partial);
}

#[test]
fn all_goals_or_whole_files_can_be_for_marking_only() {
    let copy = Copy::of_text("m.als", &EXAM.replace("HIDDEN", "MARKING ONLY"));
    assert_eq!(copy.summary(), "ok: The answer has no errors. Its goals are checked only when it is marked.");
    let refusal = Scheme::new(copy.0.files, Limits::default(), &Silent).unwrap_err();
    assert!(refusal.message.contains("use the teacher's"), "{}", refusal.message);

    let files = vec![
        file("m.hif", "a -- m -> b"),
        file("m.hsf", "/* LOCKED */\n@message{m} @lifeline{a;b}"),
        file("shown.htf", "/* LOCKED */\n{[a] a!m; [b] b?m}"),
        file("classified.htf", "/* MARKING ONLY */\r\n/* REJECTED */\r\n{[a] a!m.a!m; [b] b?m}"),
    ];
    assert!(!unsealed(&Copy::of(files.clone()).0).contains("classified"));
    assert_eq!(marked(&scheme(files.clone()), files[..1].to_vec()).marks, [Mark::Met, Mark::Met]);
}

/// Never regenerate the fixture: it stands for the copies that teachers have kept.
#[test]
fn the_frozen_exercise_of_version_2_keeps_a_goal_for_marking() {
    let files = link::decode(include_str!("../fixtures/exercise-v2.txt")).unwrap().files;
    assert_eq!(scheme(files.clone()).marking_only, ["complete"]);
    let copy = Copy::of(files);
    assert!(!unsealed(&copy.0).contains("complete"));
    let brief: Value = serde_json::from_str(&copy.0.files[1].text).unwrap();
    assert_eq!(brief["version"], 1);
}

#[test]
fn answers_that_take_no_thought_are_tried() {
    let model = |body: &str, goals: &str| format!("sig A {{ r: set A }}\npred p {{ {body} }}\n// HIDDEN\n{goals}");
    let program = "int x;\nvoid set_thread() {\nx = 1;\n}\n// HIDDEN\nvoid main() { set_thread(); assert(x != 1); }";
    let cases: [(&str, String, &[&str]); 6] = [
        ("m.als", model("some r", "check { p iff no r & iden }"), &[]),
        ("m.als", model("no r", "check { p iff no r.A }"), &["The starter meets every goal."]),
        ("m.als", model("some r", "check { p iff r in A -> A }"), &["An answer that is always true meets every goal."]),
        (
            "m.als",
            model("some r", "check a { p iff some A - A }\nrun { some none }"),
            &["An answer that is always false meets `a`."],
        ),
        (
            "m.als",
            "// LOCKED\nsig A {}\n// OPEN\nfact { no A }\n// HIDDEN\nrun { some A }".to_owned(),
            &["An empty answer meets every goal."],
        ),
        ("p.c", program.to_owned(), &["An answer with empty bodies meets every goal."]),
    ];
    for (name, text, expected) in cases {
        assert_eq!(scheme(vec![file(name, &text)]).shortcuts(&Silent), expected, "{text}");
    }
}

#[test]
fn wrong_answers_are_grouped_by_meaning_with_the_commonest_first() {
    let teachers = "sig A { r: set A }\npred p { ANSWER }\n// HIDDEN\ncheck { p iff no iden & ^r }";
    let answers = [
        "no r",
        "all a: A | a not in a.r",
        "no iden & ^r",
        "no r  &  iden /* loops */",
        "no r&iden",
        "all a, b: A | h[a, b] } pred h[x, y: A] { x in y.r implies x != y",
    ];
    let groups = groups("m.als", teachers, "", &answers);
    let summary = Vec::from_iter(groups.iter().map(|group| (&group.members[..], group.typical)));
    assert_eq!(summary, [(&[1, 3, 4, 5][..], 3), (&[0], 0)][..]);
    assert_eq!(groups[1].code, "pred p { no r }");
}

#[test]
fn meaning_takes_in_parameters_facts_orders_and_time() {
    let calling =
        "sig A { r: set A }\npred p { all a: A | some b: A | h[a, b] }\nANSWER\n// HIDDEN\ncheck { p iff no A }";
    let helpers = ["pred h[x, y: A] { x in y.r }", "pred h[y, x: A] { x in y.r }", "pred h[x, y: A] { y in r.x }"];
    let grouped = groups("m.als", calling, "pred h[x, y: A] {}", &helpers);
    assert_eq!(Vec::from_iter(grouped.into_iter().map(|group| group.members)), [vec![0, 2], vec![1]]);

    let facts = "// LOCKED\nsig A { r: lone A }\n// OPEN\nfact { ANSWER }\n// HIDDEN\ncheck { no iden & ^r }";
    assert_eq!(members(facts, &["no r & iden", "", "all a: A | a.r != a", "some r"]), [vec![0, 2], vec![1], vec![3]]);

    let ordered = "open util/ordering[A]\nsig A {} sig B in A {}\npred p { ANSWER }\n// HIDDEN\ncheck { p iff no B }";
    assert_eq!(members(ordered, &["first in B", "last in B", "some b: B | no b.prev"]), [vec![0, 2], vec![1]]);

    let time = "var sig A {}\npred p { ANSWER }\n// HIDDEN\ncheck { p iff always eventually some A } for 2 but 4 steps";
    let answers = ["eventually some A", "some A", "not always no A", "some A or after eventually some A"];
    assert_eq!(members(time, &answers), [vec![0, 2, 3], vec![1]]);
}

#[test]
fn groups_agree_with_a_check_of_every_pair() {
    const SIGS: &str = "sig A { r: set A, s: lone A } sig B in A {}";
    let mut random = fastrand::Rng::with_seed(17);
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let answers = Vec::from_iter((0..24).map(|_| {
        let [left, right] = [(); 2].map(|()| pick(&["a.r", "r.a", "a.~r", "a.s", "a.^s", "B"]));
        format!(
            "{} a: {} | {} {left} & {right}",
            pick(&["all", "no"]),
            pick(&["A", "B + r.A + A"]),
            pick(&["no", "some"])
        )
    }));
    let teachers = format!("{SIGS}\npred p {{ ANSWER }}\n// HIDDEN\ncheck {{ p iff one r }} for 2");
    let groups = members(&teachers, &Vec::from_iter(answers.iter().map(String::as_str)));
    assert!((4..20).contains(&groups.len()), "{groups:?}");

    let pairs = Vec::from_iter((0..answers.len()).flat_map(|one| (0..one).map(move |other| (one, other))));
    let checks =
        pairs.iter().map(|&(one, other)| format!("check {{ ({}) iff ({}) }} for 2\n", answers[one], answers[other]));
    let model = file("all.als", &format!("{SIGS}\n{}", String::from_iter(checks)));
    let reports = smallscope_jobs::reports(&Job::new(Task::Alloy(AlloyTask::Run(Default::default())), vec![model]));
    assert_eq!(reports.len(), pairs.len());
    let group_of = |answer: usize| groups.iter().position(|group| group.contains(&(answer as u32))).unwrap();
    for ((one, other), report) in pairs.into_iter().zip(reports) {
        let is_together = group_of(one) == group_of(other);
        assert_eq!(is_together, report.verdict == Verdict::Unsat, "{} and {}", answers[one], answers[other]);
    }
}

#[test]
fn programs_are_grouped_by_how_they_fail() {
    let teachers = "int x;\nvoid set_thread() {\nANSWER\n}\n// HIDDEN\nvoid main() { set_thread(); assert(x != 1); }";
    let groups = groups("p.c", teachers, "x = 1;", &["x = 2;", "x = 1;", "x = 3;\nx = 1;"]);
    assert_eq!(Vec::from_iter(groups.iter().map(|group| &group.members[..])), [[1, 2]]);
    assert_eq!(groups[0].code, "int x;\nvoid set_thread() {\nx = 1;\n}");
}

#[test]
fn an_explanation_has_the_smallest_counterexample_and_a_repair() {
    let teachers = "sig A { r: set A } sig B {}\npred p { ANSWER }\n// HIDDEN\ncheck c { p iff no iden & ^r } for 4";
    let answering = |answer: &str| vec![file("m.als", &teachers.replace("ANSWER", answer))];
    let scheme = scheme(answering(""));
    for (answer, tuples, should_be) in [
        ("no iden & r", 4, ExerciseExpectation::Rejected),
        // It lets circles through too, but the empty instance is smaller.
        ("some A", 0, ExerciseExpectation::Allowed),
    ] {
        let explained = scheme.explain(&answering(answer), "c", &Silent).unwrap();
        let Details::AlloyRun(run) = &explained.report.details else { panic!("{explained:?}") };
        let size: usize = run.solutions[0].relations.iter().map(|relation| relation.tuples.len()).sum();
        assert_eq!((size, explained.should_be), (tuples, Some(should_be)), "{answer}");
    }
    assert_eq!(scheme.repair(&answering("no iden & r"), "c", &Silent).unwrap(), "This passes: `no iden & ^r`.");
}

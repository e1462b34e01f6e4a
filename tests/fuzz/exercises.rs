//! Seeds for the judge: answers to the example exercises, and a list of links to one.

use std::fs;

use smallscope_jobs::exercise::{ExerciseDetails, ExerciseTask};
use smallscope_jobs::{Details, File, Job, Task, link};

use crate::readers::Verbs;
use crate::seeds::Case;

pub const JUDGE: Verbs = ("exercise", &[("judge", "null"), ("hints", r#"{"goal": "main.c"}"#)]);

fn handout(source: &str) -> Job {
    let text = fs::read_to_string(format!("{}/../../examples/exercises/{source}", env!("CARGO_MANIFEST_DIR")));
    let file = File::new(source.rsplit('/').next().unwrap(), text.unwrap());
    let report = smallscope_exercise::reports(&Job::new(Task::Exercise(ExerciseTask::Seal), vec![file])).remove(0);
    let Details::Exercise(details) = report.details else { panic!("{}", report.message) };
    let ExerciseDetails::Handout(handout) = *details else { panic!("{}", report.message) };
    handout.job
}

pub fn answers() -> Vec<Case> {
    let case = |source| {
        let mut beside = handout(source).files;
        let File { name, text } = beside.remove(0);
        Case { name, text, beside }
    };
    ["alloy/main.als", "alpha/main.apl", "go/main.go", "threads/main.c"].map(case).into()
}

pub fn class_lists() -> Vec<Case> {
    let link = link::encode(&handout("alloy/main.als")).unwrap();
    let (start, end) = link.split_at(70);
    let encoded = link.replace('#', "%23").replace('/', "%2F");
    let text = format!("name,link\n\"A, B\",{link}\nC,\"{start}\n{end}\"\nD,https://example.org/?url={encoded}&x=1\n");
    vec![Case { name: "class.csv".to_owned(), text, beside: vec![File::new("exercise.txt", link)] }]
}

//! Hands a case to the product, and checks what holds of every answer.

use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

use smallscope_jobs::{File, Host, Job, Report, Status, Task, link};

use crate::seeds::Case;

/// Enough to get a search going. What it finds is for other tests to judge.
const SEARCH_SECONDS: f64 = 0.005;
const SEARCH_MEMORY_MB: u32 = 64;
const COMMAND_TIME: Duration = Duration::from_secs(120);

/// An engine, and its verbs with their options. A case that the first accepts goes on to one of the others.
/// `FILE` stands for the name of the mutated file.
pub type Verbs = (&'static str, &'static [(&'static str, &'static str)]);

pub const ALLOY: Verbs = (
    "alloy",
    &[
        ("outline", "null"),
        ("run", r#"{"command": "0"}"#),
        ("run", r#"{"command": "1", "no_overflow": true, "unrolls": 2}"#),
        ("repair", "{}"),
        ("locate", "{}"),
        ("mutants", "{}"),
        ("metamodel", r#"{"dot": true}"#),
        ("contents", "null"),
        ("references", r#"{"file": "FILE", "line": 5, "column": 6}"#),
        ("rename", r#"{"cursor": {"file": "FILE", "line": 5, "column": 6}, "name": "x"}"#),
        ("mark", r#"{"line": 9, "column": 5, "end_line": 9, "end_column": 9}"#),
    ],
);
pub const ALLOY_INSTANCE: Verbs = (
    "alloy",
    &[
        ("show", "{}"),
        ("show", r#"{"format": "table"}"#),
        ("show", r#"{"format": "json"}"#),
        ("show", r#"{"format": "dot"}"#),
        ("eval", r#"{"state": 3, "expressions": ["$bright.watts' + Lit + ^iden.univ"]}"#),
    ],
);
pub const MODEL: Verbs = (
    "traces",
    &[("draw", "{}"), ("outline", "null"), ("analyze", "{}"), ("explore", r#"{"runs": {"loops": 2}, "limit": 20}"#)],
);
pub const MULTITRACE: Verbs =
    ("traces", &[("analyze", "{}"), ("slice", r#"{"cuts": {"random": 3}}"#), ("mutate", r#"{"mutation": "insert"}"#)]);
pub const CONFIGURATION: Verbs =
    ("traces", &[("analyze", r#"{"config": "FILE"}"#), ("explore", r#"{"runs": {"config": "FILE"}, "limit": 20}"#)]);
pub const DIAGRAM: Verbs =
    ("traces", &[("draw", r#"{"format": "mermaid"}"#), ("outline", "null"), ("explore", r#"{"runs": {"random": 2}}"#)]);
pub const LOGS: Verbs =
    ("traces", &[("analyze", "{}"), ("analyze", r#"{"whole": true}"#), ("outline", "null"), ("infer", "{}")]);
pub const TABLE: Verbs = ("traces", &[("plot", "{}"), ("plot", r#"{"pick": [100, 100]}"#)]);
pub const THREADS: Verbs =
    ("threads", &[("outline", "null"), ("verify", "{}"), ("verify", r#"{"fine": true}"#), ("repair", "{}")]);
pub const GO: Verbs = ("go", &[("inspect", "null"), ("check", "{}")]);
pub const GO_TEMPLATES: Verbs = ("go", &[("inspect", "null"), ("synth", "{}")]);
pub const ALPHA: Verbs = (
    "alpha",
    &[
        ("outline", "{}"),
        ("run", r#"{"query": 0}"#),
        ("check", r#"{"check": "0", "samples": 50}"#),
        ("check", r#"{"check": "1", "mode": "ne", "samples": 50}"#),
        ("rules", "{}"),
    ],
);

pub enum Reader {
    /// The text is a file of a job.
    Job(Verbs),
    Link,
    /// The text is what a link says beside its files: an engine, a verb and options.
    Task,
    /// The text is a file that the binary reads, given these arguments.
    Command(&'static str),
}

pub struct Answer {
    pub is_accepted: bool,
    /// The message without the names and numbers in it.
    pub shape: String,
}

impl Answer {
    fn new(is_accepted: bool, message: &str) -> Self {
        let unquoted = message.split(['`', '"', '\'']).step_by(2).flat_map(str::chars);
        Self { is_accepted, shape: unquoted.filter(char::is_ascii_alphabetic).take(60).collect() }
    }
}

pub fn tasks((engine, verbs): Verbs, file: &str) -> impl Iterator<Item = Task> {
    verbs.iter().map(move |(verb, options)| {
        let options = options.replace("FILE", file);
        serde_json::from_str(&format!(r#"{{"engine": "{engine}", "verb": "{verb}", "options": {options}}}"#)).unwrap()
    })
}

impl Reader {
    /// Panics if the product does, or if its answer is malformed. `choice` is any number.
    pub fn read(&self, case: &Case, choice: usize) -> Answer {
        match self {
            Self::Job(verbs) => {
                let mut tasks = tasks(*verbs, &case.name);
                let first = run(tasks.next().unwrap(), case.files());
                match tasks.nth(choice % (verbs.1.len() - 1)) {
                    Some(task) if first.is_accepted => Answer { is_accepted: true, ..run(task, case.files()) },
                    _ => first,
                }
            }
            Self::Link => match link::decode(&case.text) {
                Ok(job) => Answer::new(link::engine(&case.text).is_ok(), &job.files.len().to_string()),
                Err(error) => Answer::new(false, &error.to_string()),
            },
            Self::Task => match serde_json::from_str(&case.text) {
                Ok(task) => {
                    let job = Job::new(task, case.beside.clone());
                    assert_eq!(link::decode(&link::encode(&job).unwrap()).as_ref(), Ok(&job));
                    run(job.task, job.files)
                }
                Err(error) => Answer::new(false, &error.to_string()),
            },
            Self::Command(arguments) => command(arguments, &case.files()),
        }
    }
}

fn run(task: Task, files: Vec<File>) -> Answer {
    struct Collector(Mutex<Vec<Report>>);
    impl Host for Collector {
        fn report(&self, report: Report) {
            self.0.lock().unwrap().push(report);
        }
    }
    let mut job = Job::new(task, files);
    let collector = Collector(Mutex::default());
    job.limits.timeout = Some(SEARCH_SECONDS);
    job.limits.memory_mb = SEARCH_MEMORY_MB;
    smallscope_exercise::run(&job, &collector);
    let reports = collector.0.into_inner().unwrap();
    reports.iter().for_each(|report| check(report, &job.files));
    let worst = reports.iter().max_by_key(|report| report.status);
    worst.map_or(Answer::new(true, ""), |report| Answer::new(report.status != Status::Invalid, &report.message))
}

fn check(report: &Report, files: &[File]) {
    serde_json::to_string(report).unwrap();
    assert!(!admits_defect(&report.message), "{}", report.message);
    assert!(report.status != Status::Invalid || !report.message.is_empty(), "a refusal gives no cause");
    for diagnostic in &report.diagnostics {
        let text = files.iter().find(|file| file.name == diagnostic.file).map(|file| &file.text);
        let lines = text.map_or(usize::MAX, |text| text.matches(['\n', '\r']).count() + 1);
        let line = diagnostic.range.line as usize;
        let column = diagnostic.range.column;
        assert!((1..=lines).contains(&line) && column >= 1, "this is outside its file: {diagnostic:?}");
    }
}

fn admits_defect(message: &str) -> bool {
    ["internal error", "defect in smallscope", "bug in smallscope"].iter().any(|words| message.contains(words))
}

fn command(arguments: &str, files: &[File]) -> Answer {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|file| std::fs::write(folder.path().join(&file.name), &file.text).unwrap());
    let mut process = Command::new(env!("CARGO_BIN_EXE_smallscope"));
    process.args(arguments.split(' ')).current_dir(&folder);
    let output = assert_cmd::Command::from_std(process).timeout(COMMAND_TIME).output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(0..=3)) && !admits_defect(&messages), "{}: {messages}", output.status);
    Answer::new(output.status.code() != Some(2), &messages)
}

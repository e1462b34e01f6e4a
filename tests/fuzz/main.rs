//! A seeded mutation fuzzer with a test for each reader: no input may cause a panic, a hang or an overflow of the stack.
//!
//! As a test it tries a few hundred inputs on each. `docs/limits.md` has the variables that make a long run of it.

mod exercises;
mod mutate;
mod readers;
mod seeds;
mod watch;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

use fastrand::Rng;
use mutate::Mutator;
use readers::Reader;
use seeds::Case;
use smallscope_jobs::STACK_BYTES;
use watch::Watch;

/// Fewer where each starts a process.
const QUICK_INPUTS: u64 = 300;
const QUICK_COMMANDS: u64 = 60;
/// Inputs that got an answer unlike any before are mutated further, up to this many and this size.
const MOST_KEPT: usize = 5000;
const MOST_KEPT_BYTES: usize = 16 << 10;

fn setting<T: FromStr>(name: &str) -> Option<T> {
    std::env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} cannot be `{text}`")))
}

fn fuzz(name: &str, reader: Reader, mut cases: Vec<Case>) {
    // Time is measured for the whole process.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    assert!(!cases.is_empty(), "no seed was found");
    let seconds = setting::<f64>("FUZZ_SECONDS");
    let mut random = Rng::with_seed(setting("FUZZ_SEED").unwrap_or(0));
    let mutator = Mutator::new(cases.iter().map(|case| case.text.clone()).collect(), seconds.is_some());
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz").join(name);
    let mut watch = Watch::new(&folder);
    let seeds = cases.len();
    let mut inputs = 0;
    let mut accepted = 0;
    let mut answers = HashSet::new();
    let mut faults = BTreeMap::new();
    let quick = if let Reader::Command(_) = reader { QUICK_COMMANDS } else { QUICK_INPUTS };
    while seconds.map_or(inputs < quick, |seconds| watch.seconds(&reader) < seconds) {
        let among = if random.bool() { seeds } else { cases.len() };
        let parent = &cases[random.usize(..among)];
        let case = Case { text: mutator.mutate(&parent.text, &mut random), ..parent.clone() };
        let verb = random.usize(..);
        inputs += 1;
        match watch.run(&case, || reader.read(&case, verb)) {
            Ok(answer) => {
                accepted += u64::from(answer.is_accepted);
                if answers.insert(answer.shape) && cases.len() < seeds + MOST_KEPT && case.text.len() < MOST_KEPT_BYTES
                {
                    cases.push(case);
                }
            }
            Err(fault) => drop(faults.entry(fault.place).or_insert_with(|| (watch.keep(&case), fault.message))),
        }
    }
    let seconds = watch.seconds(&reader);
    let answers = answers.len();
    println!("{name}: {inputs} inputs in {seconds:.0} s, {accepted} accepted, {answers} kinds of answer");
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(accepted < inputs, "nothing was refused, so the inputs cannot have reached the reader");
}

macro_rules! readers {
    ($($name:ident: $reader:expr, $seeds:expr;)*) => {$(
        #[test]
        fn $name() {
            stacker::grow(STACK_BYTES, || fuzz(stringify!($name), $reader, $seeds));
        }
    )*};
}

readers! {
    alloy_models: Reader::Job(readers::ALLOY), seeds::files("als");
    alloy_instances: Reader::Job(readers::ALLOY_INSTANCE), seeds::named("instance.xml");
    trace_signatures: Reader::Job(readers::MODEL), seeds::beside_their_models("hsf");
    trace_interactions: Reader::Job(readers::MODEL), seeds::beside_their_models("hif");
    trace_multitraces: Reader::Job(readers::MULTITRACE), seeds::beside_their_models("htf");
    trace_configurations: Reader::Job(readers::CONFIGURATION), seeds::beside_their_models("hcf");
    trace_csv_logs: Reader::Job(readers::MULTITRACE), seeds::beside_their_models("csv");
    trace_json_logs: Reader::Job(readers::MULTITRACE), seeds::beside_their_models("jsonl");
    trace_mermaid_diagrams: Reader::Job(readers::DIAGRAM), seeds::with_their_folders("mmd");
    trace_plantuml_diagrams: Reader::Job(readers::DIAGRAM), seeds::named("features.puml");
    trace_mappings: Reader::Job(readers::LOGS), seeds::with_their_folders("toml");
    trace_text_logs: Reader::Job(readers::LOGS), seeds::with_their_folders("log");
    trace_spans: Reader::Job(readers::LOGS), seeds::with_their_folders("json");
    trace_tables: Reader::Job(readers::TABLE), seeds::named("table.csv");
    c_programs: Reader::Job(readers::THREADS), seeds::files("c");
    go_programs: Reader::Job(readers::GO), seeds::go_programs();
    go_templates: Reader::Job(readers::GO_TEMPLATES), seeds::go_templates();
    go_checkers: Reader::Command("go compare --checkers smallscope --programs empty.go --config checkers.toml"),
        seeds::beside_an_empty_program("crates/lab/src/compare/checkers.toml", "checkers.toml");
    go_journals: Reader::Command("go compare --checkers smallscope --programs empty.go --out . --resume"),
        seeds::beside_an_empty_program("tests/cli/fixtures/go-journal-v1.jsonl", "journal.jsonl");
    alpha_programs: Reader::Job(readers::ALPHA), seeds::files("apl");
    batch_manifests: Reader::Command("batch --manifest jobs.txt --out results.jsonl --slurm 2"),
        seeds::beside_an_empty_program("tests/fuzz/seeds/jobs.txt", "jobs.txt");
    batch_results: Reader::Command("report results.jsonl --format html"),
        seeds::beside_an_empty_program("tests/cli/fixtures/results-v1.jsonl", "results.jsonl");
    case_files: Reader::Command("run case.smallscope"),
        seeds::beside_an_empty_program("tests/playground/fixtures/workspace-v1.smallscope", "case.smallscope");
    answers: Reader::Job(exercises::JUDGE), exercises::answers();
    class_lists: Reader::Command("grade exercise.txt class.csv"), exercises::class_lists();
    links: Reader::Link, seeds::links();
    link_options: Reader::Task, seeds::tasks();
}

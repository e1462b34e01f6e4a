//! The files that BeAFix and the Alloy Analyzer leave, under their names and in their formats.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use smallscope_jobs::alloy::{Change, CounterexampleTests, Repair};
use smallscope_jobs::{Details, Report, Verdict};
use smallscope_native::save::refuse_existing_in;

/// BeAFix numbers its mutants from here.
const FIRST_MUTANT: usize = 3;

/// What to write. A folder that is not given is the model's own.
pub enum Files {
    /// None: the instances go to standard output.
    Printed,
    Repair,
    Verification,
    Mutants(Option<PathBuf>),
    Tests(Option<PathBuf>),
    /// With the depth of the search.
    Summary(PathBuf, u32),
    /// With the files' ending, and the labels that are taken.
    Solutions(PathBuf, &'static str, Mutex<BTreeSet<String>>),
}

impl Files {
    /// Refuses, before any search, a folder that has files under the names of these.
    pub fn refuse_existing(&self, model: &Path) -> Result<(), String> {
        let (folder, endings): (_, &[&str]) = match self {
            Self::Printed => return Ok(()),
            Self::Repair => (None, &["_repair."]),
            Self::Verification => (None, &[".verification"]),
            Self::Mutants(folder) => (folder.as_ref(), &["_mutant_"]),
            Self::Tests(folder) => (folder.as_ref(), &["_counterexamples.tests"]),
            Self::Summary(folder, _) => (Some(folder), &[".summary", "_summaryLog.log", "_repair."]),
            Self::Solutions(folder, ending, _) => {
                return refuse_existing_in(folder, |name| name.contains("-solution-") && name.ends_with(ending));
            }
        };
        let stem = stem(model);
        let folder = folder_or_own(folder, model);
        refuse_existing_in(folder, |name| {
            name.strip_prefix(&stem).is_some_and(|rest| endings.iter().any(|ending| rest.starts_with(ending)))
        })
    }

    pub fn of(&self, report: &Report, model: &Path) -> Vec<(PathBuf, String)> {
        let name = stem(model);
        let (folder, files) = match (self, &report.details) {
            (Self::Repair, Details::AlloyRepair(repair)) => (None, repaired(repair, &report.file)),
            (Self::Verification, _) => (None, vec![(".verification".to_owned(), verification(report))]),
            (Self::Mutants(folder), Details::AlloyMutation(mutation)) => {
                let files = (FIRST_MUTANT..).zip(&mutation.mutants).filter_map(|(number, mutant)| {
                    Some((format!("_mutant_{number}.als"), with_header(&mutant.changes, mutant.source.as_ref()?)))
                });
                (folder.as_ref(), files.collect())
            }
            (Self::Tests(folder), Details::AlloyTests(tests)) => (folder.as_ref(), test_files(tests)),
            (Self::Summary(folder, depth), _) => (Some(folder), summary_files(report, &name, *depth)),
            (Self::Solutions(folder, ending, taken), Details::AlloyRun(run)) => {
                let mut label = run.command.label.replace(['/', '"'], "_");
                if !taken.lock().unwrap().insert(label.clone()) {
                    label += &format!("-{}", run.command.index);
                }
                let file = |(index, text): (usize, &String)| {
                    (folder.join(format!("{label}-solution-{index}.{ending}")), text.clone())
                };
                return run.exports.iter().enumerate().map(file).collect();
            }
            _ => return Vec::new(),
        };
        let folder = folder_or_own(folder, model);
        files.into_iter().map(|(ending, text)| (folder.join(format!("{name}{ending}")), text)).collect()
    }
}

fn stem(model: &Path) -> String {
    model.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn folder_or_own<'a>(folder: Option<&'a PathBuf>, model: &'a Path) -> &'a Path {
    folder.map(PathBuf::as_path).or(model.parent()).unwrap_or(Path::new(""))
}

fn flat(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn with_header(changes: &[Change], source: &str) -> String {
    let header = changes.iter().map(|change| {
        let operators: Vec<&str> = change.operators.iter().map(|operator| operator.name.as_str()).collect();
        let line = change.line;
        let before = flat(&change.before);
        let after = flat(&change.after);
        format!("//Line and OP: Line {line} <{}> \n//ORIGINAL: {before}\n//MUTATION: {after}\n", operators.join(", "))
    });
    header.collect::<String>() + source.trim_start_matches('\u{feff}')
}

/// The repaired model, and each changed module under a name of the model's, since other models may open it too.
fn repaired(repair: &Repair, main: &str) -> Vec<(String, String)> {
    let text = |file: &str, source: &str| {
        let changes: Vec<Change> = repair.best.changes.iter().filter(|change| change.file == file).cloned().collect();
        with_header(&changes, source)
    };
    let modules = repair
        .best
        .modules
        .iter()
        .map(|module| (format!("_repair.{}.als", stem(module.file.as_ref())), text(&module.file, &module.source)));
    repair.best.source.iter().map(|source| ("_repair.als".to_owned(), text(main, source))).chain(modules).collect()
}

fn verification(report: &Report) -> String {
    match &report.details {
        Details::AlloyCheck(check) if check.failing.is_empty() => "VALID".to_owned(),
        Details::AlloyCheck(check) => {
            format!("INVALID ({}/{})", check.commands as usize - check.failing.len(), check.commands)
        }
        _ => format!("EXCEPTION\n{}", report.message),
    }
}

fn test_files(CounterexampleTests { tests, .. }: &CounterexampleTests) -> Vec<(String, String)> {
    let mut text = String::new();
    let mut counts = BTreeMap::new();
    for test in tests {
        text += &format!("--TEST START\n{}\n--TEST FINISH\n{}\n===TEST===\n", test.predicate, test.run);
        *counts.entry(&test.command).or_insert(0) += 1;
    }
    let counts: String = counts.iter().map(|(command, count)| format!("{command} : {count}\n")).collect();
    vec![
        ("_counterexamples.tests".to_owned(), text),
        ("_counterexamples.tests.report".to_owned(), format!("Generated tests per command\n{counts}")),
    ]
}

fn summary_files(report: &Report, name: &str, depth: u32) -> Vec<(String, String)> {
    let summary = |fields: String, outcome: &str| {
        (".summary".to_owned(), format!("{name}; {fields}; depth {depth}; {outcome}\n"))
    };
    let Details::AlloyRepair(repair) = &report.details else {
        let places = report
            .diagnostics
            .iter()
            .map(|fault| format!("{}:{}:{}: {}\n", fault.file, fault.range.line, fault.range.column, fault.message));
        return vec![
            summary("FAILED WITH CODE (1); SEE LOGS".to_owned(), "NOT REPAIRED"),
            ("_summaryLog.log".to_owned(), places.collect()),
        ];
    };
    let time = if report.verdict == Verdict::Error { "N/A".to_owned() } else { format!("{:.0}", report.ms) };
    let texts = repaired(repair, &report.file);
    if texts.is_empty() {
        return vec![summary(format!("false; {time}; real; N/A"), "NOT REPAIRED")];
    }
    let bodies = repair
        .best
        .changes
        .iter()
        .map(|change| format!("ORIGINAL: {}£REPAIRED: {}£", flat(&change.before), flat(&change.after)));
    let bodies =
        Some(bodies.collect::<String>().replace("; ", ";")).filter(|text| !text.is_empty()).unwrap_or("N/A".to_owned());
    let (nature, outcome) = match repair.best.spurious.len() as u32 {
        0 => ("real", "VALID".to_owned()),
        failed => ("spurious", format!("INVALID ({}/{})", repair.commands - failed, repair.commands)),
    };
    let summary = summary(format!("true; {time}; {nature}; {bodies}"), &outcome);
    [summary].into_iter().chain(texts).chain([("_repair.verification".to_owned(), outcome)]).collect()
}

//! The verdicts of commands that `batch --parts` has divided among jobs.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use smallscope_jobs::Status;
use smallscope_native::terminal::text::one_line;
use smallscope_native::terminal::{Console, Output};
use smallscope_sat::are_exhaustive;
use smallscope_verb::Portion;

use crate::journal;
use crate::ledger::Ledger;
use crate::record::Record;

/// A job's result for one command.
#[derive(Deserialize)]
struct Partial {
    verdict: String,
    status: Status,
    message: String,
    label: Option<String>,
    /// There is no instance in this part, which leaves the verdict open.
    part: Option<Refuted>,
}

#[derive(Deserialize)]
struct Refuted {
    cube: Vec<i64>,
    status: Status,
    message: String,
}

#[derive(Deserialize)]
struct Results {
    reports: Vec<Partial>,
}

/// What the parts of one search have in common: the file's name, their number, and all else that steers the solver.
type Search = (String, u32, String);

/// Prints one line for each command that a results file has parts of.
pub fn print_verdicts(path: &Path, console: &Console) -> io::Result<()> {
    for ((name, count, _), parts) in read(path)? {
        let commands = parts.values().map(Vec::len).max().unwrap_or(0).max(1);
        for index in 0..commands {
            let results: Vec<&Partial> = parts.values().filter_map(|results| results.get(index)).collect();
            let (verdict, status, message) = combined(&results, count);
            let label = results.iter().find_map(|result| result.label.as_deref()).unwrap_or_default();
            let line = one_line(&format!("{verdict:9} {name}  {label}  {message}")) + "\n";
            console.print(0, Output { messages: line, ..Output::new(status) });
        }
    }
    Ok(())
}

/// The results of each search, by part.
fn read(path: &Path) -> io::Result<BTreeMap<Search, BTreeMap<u32, Vec<Partial>>>> {
    let mut ledger = Ledger::default();
    let mut found = Vec::new();
    journal::read(File::open(path)?, |mut record: Record, text| {
        ledger.add(0, &record);
        let part = record.task.pointer_mut("/options/part").map_or(Value::Null, Value::take);
        found.push(match serde_json::from_value::<Option<Portion>>(part)? {
            Some(part) => {
                let rest =
                    serde_json::to_string(&(record.smallscope, record.task, record.inputs, record.limits.memory_mb))?;
                Some(((record.name, part.count, rest), part.index, serde_json::from_slice::<Results>(text)?.reports))
            }
            None => None,
        });
        Ok(())
    })?;
    let current = ledger.current_in(0);
    let mut searches: BTreeMap<Search, BTreeMap<_, _>> = BTreeMap::new();
    for (search, index, results) in
        found.into_iter().enumerate().filter_map(|(line, part)| part.filter(|_| current.contains(&line)))
    {
        searches.entry(search).or_default().insert(index, results);
    }
    Ok(searches)
}

/// One part is enough to show an instance or an error. That there is none takes all `count` of them.
fn combined<'a>(results: &[&'a Partial], count: u32) -> (&'a str, Status, String) {
    if let Some(decisive) = results.iter().find(|result| result.verdict == "sat" || result.status == Status::Invalid) {
        return (&decisive.verdict, decisive.status, decisive.message.clone());
    }
    let refutation = |result: &&'a Partial| match &result.part {
        Some(part) => Some((&part.cube[..], part.status, &part.message)),
        None => (result.verdict == "unsat").then_some((&[][..], result.status, &result.message)),
    };
    let refutations: Vec<_> = results.iter().filter_map(refutation).collect();
    let cubes: Vec<&[i64]> = refutations.iter().map(|refutation| refutation.0).collect();
    let message = match count as usize - refutations.len() {
        0 if are_exhaustive(&cubes) => return ("unsat", refutations[0].1, refutations[0].2.clone()),
        0 => "No verdict: the parts do not add up to the whole search.".to_owned(),
        1 => format!("No verdict: 1 of the {count} parts is missing or unfinished."),
        lacking => format!("No verdict: {lacking} of the {count} parts are missing or unfinished."),
    };
    ("unknown", Status::Undecided, message)
}

//! `threads verify`.

use serde::{Deserialize, Serialize};
use smallscope_core::Diagnostic;
use smallscope_verb::schedule::Schedule;
use smallscope_verb::{Options, Property, Usage, Verb, counted};

use super::case::{self, Answer, Conclusion, undecided};
use super::{
    FILES, Runner, ThreadsAccess, ThreadsDetails, ThreadsProgramOptions, ThreadsProgress, ThreadsRace,
    ThreadsVerification, ThreadsWaiter,
};
use crate::{Program, Properties, Racer, Severity, Verdict, Waiter};

const EXAMPLES: &str = "\
Examples:
  smallscope threads verify driver.c            Print a failing schedule, if there is one
  smallscope threads verify driver.c --stuck    Also fail if any thread can be left waiting
  smallscope threads verify main.c -I include   Look for headers in that folder too
  smallscope threads verify pool.c --args '2 5' Give `main` its arguments
  smallscope threads verify *.c --json          One line of JSON per file";

const MOST_WARNINGS: usize = 10;
const MOST_WAITERS: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct ThreadsVerifyOptions {
    #[serde(flatten)]
    pub program: ThreadsProgramOptions,
    /// Look for one kind of fault alone [default: all].
    #[option(value = "KIND")]
    pub property: Option<Property>,
}

/// One report.
pub struct VerifyVerb;

impl Verb for VerifyVerb {
    type Options = ThreadsVerifyOptions;
    type Result = ThreadsDetails;
    type Progress = ThreadsProgress;

    const USAGE: Usage =
        Usage::new("Try every schedule, and show one that fails an assertion, deadlocks or races", FILES, EXAMPLES);

    fn run(options: &ThreadsVerifyOptions, runner: &Runner<'_>) {
        let question = format!("verify {:?}", options.property);
        case::run(&options.program, question, runner, |program| run(program, options, runner));
    }
}

fn run(program: &Program, options: &ThreadsVerifyOptions, runner: &Runner<'_>) -> Result<Answer, Diagnostic> {
    let progress = |states: usize| {
        let states = states as f64;
        let ms = runner.ms();
        runner.progress(|| ThreadsProgress::Verify { states, ms });
    };
    let wants = |property| options.property.is_none_or(|only| only == property);
    let properties = Properties {
        failures: wants(Property::Assertion),
        deadlocks: wants(Property::Deadlock),
        races: wants(Property::Race),
    };
    let semantics = options.program.semantics();
    let found = crate::verify(program, &semantics, properties, &runner.budget(), &progress)?;
    let mut details = ThreadsVerification { states: found.states as f64, ..ThreadsVerification::default() };
    let sought = [found.properties.failures, found.properties.deadlocks, found.properties.races];
    details.properties = Property::ALL.into_iter().zip(sought).filter(|pair| pair.1).map(|pair| pair.0).collect();
    details.schedule = schedule_of(&found.verdict).cloned();
    let message = sentence(&found.verdict, found.properties);
    let is_provisional = matches!(found.verdict, Verdict::Race { may_hide_faults: true, .. });
    let (conclusion, message, notes) = match found.verdict {
        Verdict::Safe(sets) => {
            let warnings = sets.iter().take(MOST_WARNINGS).map(|set| format!("In some runs {}.", waiting(set)));
            let more = sets.len().checked_sub(MOST_WARNINGS).filter(|&more| more > 0);
            let more = more.map(|more| format!("{} can be left waiting too.", counted(more as u64, "other set")));
            let own = found.own_assertions.iter();
            let own =
                own.map(|name| format!("`{name}` is the program's own function, so its calls are no assertions."));
            details.waiting = sets.iter().map(|set| waiters(set)).collect();
            (Conclusion::Safe, message, warnings.chain(more).chain(own).collect())
        }
        Verdict::Fails { severity, line, schedule, .. } => {
            details.line = Some(line.number);
            details.header = line.header;
            let conclusion =
                if severity == Severity::Undefined { Conclusion::Undefined } else { Conclusion::Assertion };
            let uses_count =
                semantics.arguments.is_none() && schedule.steps.iter().any(|step| step.text.contains("argc"));
            let note = uses_count.then(|| "`argc` has any value unless `--args` gives the arguments.".to_owned());
            (conclusion, message, Vec::from_iter(note))
        }
        Verdict::Deadlock { waiters: set, .. } => {
            details.waiting = vec![waiters(&set)];
            (Conclusion::Deadlock, message, Vec::new())
        }
        Verdict::Race { variable, accesses, .. } => {
            let accesses = accesses.into_iter().map(|Racer { thread, line, writes, .. }| ThreadsAccess {
                thread,
                line: line.number,
                header: line.header,
                writes,
            });
            details.race = Some(ThreadsRace { variable, accesses: accesses.collect() });
            let note = is_provisional.then(|| "The search for other faults left out some runs.".to_owned());
            (Conclusion::Race, message, Vec::from_iter(note))
        }
        Verdict::Undecided(cause) => {
            undecided(&cause, format!("nothing fails in the first {}.", counted(found.states as u64, "state")))
        }
    };
    let was_stopped = is_provisional || matches!(conclusion, Conclusion::Stopped(_));
    Ok(Answer { conclusion, message, notes, details: ThreadsDetails::Verify(details), was_stopped })
}

/// What holds of a program in which the search for these finds nothing.
fn assurance(properties: Properties) -> &'static str {
    match properties {
        Properties::ALL => "No assertion fails and no data race occurs under any schedule, and the threads can finish.",
        Properties { failures: true, deadlocks: true, .. } => {
            "No assertion fails under any schedule, and the threads can finish."
        }
        Properties { failures: true, .. } => {
            "No assertion fails under any schedule. Deadlocks and races were not looked for."
        }
        Properties { deadlocks: true, .. } => "There is no deadlock. Failing assertions and races were not looked for.",
        _ => "No data race occurs under any schedule. Failing assertions and deadlocks were not looked for.",
    }
}

pub(super) fn sentence(verdict: &Verdict, properties: Properties) -> String {
    match verdict {
        Verdict::Safe(_) => assurance(properties).to_owned(),
        Verdict::Fails { severity, predicate, line, .. } => {
            let subject = if *severity == Severity::Assertion { "assertion" } else { "statement" };
            format!("The {subject} at {line} {predicate}.")
        }
        Verdict::Deadlock { waiters, no_run_finishes: true, .. } => {
            format!("No run lets every thread finish. In this one {}.", waiting(waiters))
        }
        Verdict::Deadlock { waiters, .. } => format!("In this run {}.", waiting(waiters)),
        Verdict::Race { variable, accesses, is_simultaneous, .. } => {
            let [one, other] =
                accesses.each_ref().map(|side| format!("`{}` {} it ({})", side.thread, side.verb, side.line));
            if *is_simultaneous {
                format!("There is a data race on `{variable}`: {one} while {other}.")
            } else {
                format!(
                    "There is a data race on `{variable}`: {one} and {other}, and their atomics do not order the two."
                )
            }
        }
        Verdict::Undecided(cause) => undecided(cause, String::new()).1,
    }
}

fn waiting(set: &[Waiter]) -> String {
    let mut places: Vec<String> =
        set.iter().take(MOST_WAITERS).map(|waiter| format!("`{}` ({})", waiter.thread, waiter.line)).collect();
    places.extend(set.len().checked_sub(MOST_WAITERS).filter(|&more| more > 0).map(|more| format!("{more} more")));
    let last = places.pop().unwrap_or_default();
    if places.is_empty() {
        format!("{last} waits for ever")
    } else {
        format!("{} and {last} wait for ever", places.join(", "))
    }
}

fn waiters(set: &[Waiter]) -> Vec<ThreadsWaiter> {
    let waiters = set.iter().cloned();
    waiters
        .map(|Waiter { thread, line, .. }| ThreadsWaiter { thread, line: line.number, header: line.header })
        .collect()
}

pub(super) fn schedule_of(verdict: &Verdict) -> Option<&Schedule> {
    match verdict {
        Verdict::Fails { schedule, .. } | Verdict::Deadlock { schedule, .. } | Verdict::Race { schedule, .. } => {
            Some(schedule)
        }
        Verdict::Safe(_) | Verdict::Undecided(_) => None,
    }
}

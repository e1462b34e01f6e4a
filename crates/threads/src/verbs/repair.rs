//! `threads repair`.

use std::cell::{Cell, RefCell};

use serde::{Deserialize, Serialize};
use smallscope_core::{Budget, Diagnostic, Edit};
use smallscope_verb::{Choice, Options, Stopwatch, Usage, Verb, counted, text_edits};

use super::case::{self, Answer, Conclusion, undecided};
use super::verify::{schedule_of, sentence};
use super::{
    FILES, Runner, ThreadsDetails, ThreadsOrder, ThreadsProgramOptions, ThreadsProgress, ThreadsRepair, ThreadsRound,
    ThreadsSearch,
};
use crate::syntax::FILE;
use crate::{Fix, Mode, Observer, Order, Outcome, Program, Repair, RepairOptions, Round, Verdict};

const EXAMPLES: &str = "\
Ctrl-C, or `cancel` on standard input, stops the search and prints its statistics.

Examples:
  smallscope threads repair driver.c                    Print the repair as a diff
  smallscope threads repair driver.c --write            Also make it
  smallscope threads repair driver.c -m combined        Compare the search with and without learning
  smallscope threads repair driver.c --out results      Save the repair, the statistics and graphs";

const MOST_ROUNDS: usize = 1000;
const ROUNDS_WITH_SCHEDULES: usize = 40;
const ROUNDS_IN_PROGRESS: usize = 6;
const MOST_ESCAPES: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct ThreadsRepairOptions {
    #[serde(flatten)]
    pub program: ThreadsProgramOptions,
    /// How to learn what to change.
    #[option(short = 'm', value = "MODE")]
    pub mode: ThreadsMode,
    /// Let a section cost no more than a move.
    #[option(short = 'a')]
    pub eager_atomic: bool,
}

/// Under ConRepair's names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ThreadsMode {
    /// Learn from failing runs alone.
    BadOnly,
    /// Learn from passing runs first.
    #[default]
    Mixed,
    /// Both, to compare them.
    Combined,
    /// Add signals and waits instead, and compare with `badOnly`.
    Semaphore,
}

impl ThreadsMode {
    pub const ALL: [Self; 4] = [Self::Mixed, Self::BadOnly, Self::Combined, Self::Semaphore];

    pub const fn name(self) -> &'static str {
        match self {
            Self::BadOnly => "badOnly",
            Self::Mixed => "mixed",
            Self::Combined => "combined",
            Self::Semaphore => "semaphore",
        }
    }
}

/// One report.
pub struct RepairVerb;

impl Verb for RepairVerb {
    type Options = ThreadsRepairOptions;
    type Result = ThreadsDetails;
    type Progress = ThreadsProgress;

    const USAGE: Usage =
        Usage::new("Add locks, reorder statements or strengthen atomics until no schedule fails", FILES, EXAMPLES);

    fn run(options: &ThreadsRepairOptions, runner: &Runner<'_>) {
        let question = format!("repair {:?} {}", options.mode, options.eager_atomic);
        case::run(&options.program, question, runner, |program| run(program, options, runner));
    }
}

fn run(program: &Program, options: &ThreadsRepairOptions, runner: &Runner<'_>) -> Result<Answer, Diagnostic> {
    let budget = runner.budget();
    let mode = if options.mode == ThreadsMode::Combined { ThreadsMode::Mixed } else { options.mode };
    let (repair, first) = search(program, options, mode, runner, &budget)?;
    let (conclusion, message, notes) = conclude(&repair, &first);
    let outcome = repair.outcome;
    let mut details = ThreadsRepair { searches: vec![first], ..ThreadsRepair::default() };
    if matches!(options.mode, ThreadsMode::Combined | ThreadsMode::Semaphore) && outcome != Outcome::Correct {
        details.searches.push(search(program, options, ThreadsMode::BadOnly, runner, &budget)?.1);
    }
    match outcome {
        Outcome::Correct => details.source = Some(program.text().to_owned()),
        Outcome::Repaired(fix) => {
            details.sections = fix.cost.sections as u32;
            details.moves = fix.cost.moves as u32;
            details.cheapest = fix.is_cheapest;
            details.edits = text_edits(program.sources(), vec![Edit::between(FILE, program.text(), &fix.source)]);
            details.source = Some(fix.source);
            details.changes = fix.changes;
            details.mutex = fix.mutex;
        }
        _ => {}
    }
    let was_stopped = matches!(conclusion, Conclusion::Stopped(_)) || budget.poll().is_err();
    Ok(Answer { conclusion, message, notes, details: ThreadsDetails::Repair(details), was_stopped })
}

fn search(
    program: &Program,
    options: &ThreadsRepairOptions,
    mode: ThreadsMode,
    runner: &Runner<'_>,
    budget: &Budget,
) -> Result<(Repair, ThreadsSearch), Diagnostic> {
    let learning = match mode {
        ThreadsMode::BadOnly => Mode::BadOnly,
        ThreadsMode::Semaphore => Mode::Semaphore,
        ThreadsMode::Mixed | ThreadsMode::Combined => Mode::Mixed,
    };
    let settings =
        RepairOptions { semantics: options.program.semantics(), mode: learning, eager_sections: options.eager_atomic };
    let started = Stopwatch::start();
    let log = Log {
        runner,
        started,
        lap: Cell::new(started),
        search: RefCell::new(ThreadsSearch { mode, ..ThreadsSearch::default() }),
    };
    let repair = crate::repair(program, &settings, budget, &log)?;
    let mut search = ThreadsSearch { ms: started.ms(), states: repair.states as f64, ..log.search.into_inner() };
    search.conclusion = match conclude(&repair, &search) {
        (Conclusion::Stopped(_), unfinished, _) => format!("Stopped: {unfinished}"),
        (_, message, _) => message,
    };
    Ok((repair, search))
}

fn conclude(repair: &Repair, search: &ThreadsSearch) -> (Conclusion, String, Vec<String>) {
    let plain = |conclusion, message: &str| (conclusion, message.to_owned(), Vec::new());
    match &repair.outcome {
        Outcome::Correct => plain(Conclusion::Correct, "Nothing needs repairing."),
        Outcome::Repaired(Fix { caveat: Some(caveat), .. }) => {
            plain(Conclusion::Unknown, &format!("Nothing was seen to fail with these changes, but {caveat}."))
        }
        Outcome::Repaired(fix) if search.mode == ThreadsMode::Semaphore => plain(
            Conclusion::Repaired,
            &format!("Repaired with {}.", counted(fix.changes.len() as u64, "signal-and-wait pair")),
        ),
        Outcome::Repaired(fix) => {
            let section = if repair.is_dialect { "atomic section" } else { "locked section" };
            let others = fix.changes.len().saturating_sub(fix.cost.moves + fix.cost.sections);
            let parts = [(fix.cost.moves, "move"), (fix.cost.sections, section), (others, "change")];
            let parts: Vec<String> =
                parts.into_iter().filter(|part| part.0 > 0).map(|(count, noun)| counted(count as u64, noun)).collect();
            let proof = if fix.is_cheapest { "No repair is cheaper" } else { "It is not proved to be the cheapest" };
            plain(Conclusion::Repaired, &format!("Repaired with {}. {proof}.", parts.join(" and ")))
        }
        Outcome::Unrepairable if !repair.is_dialect => {
            plain(Conclusion::Unrepairable, "None of the changes that smallscope can make repairs this program.")
        }
        Outcome::Unrepairable => {
            plain(Conclusion::Unrepairable, "No reordering and no atomic sections can repair this program.")
        }
        Outcome::SemaphoresFail => {
            plain(Conclusion::Unknown, "Signals and waits for the learnt orders do not repair this program.")
        }
        Outcome::Undecided(cause) => {
            undecided(cause, format!("no repair in {}.", counted(search.round_count as u64, "round")))
        }
    }
}

/// Puts times to what the engine tells, and passes it on as progress.
struct Log<'l> {
    runner: &'l Runner<'l>,
    started: Stopwatch,
    /// When the last round or the learning ended.
    lap: Cell<Stopwatch>,
    search: RefCell<ThreadsSearch>,
}

impl Log<'_> {
    fn lap_ms(&self) -> f64 {
        self.lap.replace(Stopwatch::start()).ms()
    }

    fn show(&self) {
        self.runner.progress(|| {
            let search = &*self.search.borrow();
            let rounds = search.rounds[search.rounds.len().saturating_sub(ROUNDS_IN_PROGRESS)..].to_vec();
            let ms = self.started.ms();
            let orders = search.orders.clone();
            let conclusion = String::new();
            ThreadsProgress::Repair(ThreadsSearch { rounds, ms, orders, conclusion, ..*search })
        });
    }
}

impl Observer for Log<'_> {
    fn searching(&self, states: usize) {
        self.search.borrow_mut().states = states as f64;
        self.show();
    }

    fn learnt(&self, passing_runs: usize, orders: &[Order]) {
        let orders = orders.iter().cloned().map(|Order { early, late, .. }| ThreadsOrder {
            early_line: early.0,
            early_text: early.1,
            late_line: late.0,
            late_text: late.1,
        });
        let search = &mut *self.search.borrow_mut();
        search.passing_runs = passing_runs as u32;
        search.learning_ms = self.lap_ms();
        search.orders = orders.collect();
    }

    fn round(&self, round: Round) {
        let outcome = sentence(&round.verdict, round.properties);
        let passes = matches!(round.verdict, Verdict::Safe(_));
        let line = if let Verdict::Fails { line, .. } = &round.verdict { Some(line.number) } else { None };
        let schedule = schedule_of(&round.verdict).cloned();
        let changes = round.changes;
        let mut escapes = round.escapes;
        let more_escapes = escapes.drain(escapes.len().min(MOST_ESCAPES)..).count() as u32;
        let mut search = self.search.borrow_mut();
        search.round_count += 1;
        search.states = round.states as f64;
        search.rounds.truncate(MOST_ROUNDS - 1);
        search
            .rounds
            .iter_mut()
            .skip(ROUNDS_WITH_SCHEDULES)
            .next_back()
            .into_iter()
            .for_each(|last| last.schedule = None);
        let number = search.round_count;
        let ms = self.lap_ms();
        search.rounds.push(ThreadsRound {
            number,
            ms,
            changes,
            passes,
            outcome,
            line,
            schedule,
            escapes,
            more_escapes,
        });
        drop(search);
        self.show();
    }
}

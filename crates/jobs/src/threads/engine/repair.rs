use std::cell::{Cell, RefCell};

use smallscope_core::{Budget, Diagnostic};
use smallscope_threads::{
    self as engine, Fix, Mode, Observer, Order, Outcome, Program, Repair, RepairOptions, Round, Verdict,
};
use web_time::Instant;

use super::verify::{convert, schedule_of, sentence, step_headers};
use super::{Answer, Conclusion, counted, semantics, undecided};
use crate::Progress;
use crate::runner::{Runner, milliseconds_since};
use crate::threads::{
    ThreadsDetails, ThreadsMode, ThreadsOrder, ThreadsProgress, ThreadsRepair, ThreadsRepairOptions, ThreadsRound,
    ThreadsSearch,
};

const MOST_ROUNDS: usize = 1000;
const ROUNDS_WITH_SCHEDULES: usize = 40;
const ROUNDS_IN_PROGRESS: usize = 6;
const MOST_ESCAPES: usize = 8;

pub(super) fn run(
    program: &Program,
    options: &ThreadsRepairOptions,
    runner: &Runner<'_>,
) -> Result<Answer, Diagnostic> {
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
            (details.sections, details.moves, details.cheapest) =
                (fix.cost.sections as u32, fix.cost.moves as u32, fix.is_cheapest);
            (details.source, details.changes) = (Some(fix.source), fix.changes);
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
    let mut settings = RepairOptions::default();
    (settings.semantics, settings.eager_sections) = (semantics(options.fine, options.stuck), options.eager_atomic);
    settings.mode = match mode {
        ThreadsMode::BadOnly => Mode::BadOnly,
        ThreadsMode::Semaphore => Mode::Semaphore,
        ThreadsMode::Mixed | ThreadsMode::Combined => Mode::Mixed,
    };
    let started = Instant::now();
    let log = Log {
        runner,
        started,
        lap: Cell::new(started),
        search: RefCell::new(ThreadsSearch { mode, ..ThreadsSearch::default() }),
    };
    let repair = engine::repair(program, settings, budget, &log)?;
    let mut search =
        ThreadsSearch { ms: milliseconds_since(started), states: repair.states as f64, ..log.search.into_inner() };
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
            &format!("Repaired with {}.", counted(fix.changes.len(), "signal-and-wait pair")),
        ),
        Outcome::Repaired(fix) => {
            let section = if repair.uses_pthreads { "locked section" } else { "atomic section" };
            let parts = [(fix.cost.moves, "move"), (fix.cost.sections, section)];
            let parts: Vec<String> =
                parts.into_iter().filter(|part| part.0 > 0).map(|(count, noun)| counted(count, noun)).collect();
            let proof = if fix.is_cheapest { "No repair is cheaper" } else { "It is not proved to be the cheapest" };
            plain(Conclusion::Repaired, &format!("Repaired with {}. {proof}.", parts.join(" and ")))
        }
        Outcome::Unrepairable if repair.uses_pthreads => plain(
            Conclusion::Unrepairable,
            "No allowed reordering and no sections under one mutex can repair this program.",
        ),
        Outcome::Unrepairable => {
            plain(Conclusion::Unrepairable, "No reordering and no atomic sections can repair this program.")
        }
        Outcome::SemaphoresFail => {
            plain(Conclusion::Unknown, "Signals and waits for the learnt orders do not repair this program.")
        }
        Outcome::Undecided(cause) => {
            undecided(cause, format!("no repair in {}.", counted(search.round_count as usize, "round")))
        }
    }
}

/// Puts times to what the engine tells, and passes it on as progress.
struct Log<'l> {
    runner: &'l Runner<'l>,
    started: Instant,
    /// When the last round or the learning ended.
    lap: Cell<Instant>,
    search: RefCell<ThreadsSearch>,
}

impl Log<'_> {
    fn lap_ms(&self) -> f64 {
        milliseconds_since(self.lap.replace(Instant::now()))
    }

    fn show(&self) {
        self.runner.progress(|| {
            let search = &*self.search.borrow();
            let rounds = search.rounds[search.rounds.len().saturating_sub(ROUNDS_IN_PROGRESS)..].to_vec();
            let (ms, orders, conclusion) = (milliseconds_since(self.started), search.orders.clone(), String::new());
            Progress::Threads(ThreadsProgress::Repair(ThreadsSearch { rounds, ms, orders, conclusion, ..*search }))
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
        (search.passing_runs, search.learning_ms, search.orders) =
            (passing_runs as u32, self.lap_ms(), orders.collect());
    }

    fn round(&self, round: Round) {
        let outcome = sentence(&round.verdict, round.properties);
        let passes = matches!(round.verdict, Verdict::Safe(_));
        let line = if let Verdict::Fails { line, .. } = &round.verdict { Some(line.number) } else { None };
        let step_headers = schedule_of(&round.verdict).map(step_headers).unwrap_or_default();
        let schedule = schedule_of(&round.verdict).cloned().map(convert);
        let (changes, mut escapes) = (round.changes, round.escapes);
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
        let (number, ms) = (search.round_count, self.lap_ms());
        search.rounds.push(ThreadsRound {
            number,
            ms,
            changes,
            passes,
            outcome,
            line,
            schedule,
            step_headers,
            escapes,
            more_escapes,
        });
        drop(search);
        self.show();
    }
}

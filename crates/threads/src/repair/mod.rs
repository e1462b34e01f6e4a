//! Counterexample-guided repair. `solver` proposes the cheapest arrangement that no lesson rules out, `judge` searches
//! it, and a flaw becomes a new `lesson`. As long as the lessons are sound, the first candidate that passes is cheapest.

mod blocks;
mod describe;
mod effects;
mod judge;
mod lesson;
mod passing;
mod rewrite;
mod semaphores;
mod solver;
#[cfg(test)]
mod tests;

pub use describe::{Cost, Order};

use smallscope_core::{Budget, Diagnostic};

use crate::analyse::{Assertions, Model};
use crate::arrangement::Arrangement;
use crate::machine::Gap;
use crate::verify::search::{Halt, Searcher};
use crate::verify::trace::Trace;
use crate::{Program, Properties, Semantics, Subject, Undecided, Verdict};
use blocks::Blocks;
use describe::Describer;
use judge::{Baseline, Ruling, judge};
use lesson::{Fact, Lesson};
use solver::{Goal, MOST_COUNTED, Measure, Proposer};

const PREFERENCE: &[Measure] = &[Measure::Sections, Measure::Size, Measure::Moves];
const EAGER_PREFERENCE: &[Measure] = &[Measure::SectionsAndMoves, Measure::Sections, Measure::Size];

/// How long to insist on an order of preference before settling for less, in states. A round counts as some, too.
const PATIENCE: usize = 6_000_000;
const STATES_PER_ROUND: usize = 10_000;
/// Once it is guessing, a search can prove nothing by going on, so it ends after this many guesses.
const MOST_GUESSES: usize = 500;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Learns from failing runs alone.
    BadOnly,
    /// First looks among the repairs that keep the orders that passing runs rely on.
    #[default]
    Mixed,
    /// Moves nothing, but adds signals and waits for the orders that passing runs rely on.
    Semaphore,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RepairOptions {
    pub semantics: Semantics,
    pub mode: Mode,
    /// An atomic section costs no more than a move, so the search never has to rule out all reorderings first.
    pub eager_sections: bool,
}

/// Is told of a repair as it goes.
pub trait Observer {
    /// How many states have been stored so far.
    fn searching(&self, _states: usize) {}

    fn learnt(&self, _passing_runs: usize, _orders: &[Order]) {}

    fn round(&self, _round: Round) {}
}

/// One candidate and what came of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Round {
    /// Empty for the program as it was given.
    pub changes: Vec<String>,
    pub verdict: Verdict,
    /// What was looked for.
    pub properties: Properties,
    /// What was learnt: a repair must have one of these.
    pub escapes: Vec<String>,
    /// Stored so far.
    pub states: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repair {
    pub outcome: Outcome,
    pub is_dialect: bool,
    /// States stored, by all the searches that it took.
    pub states: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Correct,
    Repaired(Fix),
    /// Every reordering that is allowed, with any sections, has a flaw. For C: every change that was suggested.
    Unrepairable,
    /// The signals and waits that add no deadlock are not enough.
    SemaphoresFail,
    Undecided(Undecided),
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// The whole text, which has been read and searched again.
    pub source: String,
    pub changes: Vec<String>,
    pub cost: Cost,
    /// The one that the new sections lock, if there are any and they are not atomic.
    pub mutex: Option<String>,
    /// Whether it is proved that no repair costs less.
    pub is_cheapest: bool,
    /// Why the search of the result left out some runs, if it did.
    pub caveat: Option<String>,
}

pub(crate) fn repair(
    program: &Program,
    options: &RepairOptions,
    budget: &Budget,
    observer: &dyn Observer,
) -> Result<Repair, Diagnostic> {
    let subject = &Subject::read(program, &options.semantics)?;
    let on_progress = &|states| observer.searching(states);
    let searcher = Searcher::new(subject, budget, on_progress);
    let model = searcher.model(&Arrangement::new(), Assertions::Checked)?;
    let blocks = &Blocks::of(subject, &model);
    let mut repairer =
        Repairer { subject, options, blocks, observer, searcher, baseline: None, guesses: 0, best: None };
    let outcome = match (repairer.run(), repairer.best.take()) {
        (Ok(outcome), _) => outcome,
        // Only the proof that nothing is cheaper was cut short.
        (Err(Halt::Stopped(..)), Some(fix)) => Outcome::Repaired(fix),
        (Err(halt), _) => Outcome::Undecided(halt.undecided()?),
    };
    Ok(Repair { outcome, is_dialect: true, states: repairer.searcher.states })
}

struct Repairer<'r> {
    subject: &'r Subject<'r>,
    options: &'r RepairOptions,
    blocks: &'r Blocks,
    observer: &'r dyn Observer,
    searcher: Searcher<'r>,
    baseline: Option<Baseline>,
    /// How many lessons so far are not sound.
    guesses: usize,
    best: Option<Fix>,
}

/// How the pursuit of a goal ends.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Pursuit {
    /// No arrangement that the goal allows is cheaper than the best repair, if there is one.
    Settled,
    Abandoned,
}

impl Repairer<'_> {
    fn run(&mut self) -> Result<Outcome, Halt> {
        let original = &Arrangement::new();
        let ruling = judge(&mut self.searcher, original, Assertions::Checked, &mut self.baseline, None)?;
        let lesson = self.conclude_round(original, &ruling);
        let model = match &ruling {
            Ruling::Passes => return Ok(Outcome::Correct),
            Ruling::Incomplete(gap) => {
                return Ok(Outcome::Undecided(Undecided::Incomplete(self.searcher.explain(*gap))));
            }
            Ruling::Flawed(model, _) | Ruling::Suspect(model, _) => model,
        };
        let mut reliances = passing::Reliances::default();
        if self.options.mode != Mode::BadOnly {
            reliances = passing::learn(&self.subject.unit, self.blocks, model, self.searcher.budget)?;
            let orders: Vec<Order> =
                reliances.orders.iter().filter_map(|&order| self.describer().order(order)).collect();
            self.observer.learnt(passing::RUNS as usize, &orders);
        }
        if self.options.mode == Mode::Semaphore {
            return self.place_semaphores(model, &reliances.unenforced);
        }
        let orders: Vec<Fact> = reliances.orders.into_iter().collect();
        let pursuit = self.search(lesson, &orders)?;
        Ok(self.outcome(self.guesses == 0 && pursuit == Pursuit::Settled))
    }

    fn search(&mut self, lesson: Option<Lesson>, orders: &[Fact]) -> Result<Pursuit, Halt> {
        let proposer = &mut Proposer::new(self.blocks, orders);
        lesson.iter().for_each(|lesson| proposer.add(lesson));
        let is_eager = self.options.eager_sections;
        if !orders.is_empty() {
            self.pursue(proposer, Goal::new(if is_eager { EAGER_PREFERENCE } else { PREFERENCE }, true), PATIENCE)?;
        }
        if is_eager && self.best.is_none() {
            self.pursue(proposer, Goal::new(EAGER_PREFERENCE, false), usize::MAX)?;
        }
        let mut pursuit = self.pursue(proposer, Goal::new(PREFERENCE, false), if is_eager { 0 } else { PATIENCE })?;
        if pursuit == Pursuit::Abandoned && self.best.is_none() {
            self.pursue(proposer, Goal::new(EAGER_PREFERENCE, false), usize::MAX)?;
            pursuit = self.pursue(proposer, Goal::new(PREFERENCE, false), 0)?;
        }
        Ok(pursuit)
    }

    fn outcome(&mut self, is_proved: bool) -> Outcome {
        match self.best.take() {
            Some(fix) => {
                let was_counted = fix.cost.size.max(fix.cost.moves) <= MOST_COUNTED;
                let is_cheapest = is_proved && was_counted && fix.caveat.is_none();
                Outcome::Repaired(Fix { is_cheapest, ..fix })
            }
            None if is_proved => Outcome::Unrepairable,
            None => Outcome::Undecided(Undecided::Incomplete(
                "no repair was found, but some candidates were ruled out by a guess".to_owned(),
            )),
        }
    }

    fn pursue(&mut self, proposer: &mut Proposer<'_>, mut goal: Goal, patience: usize) -> Result<Pursuit, Halt> {
        let states_before = self.searcher.states;
        let mut rounds = 0;
        while let Some(candidate) = proposer.cheapest(&mut goal, self.searcher.budget)? {
            let cost = describe::cost(self.blocks, &candidate);
            if self.best.as_ref().is_some_and(|best| best.cost <= cost) {
                break;
            }
            if self.searcher.states - states_before + rounds * STATES_PER_ROUND >= patience
                || self.guesses > MOST_GUESSES
            {
                return Ok(Pursuit::Abandoned);
            }
            rounds += 1;
            let ruling = judge(&mut self.searcher, &candidate, Assertions::Checked, &mut self.baseline, None)?;
            if let Some(lesson) = self.conclude_round(&candidate, &ruling) {
                proposer.add(&lesson);
                continue;
            }
            let source = rewrite::rewrite(self.subject, &candidate);
            let caveat = match (self.judge_text(&source, Assertions::Checked)?.0, ruling) {
                (Ruling::Passes, _) => None,
                (Ruling::Incomplete(_), Ruling::Incomplete(gap)) => Some(self.searcher.explain(gap)),
                _ => return Err(Halt::Unconfirmed),
            };
            let changes = self.describer().changes(&candidate);
            self.best = Some(Fix { source, changes, cost, mutex: None, is_cheapest: false, caveat });
            break;
        }
        Ok(Pursuit::Settled)
    }

    /// Reads and judges a changed text from scratch.
    fn judge_text(&mut self, source: &str, assertions: Assertions) -> Result<(Ruling, Verdict), Halt> {
        let program = self.subject.program.with_text(source);
        let subject = Subject::read(&program, &self.options.semantics).map_err(|_| Halt::Unconfirmed)?;
        let before = self.searcher.states;
        let on_progress = |states| self.observer.searching(before + states);
        let mut searcher = Searcher::new(&subject, self.searcher.budget, &on_progress);
        let ruling =
            judge(&mut searcher, &Arrangement::new(), assertions, &mut self.baseline, Some(&mut self.searcher));
        self.searcher.states += searcher.states;
        let ruling = ruling?;
        let verdict = ruling.verdict(&searcher);
        Ok((ruling, verdict))
    }

    fn describer(&self) -> Describer<'_> {
        Describer { subject: self.subject, blocks: self.blocks }
    }

    /// There is none if the candidate is to be taken.
    fn lesson(&mut self, candidate: &Arrangement, ruling: &Ruling) -> Option<Lesson> {
        let lesson = match ruling {
            // A new section that cannot be searched to its end is no use, but any other gap was there before.
            Ruling::Incomplete(Gap::LongStep(_)) if !candidate.is_empty() => Some(Lesson::undo_something(candidate)),
            Ruling::Passes | Ruling::Incomplete(_) => None,
            Ruling::Flawed(model, trace) => Some(self.learn(candidate, model, trace, true)),
            Ruling::Suspect(model, trace) => Some(self.learn(candidate, model, trace, false)),
        };
        self.guesses += usize::from(lesson.as_ref().is_some_and(|lesson| !lesson.is_sound));
        lesson
    }

    /// Reports the round, and returns its lesson.
    fn conclude_round(&mut self, candidate: &Arrangement, ruling: &Ruling) -> Option<Lesson> {
        let lesson = self.lesson(candidate, ruling);
        let verdict = ruling.verdict(&self.searcher);
        let escapes = lesson.as_ref().map(|lesson| self.describer().escapes(lesson)).unwrap_or_default();
        self.observer.round(Round {
            changes: self.describer().changes(candidate),
            verdict,
            properties: Properties { races: false, ..Properties::ALL },
            escapes,
            states: self.searcher.states,
        });
        lesson
    }

    fn learn(&self, candidate: &Arrangement, model: &Model, trace: &Trace, is_proof: bool) -> Lesson {
        let mut lesson = Lesson::from_trace(&self.subject.unit, self.blocks, candidate, model, trace);
        lesson.is_sound &= is_proof;
        debug_assert!(!lesson.is_escaped_by(candidate), "a lesson rules out the candidate that it came from");
        // A guess that would rule out the given program's own order blames it for what the candidate did.
        let blames_original = !lesson.is_sound && !candidate.is_empty() && !lesson.is_escaped_by(&Arrangement::new());
        if blames_original {
            lesson.escapes.append(&mut Lesson::undo_something(candidate).escapes);
        }
        if lesson.is_escaped_by(candidate) { Lesson::undo_something(candidate) } else { lesson }
    }
}

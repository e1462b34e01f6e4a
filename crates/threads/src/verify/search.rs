//! One question put to one arrangement of a program, asked again with more code or more bits until it fits.

use std::collections::BTreeMap;

use smallscope_core::{Budget, Diagnostic, Stop};
use smallscope_explore::{Exhaustive, Finding, Outcome, Reduction, replay, shortest, walk};

use super::trace::{Flaw, Trace, Turn};
use crate::Subject;
use crate::analyse::{Assertions, Model};
use crate::arrangement::Arrangement;
use crate::code::Bound;
use crate::lower::{Bounds, Reading, lower};
use crate::machine::{Ending, Gap, Machine, Rules, Signal, Widths};

pub(crate) const MOST_RECURSION: usize = 128;

/// The complete search pauses this often, to report and to let the other searches have a go.
const STATES_PER_PIECE: usize = 50_000;
const STEPS_PER_WALK: usize = 1000;
const WALKS_PER_PIECE: u64 = 8;
/// About what a trace takes while it is being tidied.
const BYTES_PER_TURN: usize = 480;

#[derive(Clone, Copy)]
pub(crate) struct Question<'q> {
    pub assertions: Assertions,
    /// The endings to stop at.
    pub rejects: &'q dyn Fn(Ending) -> bool,
    pub may_quit: bool,
    /// How many states to spend on finding a shorter schedule than the first.
    pub polish: usize,
}

pub(crate) struct Answer {
    pub model: Model,
    pub trace: Option<Trace>,
    /// Each ending, with where the threads are in one state of it. All of them if there is no trace and no gap.
    pub endings: BTreeMap<Ending, Vec<usize>>,
    pub gap: Option<Gap>,
}

/// Why there is no answer.
#[derive(Debug)]
pub(crate) enum Halt {
    Invalid(Diagnostic),
    /// With the name and value of a counter that has grown large, if there is one.
    Stopped(Stop, Option<(String, i64)>),
    /// The interpreter does not agree with the machine.
    Unconfirmed,
}

impl From<Diagnostic> for Halt {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(diagnostic)
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop, None)
    }
}

/// Searches the arrangements of one program.
pub(crate) struct Searcher<'s> {
    pub subject: &'s Subject<'s>,
    pub budget: &'s Budget,
    pub reading: Reading,
    /// Stored by all searches so far.
    pub states: usize,
    /// Told now and then what `states` has come to.
    on_progress: &'s dyn Fn(usize),
    bounds: Bounds,
    /// Those that cannot grow any further.
    final_bounds: Vec<Bound>,
}

impl<'s> Searcher<'s> {
    pub fn new(subject: &'s Subject<'s>, budget: &'s Budget, on_progress: &'s dyn Fn(usize)) -> Self {
        let reading = Reading { is_fine: subject.is_fine, ..Reading::default() };
        Self { subject, budget, reading, states: 0, on_progress, bounds: Bounds::default(), final_bounds: Vec::new() }
    }

    pub fn model(&self, arrangement: &Arrangement, assertions: Assertions) -> Result<Model, Diagnostic> {
        let code = lower(&self.subject.unit, arrangement, &self.bounds, &self.reading)?;
        Ok(Model::new(code, assertions))
    }

    pub fn ask(&mut self, arrangement: &Arrangement, question: Question<'_>) -> Result<Answer, Halt> {
        let assertions = question.assertions;
        let mut model = self.model(arrangement, assertions)?;
        let mut widths = Widths::default();
        loop {
            let final_bounds = &self.final_bounds.clone();
            let rules =
                Rules { assertions, signals_ending: question.rejects, may_quit: question.may_quit, final_bounds };
            let mut machine = Machine::new(&model, &widths, rules);
            let finding = self.search(&mut machine, &model)?;
            let trace = match finding.as_ref().map(|finding| finding.fault) {
                Some(Signal::Overflow(slot, value)) => {
                    widths.widen(model.code[slot].object, value);
                    continue;
                }
                Some(Signal::Outgrown(bound)) => {
                    self.grow(bound, arrangement);
                    model = self.model(arrangement, assertions)?;
                    widths = Widths::default();
                    continue;
                }
                // Quitting is no step of the program, so there is nothing to replay.
                _ if question.may_quit => None,
                _ => finding
                    .map(|finding| self.best_trace(&mut machine, &model, &finding, question.polish))
                    .transpose()?,
            };
            let Machine { endings, gap, .. } = machine;
            return Ok(Answer { model, trace, endings, gap });
        }
    }

    fn grow(&mut self, bound: Bound, arrangement: &Arrangement) {
        let mut bounds = self.bounds.clone();
        match bound {
            Bound::Recursion => bounds.recursion += bounds.recursion.div_ceil(2),
            Bound::Starts(statement) => *bounds.starts.entry(statement).or_insert(1) += 1,
        }
        bounds.recursion = bounds.recursion.min(MOST_RECURSION);
        let has_grown = bound != Bound::Recursion || bounds.recursion > self.bounds.recursion;
        if has_grown && lower(&self.subject.unit, arrangement, &bounds, &self.reading).is_ok() {
            self.bounds = bounds;
        } else {
            self.final_bounds.push(bound);
        }
    }

    /// How deep calls of one function are followed.
    pub fn recursion(&self) -> usize {
        self.bounds.recursion
    }

    /// Depth-first search can lose itself in one corner of a large space, so others look for shallow faults beside it.
    fn search(&mut self, machine: &mut Machine<'_>, model: &Model) -> Result<Option<Finding<Signal>>, Halt> {
        let budget = self.budget;
        let reduction = self.subject.reduction;
        let before = self.states;
        let mut exhaustive = Exhaustive::new(machine, reduction);
        let look = |piece: usize| -> Result<Outcome<Signal>, Stop> {
            let outcome = exhaustive.run(machine, piece * STATES_PER_PIECE, budget);
            self.states = before + exhaustive.states();
            if outcome != Ok(Outcome::Unfinished) {
                return outcome;
            }
            (self.on_progress)(self.states);
            for seed in (0..WALKS_PER_PIECE).map(|count| piece as u64 * WALKS_PER_PIECE + count) {
                if let Some(finding) = walk(machine, seed, STEPS_PER_WALK, budget)? {
                    return Ok(Outcome::Found(finding));
                }
            }
            let is_breadth_due = piece >= 4 && piece.is_power_of_two() && piece.ilog2().is_multiple_of(2);
            let breadth = if is_breadth_due { piece * STATES_PER_PIECE / 16 } else { 0 };
            if let found @ Outcome::Found(_) = shortest(machine, reduction, breadth, budget)? {
                return Ok(found);
            }
            Ok(Outcome::Unfinished)
        };
        match (1..).map(look).find(|outcome| *outcome != Ok(Outcome::Unfinished)) {
            Some(Ok(Outcome::Found(finding))) => Ok(Some(finding)),
            Some(Err(stop)) => {
                let greatest =
                    machine.greatest_value(exhaustive.latest()).filter(|(_, value)| value.unsigned_abs() > 1000);
                Err(Halt::Stopped(stop, greatest.map(|(slot, value)| (model.code[slot].name.clone(), value))))
            }
            _ => Ok(None),
        }
    }

    fn best_trace(
        &self,
        machine: &mut Machine<'_>,
        model: &Model,
        first: &Finding<Signal>,
        polish: usize,
    ) -> Result<Trace, Halt> {
        let mut nearest = None;
        for reduction in [Reduction::None, Reduction::Stubborn] {
            // A limit that strikes now takes nothing away from the trace in hand.
            let Ok(Outcome::Found(finding)) = shortest(machine, reduction, polish, self.budget) else { continue };
            if std::mem::discriminant(&finding.fault) == std::mem::discriminant(&first.fault) {
                nearest = Some(finding);
                break;
            }
        }
        // Tidying can make the first the shorter of the two, unless it is far longer.
        let is_near = |finding: &&Finding<Signal>| {
            nearest.as_ref().is_none_or(|nearest| finding.moves.len() <= 10 * nearest.moves.len())
        };
        let traces = Some(first).filter(is_near).into_iter().chain(&nearest).map(|finding| {
            self.budget.hold(finding.moves.len().saturating_mul(BYTES_PER_TURN))?;
            confirm(machine, model, finding)
        });
        let traces = traces.collect::<Result<Vec<Trace>, Halt>>()?;
        traces.into_iter().min_by_key(|trace| (trace.turns(), trace.switches())).ok_or(Halt::Unconfirmed)
    }
}

fn confirm(machine: &mut Machine<'_>, model: &Model, finding: &Finding<Signal>) -> Result<Trace, Halt> {
    let flaw = match finding.fault {
        Signal::Failed(fault) => Flaw::Fails(fault),
        Signal::Reached(ending) => Flaw::Stuck(ending),
        Signal::Overflow(..) | Signal::Outgrown(_) => return Err(Halt::Unconfirmed),
    };
    let mut turns = Vec::new();
    machine.picks_made = Some(Vec::new());
    replay(machine, &finding.moves, |machine, _, taken| {
        let mut made = machine.picks_made.replace(Vec::new()).unwrap_or_default();
        turns.push(Turn { thread: taken.thread as usize, picks: made.swap_remove(taken.choice as usize) });
    });
    machine.picks_made = None;
    Trace::confirm(model, &turns, flaw).ok_or(Halt::Unconfirmed)
}

//! One worker's search through the cases of a property.

use std::ops::AddAssign;
use std::sync::atomic::{AtomicU64, Ordering};

use smallscope_core::{Budget, Diagnostic};

use super::Bindings;
use super::plan::Plan;
use super::trial::Trial;
use super::witness::{Replay, Witness};
use crate::machine::{Event, Machine, Mark, NO_FORK, Position, Purpose, Root, Seals, Signal, Specimen, Watch};
use crate::value::Value;

/// A subtree goes to one worker once the first hypothesis has used this much of its spare fuel.
const FORK_DEPTH: i32 = 5;
const CASES_PER_REPORT: u64 = 256;

/// What became of the cases of one search.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tally {
    /// Answers to the hypotheses that have an instance within the bound.
    pub cases: u64,
    /// Instances in which the conclusion holds. One with open variables stands for all their values.
    pub proved: u64,
    /// Instances that were neither proved nor refuted, for want of clauses or because of `fault`.
    pub undecided: u64,
    /// The first of them, and the part of the search in which it lies.
    pub first_undecided: Option<(u64, Bindings)>,
    /// Answers to the complement that the interpreter found to be no counterexamples.
    pub rejected: u64,
    /// Other candidates that the interpreter did not confirm.
    pub unconfirmed: u64,
    /// Whether integers or characters were tried, and so only some of them.
    pub is_sampled: bool,
    /// A goal that could not be run in some instance: the first in the text, if there are several.
    pub fault: Option<Diagnostic>,
}

impl Tally {
    /// Whether nothing that the search met was left open.
    pub fn is_settled(&self) -> bool {
        self.undecided == 0 && self.unconfirmed == 0 && self.fault.is_none()
    }

    pub(super) fn note(&mut self, fault: Diagnostic) {
        let place = |fault: &Diagnostic| (fault.span.file, fault.span.start);
        let faults = self.fault.take().into_iter().chain([fault]);
        self.fault = faults.min_by(|this, that| (place(this), &this.message).cmp(&(place(that), &that.message)));
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.cases += other.cases;
        self.proved += other.proved;
        self.undecided += other.undecided;
        self.first_undecided = self.first_undecided.take().into_iter().chain(other.first_undecided).min();
        self.rejected += other.rejected;
        self.unconfirmed += other.unconfirmed;
        self.is_sampled |= other.is_sampled;
        other.fault.into_iter().for_each(|fault| self.note(fault));
    }
}

/// Hands out the parts of a search by number. Every worker meets the same parts in the same order.
pub(super) struct Tickets {
    next: AtomicU64,
    /// No later part matters: the result is decided by this one or before.
    last: AtomicU64,
}

impl Tickets {
    pub fn up_to(last: u64) -> Self {
        Self { next: AtomicU64::new(0), last: AtomicU64::new(last) }
    }

    pub fn take(&self) -> Option<u64> {
        Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&ticket| self.matters(ticket))
    }

    fn matters(&self, ticket: u64) -> bool {
        ticket <= self.last.load(Ordering::Relaxed)
    }

    pub fn end_at(&self, ticket: u64) {
        self.last.fetch_min(ticket, Ordering::Relaxed);
    }
}

/// What all workers on one search share.
#[derive(Clone, Copy)]
pub(super) struct SharedSearch<'a> {
    pub plan: &'a Plan<'a>,
    pub budget: &'a Budget,
    pub watch: Watch<'a>,
    /// All the cases so far, for progress reports.
    pub cases: &'a AtomicU64,
    /// Counterexamples that do not count again.
    pub known: &'a [Witness],
    pub wanted: usize,
}

pub(super) struct Searcher<'a> {
    pub shared: SharedSearch<'a>,
    tickets: &'a Tickets,
    pub machine: Machine<'a>,
    beginning: Mark,
    pub seals: Seals,
    /// How many variables of the current instance were given a name that was in play.
    pub chosen_names: u32,
    /// Whether a goal that runs out of clauses is given more.
    pub is_patient: bool,
    /// The work done in subtrees, which no other worker repeats.
    pub own_work: u64,
    pub ticket: u64,
    /// Only smaller counterexamples count.
    pub size_limit: u32,
    pub tally: Tally,
    pub found: Vec<(u64, Witness)>,
    /// The first candidate that rests on a name escaping from its clause.
    pub escaped: Option<(u64, Witness)>,
    /// During a random try, which takes the place of the tally and of `found`.
    pub trial: Option<Trial>,
}

impl<'a> Searcher<'a> {
    pub fn new(shared: SharedSearch<'a>, tickets: &'a Tickets) -> Self {
        let machine = Machine::new(&shared.plan.definitions, &shared.plan.compiled, shared.watch);
        Self {
            shared,
            tickets,
            beginning: machine.mark(),
            machine,
            seals: Seals::default(),
            chosen_names: 0,
            is_patient: false,
            own_work: 0,
            ticket: 0,
            size_limit: u32::MAX,
            tally: Tally::default(),
            found: Vec::new(),
            escaped: None,
            trial: None,
        }
    }

    pub fn is_done(&self) -> bool {
        self.found.len() >= self.shared.wanted || !self.tickets.matters(self.ticket)
    }

    pub fn hypotheses(&self) -> Position {
        self.machine.start(self.shared.plan.cases_start)
    }

    /// Runs from a position, or else from the latest choice above `height`, past any goal that cannot be run.
    fn advance(&mut self, mut from: Option<Position>, height: usize, notes_faults: bool) -> Result<Event, Signal> {
        loop {
            let outcome = match from.take() {
                Some(from) => self.machine.run(from, height),
                None => self.machine.retry(height),
            };
            match outcome {
                Err(Signal::Fault(fault)) if notes_faults => self.tally.note(fault),
                Err(Signal::Fault(_)) => {}
                outcome => return outcome,
            }
        }
    }

    pub fn next_case(&mut self, from: Option<Position>, height: usize) -> Result<Event, Signal> {
        // A relaxed hypothesis has lost its guards, such as that against a division by zero.
        self.advance(from, height, self.shared.plan.filter.is_none())
    }

    /// Walks the top of the search tree, and explores the subtrees for which it gets the tickets.
    pub fn share(&mut self, bound: u32) -> Result<(), Signal> {
        let fork_at = if self.shared.plan.forks_early { (bound as i32 - FORK_DEPTH).max(-1) } else { -1 };
        self.machine.bound = bound as i32;
        self.machine.fork_at = fork_at;
        let mut event = self.next_case(Some(self.hypotheses()), 0)?;
        let mut met = 0;
        while let Some(ticket) = self.tickets.take() {
            self.ticket = ticket;
            while met < ticket && matches!(event, Event::Forked(_)) {
                event = self.next_case(None, 0)?;
                met += 1;
            }
            let Event::Forked(subtree) = event else { break };
            self.machine.fork_at = NO_FORK;
            self.is_patient = true;
            let work = self.machine.work();
            self.explore(subtree)?;
            self.own_work += self.machine.work() - work;
            self.machine.fork_at = fork_at;
            if self.is_done() {
                break;
            }
        }
        Ok(())
    }

    /// Goes back to the beginning, to search for no longer than `work` allows.
    pub fn restart(&mut self, bound: u32, work: u64) {
        self.machine.rewind(self.beginning, 0);
        self.machine.bound = bound as i32;
        self.machine.purpose = Purpose::Answer;
        self.machine.allow(work);
    }

    /// Searches from the beginning, with one variable given a value.
    pub fn attempt(&mut self, bound: u32, work: u64, root: Root, value: &Value) -> Result<(), Signal> {
        self.restart(bound, work);
        let is_possible = self.machine.assign(root, value);
        self.explore_if(is_possible)
    }

    /// The same, with the values of a specimen.
    pub fn attempt_specimen(&mut self, bound: u32, work: u64, specimen: &Specimen) -> Result<(), Signal> {
        self.restart(bound, work);
        let is_possible = self.machine.plant(&self.shared.plan.variables, specimen);
        self.explore_if(Ok(is_possible))
    }

    fn explore_if(&mut self, is_possible: Result<bool, Signal>) -> Result<(), Signal> {
        match is_possible.and_then(|is_possible| if is_possible { self.explore(self.hypotheses()) } else { Ok(()) }) {
            Err(Signal::Spent) => Ok(()),
            outcome => outcome,
        }
    }

    fn explore(&mut self, from: Position) -> Result<(), Signal> {
        let height = self.machine.height();
        let mut event = self.next_case(Some(from), height)?;
        while let Event::Solved = event {
            if self.examine()? {
                self.machine.cover();
                self.tally.cases += 1;
                if self.tally.cases.is_multiple_of(CASES_PER_REPORT) {
                    self.shared.cases.fetch_add(CASES_PER_REPORT, Ordering::Relaxed);
                }
            }
            if self.is_done() {
                break;
            }
            event = self.next_case(None, height)?;
        }
        Ok(())
    }

    /// Looks for counterexamples in one answer to the hypotheses. Returns whether it counts as a case.
    fn examine(&mut self) -> Result<bool, Signal> {
        let plan = self.shared.plan;
        let undecided = self.tally.undecided;
        // Under elimination too: a complement can miss a failure, and cannot tell a proof from a loop.
        let is_case = self.refute()?;
        // Most answers to a complement would not pass the filter.
        if plan.complement.is_some() && (plan.filter.is_none() || self.tally.undecided > undecided) {
            self.solve_complement()?;
            return Ok(true);
        }
        Ok(is_case)
    }

    fn solve_complement(&mut self) -> Result<(), Signal> {
        let before = self.machine.mark();
        let height = self.machine.height();
        let mut from = Some(self.machine.start(self.shared.plan.complement_start));
        self.machine.purpose = Purpose::Prove;
        while !self.is_done()
            && let Event::Solved = self.advance(from.take(), height, false)?
        {
            self.consider(None)?;
        }
        self.machine.purpose = Purpose::Answer;
        self.machine.rewind(before, height);
        Ok(())
    }

    /// Takes the smallest instance of the current bindings as a counterexample, if it is new and replays.
    /// `fuel` is the number of clauses within which the conclusion was seen to fail, if it was.
    pub fn consider(&mut self, fuel: Option<u32>) -> Result<(), Signal> {
        let SharedSearch { plan, budget, known, .. } = self.shared;
        let before = self.machine.mark();
        let witness = Witness::take(plan, &mut self.machine, fuel.unwrap_or(0))?;
        self.machine.undo(before);
        let Some(mut witness) = witness.filter(|witness| witness.size < self.size_limit) else { return Ok(()) };
        if known.iter().chain(self.found.iter().map(|(_, found)| found)).any(|other| other.bindings == witness.bindings)
        {
            return Ok(());
        }
        let mut replay = witness.replay(plan, budget).map_err(Signal::Stopped)?;
        if let Replay::Escaped = replay {
            // Where the name was put in by choice, no derivation let it escape: the instance just fails a hypothesis.
            if self.chosen_names > 0 || self.escaped.is_some() || !known.is_empty() {
                return Ok(());
            }
            witness.escapes = true;
            replay = witness.replay(plan, budget).map_err(Signal::Stopped)?;
        }
        match replay {
            Replay::Confirmed if witness.escapes => self.escaped = Some((self.ticket, witness)),
            Replay::Confirmed => self.found.push((self.ticket, witness)),
            Replay::Rejected if fuel.is_none() => self.tally.rejected += 1,
            Replay::Rejected | Replay::Escaped | Replay::Undecided => self.tally.unconfirmed += 1,
        }
        if self.found.len() >= self.shared.wanted {
            self.tickets.end_at(self.ticket);
        }
        Ok(())
    }
}

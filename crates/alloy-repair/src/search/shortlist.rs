//! The closest repairs of one mark. Edits, hole filling and rewriting take turns, each with more work than the last
//! time. Work is counted in gates and solver calls, not in time, so the answer is the same on every machine.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;
use smallscope_alloy::{Halt, Model};

use crate::edits::{Operator, Walk};
use crate::oracle::Focus;
use crate::pool::LANES;
use crate::synthesis::{Sketch, Synthesis};
use crate::terms::{Digest, Term};
use crate::{LargerScope, Progress, Strategy, review};

/// The work of each way of searching in the first round: some milliseconds. It doubles in each round.
const FIRST_ALLOWANCE: u64 = 3_000_000;
const ROUND_OF_EDIT_AND_HOLE: u32 = 5;
const STALE_AFTER: usize = 32;
const SEEDS_FOR_ONE_EDIT: usize = 32;
/// Edits that leave the variables as they are, after which a hole may be filled.
const STRUCTURAL: [Operator; 8] = [
    Operator::AddTemporal,
    Operator::ReplaceTemporal,
    Operator::DeleteTemporal,
    Operator::ReplaceQuantifier,
    Operator::ReplaceConnective,
    Operator::SwapQuantifiers,
    Operator::SplitQuantifier,
    Operator::DeleteMember,
];

pub(super) struct Entry {
    /// The model with the repair installed.
    pub model: Model,
    pub operators: Vec<Operator>,
    pub larger_scope: LargerScope,
    /// The distance, and then whether a part was replaced, which disturbs the text more than adding one.
    cost: (u32, bool),
}

impl Entry {
    fn rank(&self) -> (bool, (u32, bool)) {
        (matches!(self.larger_scope, LargerScope::Fails(_)), self.cost)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub rounds: u32,
    pub entries: usize,
    /// No mark is unknown, so a candidate that passes is a repair.
    pub is_last: bool,
}

pub(super) struct Shortlist {
    effort: Effort,
    /// The best first.
    pub entries: Vec<Entry>,
    is_enlarged: bool,
    met: FxHashSet<Digest>,
    /// More rounds could find more.
    pub is_open: bool,
}

impl Shortlist {
    pub fn of(focus: &mut Focus<'_>, effort: Effort) -> Result<Self, Halt> {
        let mut shortlist =
            Self { effort, entries: Vec::new(), met: FxHashSet::default(), is_open: true, is_enlarged: false };
        shortlist.search(focus)?;
        Ok(shortlist)
    }

    fn submit(&mut self, focus: &mut Focus<'_>, candidate: Term, operators: &[Operator]) -> Result<(), Halt> {
        focus.charge(3000);
        let problem = focus.problem;
        let distance = focus.terms.distance(focus.original, candidate);
        let cost = (distance, matches!(operators.last(), Some(Operator::FillHole | Operator::Rewrite)));
        let is_outranked = self.entries.get(self.effort.entries - 1).is_some_and(|last| last.rank() <= (false, cost));
        if is_outranked
            || !self.met.insert(focus.terms[candidate].digest)
            || focus.refutes(candidate)
            || !focus.accepts(candidate, operators)?
        {
            return Ok(());
        }
        let mut larger_scope = LargerScope::Unknown;
        if self.effort.is_last {
            focus.charge(1_000_000);
            if review::vacuity(problem, &focus.terms.model)?.is_some() {
                return Ok(());
            }
            larger_scope = review::larger_scope(
                problem,
                &focus.terms.model,
                &problem.commands_reaching(focus.mark).collect::<Vec<_>>(),
            )?;
        }
        let entry = Entry { model: focus.terms.model.clone(), operators: operators.to_vec(), larger_scope, cost };
        self.entries.insert(self.entries.partition_point(|known| known.rank() <= entry.rank()), entry);
        self.entries.truncate(self.effort.entries);
        Ok(())
    }

    /// Whether the best so far is close enough to stop after this many rounds, the first repair having come in `since`.
    fn is_settled(&self, rounds: u32, since: Option<u32>) -> bool {
        let (Some(best), Some(since)) = (self.entries.first(), since) else { return false };
        match best.rank() {
            (false, (..=2, _)) => true,
            (false, (..=6, _)) => rounds >= 1,
            (false, _) => rounds >= 2,
            (true, _) => rounds >= since + 6,
        }
    }

    fn search(&mut self, focus: &mut Focus<'_>) -> Result<(), Halt> {
        let mut edits =
            Edits { walk: Walk::new(focus, Strategy::Best, focus.problem.options.pruning)?, level: 1, branch: 0 };
        edits.walk.begin_pass();
        focus.seed(SEEDS_FOR_ONE_EDIT)?;
        edits.advance(focus, self, 1, u64::MAX)?;
        let mut since = self.entries.first().map(|_| 0);
        if self.is_settled(0, since) {
            return Ok(());
        }
        // Of two ways to the same candidate the first counts, and mending keeps more of the text.
        let mut sketches = vec![Sketch::mending(focus, &[]), Sketch::rewriting(focus)];
        let structural = edits.walk.first.iter().filter(|mutant| STRUCTURAL.contains(&mutant.0));
        let structural: Vec<(Operator, Term)> = structural.copied().collect();
        let mut syntheses = Vec::new();
        let mut start = focus.terms.checkpoint();
        let mut known = None;
        for round in 0..self.effort.rounds {
            let is_widened = round == ROUND_OF_EDIT_AND_HOLE;
            self.enlarge(focus)?;
            focus.seed(LANES)?;
            let added = focus.judges.first().map_or(0, |judge| judge.pool.instances_added());
            // A snapshot that lacks many counterexamples takes different expressions for the same.
            let is_stale = |(judges, then)| judges != focus.judges.len() || (round > 2 && added >= then + STALE_AFTER);
            if is_widened || known.is_none_or(is_stale) {
                focus.terms.rollback(start);
                if is_widened {
                    sketches[0] = Sketch::mending(focus, &structural);
                }
                start = focus.terms.checkpoint();
                known = Some((focus.judges.len(), added));
                syntheses = sketches.iter().filter_map(|_| Synthesis::new(focus)).collect();
            }
            let allowance = FIRST_ALLOWANCE << round;
            // Past two edits, synthesis finds more for the work.
            let share = if edits.level > 2 { allowance / 4 } else { allowance / 2 };
            let can_edit = edits.advance(focus, self, focus.problem.options.depth, share)?;
            for (synthesis, sketch) in syntheses.iter_mut().zip(&sketches) {
                synthesis.advance(focus, sketch, allowance, &mut |focus, term, operators| {
                    self.submit(focus, term, operators)
                })?;
            }
            since = since.or(self.entries.first().map(|_| round));
            self.is_open = can_edit || round < ROUND_OF_EDIT_AND_HOLE || syntheses.iter().any(|each| !each.is_spent());
            if !self.is_open || self.is_settled(round + 1, since) {
                break;
            }
        }
        Ok(())
    }

    /// Once the only repairs fail in a larger scope, that scope is the one to search in.
    fn enlarge(&mut self, focus: &mut Focus<'_>) -> Result<(), Halt> {
        match self.entries.first().map(|best| best.larger_scope) {
            Some(LargerScope::Fails(command)) if !std::mem::replace(&mut self.is_enlarged, true) => {
                focus.judge_first_in(command, review::enlarged(focus.problem.given, command))
            }
            _ => Ok(()),
        }
    }
}

/// The walk through the edits, and how far it has come.
struct Edits {
    walk: Walk,
    level: u32,
    branch: usize,
}

impl Edits {
    /// Goes on to the end of the branch in which the allowance runs out. Returns whether any are left.
    fn advance(
        &mut self,
        focus: &mut Focus<'_>,
        shortlist: &mut Shortlist,
        depth: u32,
        allowance: u64,
    ) -> Result<bool, Halt> {
        let problem = focus.problem;
        let end = focus.work().saturating_add(allowance);
        while self.level <= depth.min(problem.options.depth) {
            let branches = self.walk.branch_count(self.level);
            if self.branch == branches {
                self.level += 1;
                self.branch = 0;
                continue;
            }
            if focus.work() >= end {
                return Ok(true);
            }
            let fraction = self.branch as f64 / branches as f64;
            let flow = self.walk.branch(focus, self.level, self.branch, &mut |focus, candidate, operators| {
                if focus.count()? {
                    problem.show_progress(|candidates| Progress::of(focus, candidate, operators, fraction, candidates));
                    // With a repair in hand, it is no loss to leave a branch unfinished.
                    if focus.work() >= end && !shortlist.entries.is_empty() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                if !focus.refutes(candidate) {
                    shortlist.submit(focus, candidate, operators)?;
                }
                Ok(ControlFlow::Continue(()))
            })?;
            self.branch += usize::from(flow.is_continue());
        }
        Ok(false)
    }
}

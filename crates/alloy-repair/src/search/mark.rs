//! The search at one mark. Edits, hole filling and rewriting take turns at making candidates.

use std::ops::ControlFlow;

use smallscope_alloy::model::MarkId;
use smallscope_alloy::{Halt, Model};

use super::blame::culprits;
use super::candidates::Candidates;
use super::effort::{self, FIRST_SEEDS, MOST_BYTES, ROUND_OF_EDIT_AND_HOLE, STALE_AFTER};
use crate::cost::{Prices, UNPROMISING};
use crate::edits::{Operator, Positions, Slip, Walk, slips};
use crate::oracle::{Focus, Latitude};
use crate::pool::LANES;
use crate::problem::{Problem, shapes_instances};
use crate::synthesis::{Sketch, Synthesis};
use crate::terms::Checkpoint;
use crate::{Progress, Strategy, review};

/// Edits that leave the variables as they are, after which a hole may be filled.
const STRUCTURAL: [Operator; 9] = [
    Operator::AddFrame,
    Operator::AddTemporal,
    Operator::ReplaceTemporal,
    Operator::DeleteTemporal,
    Operator::ReplaceQuantifier,
    Operator::ReplaceConnective,
    Operator::SwapQuantifiers,
    Operator::SplitQuantifier,
    Operator::DeleteMember,
];

pub(crate) struct MarkSearch<'a> {
    pub focus: Focus<'a>,
    pub candidates: Candidates,
    /// More rounds could find more.
    pub is_open: bool,
    edits: Edits,
    syntheses: Option<Syntheses>,
    is_enlarged: bool,
}

struct Syntheses {
    /// Mending, then rewriting. Of two ways to the same candidate the first counts, and mending keeps more of the text.
    sketches: [Sketch; 2],
    searches: Vec<Synthesis>,
    /// Where the terms of the searches begin.
    start: Checkpoint,
    /// How many judges there were, and how many instances the first had been given, when the searches began.
    began: Option<(usize, usize)>,
}

impl<'a> MarkSearch<'a> {
    /// `None` if no change of this mark alone can pass.
    pub fn new(
        problem: &'a Problem<'a>,
        model: &Model,
        mark: MarkId,
        unknown: &[MarkId],
        failing: &[usize],
    ) -> Result<Option<Self>, Halt> {
        let mut focus = Focus::new(problem, model, mark, unknown)?;
        let positions = Positions::new(&mut focus.terms, focus.original, &focus.leaves.outer);
        focus.judge(focus.original)?;
        if focus.cannot_mend(&positions, 0) {
            return Ok(None);
        }
        focus.seed(FIRST_SEEDS)?;
        if focus.cannot_mend(&positions, 0) {
            return Ok(None);
        }
        let slips = likely_slips(&mut focus, &positions);
        let prices = Prices::new(&mut focus.terms, focus.original, &focus.leaves.outer, &slips);
        let culprits = culprits(&mut focus, &positions, failing)?;
        let mut candidates = Candidates::new(&focus, prices, culprits.clone().unwrap_or_default());
        if culprits.is_none() || review::is_conclusion(&focus, failing) {
            candidates.surcharge += UNPROMISING;
        }
        let mut walk = Walk::new(&mut focus, Strategy::Best, problem.options.pruning)?;
        walk.add_first(&focus, slips.iter().map(|slip| (slip.operator, slip.candidate)).collect());
        walk.begin_pass();
        let edits = Edits { walk, level: 1, branch: 0 };
        Ok(Some(Self { focus, candidates, is_open: true, edits, syntheses: None, is_enlarged: false }))
    }

    /// Makes the candidates of one round. `marks` is how many searches share the effort.
    pub fn generate(&mut self, round: u32, marks: usize) -> Result<(), Halt> {
        let Self { focus, candidates, edits, .. } = self;
        edits.advance(focus, candidates, 1, u64::MAX)?;
        if round == 0 {
            return Ok(());
        }
        focus.seed(LANES)?;
        let syntheses = self.syntheses.get_or_insert_with(|| Syntheses {
            sketches: [Sketch::mending(focus, &[]), Sketch::rewriting(focus)],
            searches: Vec::new(),
            start: focus.terms.checkpoint(),
            began: None,
        });
        syntheses.refresh(focus, &edits.walk, round, marks);
        let allowance = effort::allowance(round, marks);
        let share = effort::share_of_edits(allowance, edits.level);
        let can_edit = edits.advance(focus, candidates, focus.problem.options.depth, share)?;
        for (search, sketch) in syntheses.searches.iter_mut().zip(&syntheses.sketches) {
            search.advance(focus, sketch, allowance, &mut |focus, term, operators| {
                candidates.offer(focus, term, operators)
            })?;
        }
        let can_synthesise = syntheses.searches.iter().any(|search| !search.is_spent());
        self.is_open = can_edit || can_synthesise || round < ROUND_OF_EDIT_AND_HOLE;
        Ok(())
    }

    /// Once the only repairs fail a command in a larger scope, that scope is the one to search in.
    pub fn enlarge(&mut self, command: usize) -> Result<(), Halt> {
        let problem = self.focus.problem;
        if std::mem::replace(&mut self.is_enlarged, true)
            || !problem.obligations[command].marks.contains(&self.focus.mark)
        {
            return Ok(());
        }
        self.focus.judge_first_in(command, review::enlarged(problem.given, command))
    }
}

impl Syntheses {
    /// Begins the searches anew if they have more to go by.
    fn refresh(&mut self, focus: &mut Focus<'_>, walk: &Walk, round: u32, marks: usize) {
        let added = focus.judges.first().map_or(0, |judge| judge.pool.instances_added());
        let is_stale = |(judges, then)| judges != focus.judges.len() || (round > 3 && added >= then + STALE_AFTER);
        if round != ROUND_OF_EDIT_AND_HOLE && !self.began.is_none_or(is_stale) {
            return;
        }
        self.searches.clear();
        focus.terms.rollback(self.start);
        if round == ROUND_OF_EDIT_AND_HOLE {
            let structural = walk.first.iter().copied().filter(|mutant| STRUCTURAL.contains(&mutant.0));
            self.sketches[0] = Sketch::mending(focus, &structural.collect::<Vec<_>>());
        }
        self.start = focus.terms.checkpoint();
        self.began = Some((focus.judges.len(), added));
        let bytes = MOST_BYTES / (self.sketches.len() * marks);
        self.searches = self.sketches.iter().filter_map(|_| Synthesis::new(focus, bytes)).collect();
    }
}

/// Where the commands say what the mark must mean, synthesis finds any missing condition, at the price of its tokens.
pub(crate) fn likely_slips(focus: &mut Focus<'_>, positions: &Positions) -> Vec<Slip> {
    let mut slips = slips(&mut focus.terms, &focus.leaves, positions);
    let is_oversight = |slip: &Slip| {
        matches!(slip.operator, Operator::AddFrame | Operator::TogglePrime)
            || (slip.is_oversight() && focus.problem.options.oracle.is_empty())
    };
    // Checks that speak of an operation bound it on both sides, and still leave much open.
    let is_operation = focus.problem.options.oracle.is_empty() && shapes_instances(focus.problem.given, focus.mark);
    // A step that is refused is simply not taken. An operation that no fact calls is more often meant to work in any state.
    slips.iter_mut().for_each(|slip| slip.is_precondition &= is_operation);
    slips.retain(|slip| is_oversight(slip) || is_operation || focus.latitude() != Latitude::Specified);
    slips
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
        candidates: &mut Candidates,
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
                    // With a candidate in hand, it is no loss to leave a branch unfinished.
                    if focus.work() >= end && candidates.has_any() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                if !focus.refutes(candidate) {
                    candidates.offer(focus, candidate, operators);
                }
                Ok(ControlFlow::Continue(()))
            })?;
            self.branch += usize::from(flow.is_continue());
        }
        Ok(false)
    }
}

//! One search under one set of rules: passes over all schedules until one is not stale, with random runs and bounded
//! searches in between.

use smallscope_core::{Budget, Span, Stop};
use smallscope_explore::{Exhaustive, Finding, Outcome, Reduction, replay, shortest};

use super::bounded::cover;
use super::explorer::{Explorer, Waiting};
use super::hunt::Hunter;
use crate::code::Code;
use crate::explain::{Flaw, Witness};
use crate::machine::{Gap, Rules};

/// A round ends after so many states, or after this much work for each of them. Each is four times as long as the last.
const FIRST_ROUND: u64 = 2000;
const WORK_PER_STATE: u64 = 1000;
const STATES_PER_LOOK: usize = 250;
/// The work that a search gets once it cannot end in `safe` any more. A unit is about one op.
const EFFORT_AFTER_A_GAP: u64 = 60_000_000;
/// The work that random runs get after a gap, however soon the search ends.
const LEAST_HUNT: u64 = 1_000_000;
/// The states that a breadth-first search may spend on a shorter schedule, unless that has so few moves already.
const POLISH: usize = 1500;
const FEW_MOVES: usize = 10;
const MOST_WORK_BEFORE_POLISH: u64 = 2_000_000;
/// Interned parts are found by 31 bits.
const MOST_INTERNED_BYTES: usize = 1 << 31;

pub(super) enum Conclusion {
    Found(Box<Witness>),
    Clean {
        left_waiting: Vec<Vec<(Option<u32>, Span)>>,
        can_finish: bool,
    },
    Incomplete {
        gap: Gap,
        wants_samples: bool,
    },
    /// The effort is spent.
    Unfinished,
}

pub(super) struct Searcher<'s> {
    pub code: &'s Code,
    pub budget: &'s Budget,
    pub on_progress: &'s dyn Fn(usize),
    pub reduction: Reduction,
    /// Stored by all passes, and the number of random runs.
    pub states: usize,
    pub runs: u64,
    /// The most preemptions with which the latest search has tried every schedule.
    pub preemptions: Option<u32>,
}

impl Searcher<'_> {
    pub fn search(&mut self, rules: Rules, waiting: Waiting, effort: u64) -> Result<Conclusion, Stop> {
        let mut explorer = Explorer::new(self.code, rules, waiting);
        if self.reduction == Reduction::None {
            explorer.symmetry.switch_off();
        }
        self.preemptions = None;
        let seeks_deadlocks = waiting == Waiting::Sought;
        let mut hunter = Hunter { code: self.code, budget: self.budget, seeks_deadlocks, runs: 0, work: 0 };
        let conclusion = self.passes(&mut explorer, &mut hunter, effort);
        self.runs += hunter.runs;
        conclusion
    }

    fn passes(
        &mut self,
        explorer: &mut Explorer<'_>,
        hunter: &mut Hunter<'_>,
        mut effort: u64,
    ) -> Result<Conclusion, Stop> {
        let mut round = FIRST_ROUND;
        let mut search = Exhaustive::new(explorer, self.reduction);
        loop {
            let before = search.states();
            let outcome = search.run(explorer, before + STATES_PER_LOOK, self.budget);
            self.states += search.states() - before;
            (self.on_progress)(self.states);
            let is_complete = match outcome? {
                Outcome::Found(finding) => return Ok(Conclusion::Found(self.witness(explorer, finding).into())),
                outcome => outcome != Outcome::Unfinished,
            };
            if explorer.machine.bytes() >= MOST_INTERNED_BYTES {
                return Err(Stop::Memory);
            }
            let work = explorer.machine.work;
            let has_gap = explorer.machine.gap.is_some();
            if has_gap {
                effort = effort.min(work + EFFORT_AFTER_A_GAP);
            }
            let is_spent = work > effort;
            let is_final = is_spent || (is_complete && !explorer.is_stale());
            let ends_round = search.states() as u64 >= round || work / WORK_PER_STATE >= round || is_spent;
            if (ends_round && !is_complete) || (has_gap && is_final) {
                round = round.saturating_mul(4);
                let share = (if has_gap { work.max(LEAST_HUNT) } else { work / 4 }).saturating_sub(hunter.work);
                if let Some(witness) = hunter.hunt(explorer.latest_rules(), share)? {
                    return Ok(Conclusion::Found(witness.into()));
                }
                if !is_final && let Some(finding) = cover(explorer, work / 10, &mut self.preemptions, self.budget)? {
                    return Ok(Conclusion::Found(self.witness(explorer, finding).into()));
                }
            }
            if is_final {
                return Ok(match explorer.machine.gap.take() {
                    Some(gap) => Conclusion::Incomplete { gap, wants_samples: explorer.machine.wants_samples },
                    None if is_spent => Conclusion::Unfinished,
                    None => Conclusion::Clean {
                        left_waiting: std::mem::take(&mut explorer.left_waiting),
                        can_finish: explorer.can_finish,
                    },
                });
            }
            let could_shrink = ends_round && explorer.symmetry.could_grow(&explorer.machine.names);
            if ((is_complete || ends_round) && explorer.is_stale()) || could_shrink {
                explorer.begin_pass();
                search = Exhaustive::new(explorer, self.reduction);
            }
        }
    }

    fn witness(&self, explorer: &mut Explorer<'_>, mut finding: Finding<Flaw>) -> Witness {
        explorer.symmetry.switch_off();
        if finding.moves.len() > FEW_MOVES
            && explorer.machine.work < MOST_WORK_BEFORE_POLISH
            && let Ok(Outcome::Found(shorter)) = shortest(explorer, Reduction::None, POLISH, self.budget)
            && shorter.fault.is_like(&finding.fault)
        {
            finding = shorter;
        }
        let Finding { fault: flaw, mut moves } = finding;
        if !matches!(flaw, Flaw::Stuck(_)) {
            moves.pop();
        }
        let mut turns = Vec::new();
        replay(explorer, &moves, |explorer, _, taken| turns.push(explorer.turn_of(taken)));
        Witness { rules: explorer.machine.rules.clone(), names: explorer.machine.names.clone(), turns, flaw }
    }
}

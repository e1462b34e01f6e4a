//! How the effort of a search is shared, and when it is enough. Work is counted in gates and solver calls, not in time,
//! so the answer is the same on every machine.
//!
//! Round 0 has the single edits and the slips. Each later round gives deeper edits, hole filling and rewriting twice the
//! work of the one before.

use crate::cost::{Cost, TOKEN};

pub(super) const LAST_ROUND: u32 = 18;
/// From here on a hole may be filled in a term that has had one edit.
pub(super) const ROUND_OF_EDIT_AND_HOLE: u32 = 6;
/// From here on several marks are changed together, even while one alone might yet do.
pub(super) const ROUND_OF_PLANS: u32 = 3;
/// If all that has passed by now was rejected, the search says so and ends. So it does after this many rejections.
pub(super) const ROUND_OF_GIVING_UP: u32 = 7;
pub(super) const MOST_REJECTIONS: usize = 200;
/// How many rounds are spent on doing better than a repair that fails in a larger scope.
pub(super) const ROUNDS_IN_LARGER_SCOPE: u32 = 6;

pub(super) const ALTERNATIVES: usize = 3;
/// An alternative costs at most this much more than the best repair.
pub(super) const MARGIN: Cost = 25;
/// A candidate that costs up to this much too much is still tidied, as that may make it cheap enough.
pub(super) const TIDYING: Cost = 40;
pub(super) const MOST_WAITING: usize = 4000;

/// The instances that a pool has for round 0.
pub(super) const FIRST_SEEDS: usize = 32;
/// A snapshot of the pool that lacks this many counterexamples takes different expressions for the same.
pub(super) const STALE_AFTER: usize = 32;
/// For all banks of expressions together.
pub(super) const MOST_BYTES: usize = 200 << 20;

/// For finding that a `run` has an instance once a constraint is dropped: some tens of milliseconds.
pub(super) const POLLS_FOR_BLAME: u64 = 100;

/// The work of each way of searching at each of so many marks: some milliseconds at first.
pub(super) fn allowance(round: u32, marks: usize) -> u64 {
    (3_000_000 << round) / marks.max(2) as u64
}

/// Past two edits, synthesis finds more for the work.
pub(super) fn share_of_edits(allowance: u64, level: u32) -> u64 {
    if level > 2 { allowance / 4 } else { allowance / 2 }
}

/// How many candidates may go to the solver.
pub(super) fn examinations(round: u32) -> u64 {
    192 << round
}

/// To show that a `run` has no instance may take far longer than to find one. So a candidate gets some milliseconds for
/// each at first, and after others have had their turn, four times as much. The few that cost under a token start higher.
pub(super) fn polls_for_runs(cost: Cost, delays: u32) -> u64 {
    40u64.saturating_mul(4u64.saturating_pow(delays + if cost <= TOKEN / 2 { 2 } else { 0 }))
}

/// A candidate that has been put off no more often than this is tried again before a dearer repair is shown.
pub(super) const MOST_DELAYS_OWED: u32 = 2;

/// A dear candidate waits for a later round, which may bring a cheaper one.
pub(super) fn dearest_examined(round: u32) -> Cost {
    match round {
        0 => 5 * TOKEN,
        1 => 8 * TOKEN,
        _ => Cost::MAX,
    }
}

/// The dearer the best repair so far, the longer a cheaper one is looked for.
pub(super) fn is_cheap_enough(cost: Cost, round: u32) -> bool {
    [24, 32, 45, 70, 110, 170].get(round as usize).is_none_or(|&enough| cost <= enough)
}

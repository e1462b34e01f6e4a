//! Single schedules: a random one, or a given one.

use fastrand::Rng;
use smallscope_core::{Budget, Stop};

use crate::store::Pace;
use crate::{End, Finding, Move, Successors, System};

/// Follows a random schedule for up to `most_steps`. The seed also decides how long threads run without a switch.
/// Only the thread that moves is stepped, so a state may have very many.
pub fn walk<S: System>(
    system: &mut S,
    seed: u64,
    most_steps: usize,
    budget: &Budget,
) -> Result<Option<Finding<S::Fault>>, Stop> {
    let mut random = Rng::with_seed(seed);
    // Ranges of `u32`, since those of `usize` give other numbers on other word sizes.
    let steps_per_switch = 1 << random.u32(0..5);
    let mut state = system.initial();
    let mut successors = Successors::default();
    let mut pace = Pace::default();
    let mut moves: Vec<Move> = Vec::new();
    while moves.len() < most_steps {
        if pace.is_due(state.len(), system.expense()) {
            budget.poll()?;
        }
        let threads = system.enter(&state) as u32;
        let stays = moves.last().filter(|last| last.thread < threads && random.u32(0..steps_per_switch) != 0);
        let preferred = stays.map(|last| last.thread);
        let offset = random.u32(0..threads.max(1));
        successors.clear();
        let mover = preferred.into_iter().chain((offset..threads).chain(0..offset)).find(|&thread| {
            system.step(thread as usize, &mut successors);
            !successors.is_empty()
        });
        let Some(thread) = mover else {
            return Ok(system.judge_end(End::standstill(&state)).map(|fault| Finding { fault, moves }));
        };
        let choice = random.u32(0..successors.len() as u32);
        moves.push(Move { thread, choice });
        let Some(next) = successors.state(choice as usize) else {
            return Ok(successors.take_fault(choice as usize).map(|fault| Finding { fault, moves }));
        };
        state.clear();
        state.extend_from_slice(next);
    }
    Ok(None)
}

/// Where a schedule leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Replayed<W, F> {
    State(Vec<W>),
    /// Its last move fails.
    Fault(F),
    /// The move with this index cannot be made.
    Impossible(usize),
}

/// Follows `moves` from the initial state. `observe` gets each move, and the state before it, just after it was made.
pub fn replay<S: System>(
    system: &mut S,
    moves: &[Move],
    mut observe: impl FnMut(&mut S, &[S::Word], Move),
) -> Replayed<S::Word, S::Fault> {
    let mut state = system.initial();
    let mut successors = Successors::default();
    for (index, &taken) in moves.iter().enumerate() {
        successors.clear();
        if (taken.thread as usize) < system.enter(&state) {
            system.step(taken.thread as usize, &mut successors);
        }
        if let Some(next) = successors.state(taken.choice as usize) {
            observe(system, &state, taken);
            state.clear();
            state.extend_from_slice(next);
        } else if let Some(fault) = successors.take_fault(taken.choice as usize).filter(|_| index + 1 == moves.len()) {
            observe(system, &state, taken);
            return Replayed::Fault(fault);
        } else {
            return Replayed::Impossible(index);
        }
    }
    Replayed::State(state)
}

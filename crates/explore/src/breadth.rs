//! Breadth-first search. A reduced state must lead to one that is still to be expanded, or else it is expanded fully,
//! so that no thread is put off for ever (Bošnački and Holzmann, "Improving Spin's partial-order reduction for
//! breadth-first search", 2005).

use smallscope_core::{Budget, Stop};

use crate::expand::Expansion;
use crate::store::{Pace, Store};
use crate::{End, Finding, Move, Outcome, Race, Reduction, System};

/// Finds the nearest fault among the first `most_states` states. Without reduction no schedule is shorter.
/// Of the ends, it judges only those in which no thread moves, so [`Outcome::Complete`] says nothing of the others.
pub fn shortest<S: System>(
    system: &mut S,
    reduction: Reduction,
    most_states: usize,
    budget: &Budget,
) -> Result<Outcome<S::Fault>, Stop> {
    let judge = |system: &mut S, state: &[S::Word], expansion: &mut Expansion<S>| match expansion.take_fault() {
        Some((last, fault)) => Some((fault, Some(last))),
        None if expansion.moves.is_empty() => system.judge_end(End::standstill(state)).map(|fault| (fault, None)),
        None => None,
    };
    nearest(system, Expansion::new(), reduction, most_states, budget, judge)
}

/// Finds the nearest state with a race among the first `most_states`. A choice that fails counts as cut.
pub fn shortest_race<S: System>(
    system: &mut S,
    reduction: Reduction,
    most_states: usize,
    budget: &Budget,
) -> Result<Outcome<Race>, Stop> {
    let mut expansion = Expansion::new();
    expansion.watches_races = true;
    nearest(system, expansion, reduction, most_states, budget, |_, _, expansion| Some((expansion.race?, None)))
}

/// `judge` gives what is wrong with a state that has just been expanded, and the move that shows it, if it takes one.
fn nearest<S: System, F>(
    system: &mut S,
    mut expansion: Expansion<S>,
    reduction: Reduction,
    most_states: usize,
    budget: &Budget,
    judge: impl Fn(&mut S, &[S::Word], &mut Expansion<S>) -> Option<(F, Option<Move>)>,
) -> Result<Outcome<F>, Stop> {
    let mut store = Store::starting_at(&system.initial());
    let mut tree = Tree::new();
    let mut pace = Pace::default();
    let mut outcome = Outcome::Complete;
    let mut current = 0;
    while current < store.len() {
        if store.len() >= most_states {
            return Ok(Outcome::Unfinished);
        }
        if pace.is_due(store.get(current as u32).len() * expansion.successors.len(), system.expense()) {
            store.check(budget, size_of_val(&tree.arrivals[..]).saturating_add(system.expense().bytes))?;
        }
        for reduction in [reduction, Reduction::None] {
            expansion.expand(system, store.get(current as u32), reduction);
            tree.favour_last_thread(current, &mut expansion.moves);
            if let Some((fault, last)) = judge(system, store.get(current as u32), &mut expansion) {
                let moves = tree.moves_to(current).into_iter().chain(last).collect();
                return Ok(Outcome::Found(Finding { fault, moves }));
            }
            let mut advances = false;
            for &(taken, index) in &expansion.moves {
                let Some(next) = expansion.successors.state(index) else {
                    outcome = Outcome::Cut;
                    continue;
                };
                let (id, is_new) = store.add(next);
                if is_new {
                    tree.add(current, taken);
                }
                advances |= id as usize > current;
            }
            if advances || expansion.is_full {
                break;
            }
        }
        current += 1;
    }
    Ok(outcome)
}

/// How each state of a breadth-first search was first reached. States are numbered in that order, from the root's 0.
pub(crate) struct Tree {
    arrivals: Vec<(u32, Move)>,
}

impl Tree {
    pub fn new() -> Self {
        Self { arrivals: vec![(0, Move { thread: 0, choice: 0 })] }
    }

    pub fn add(&mut self, parent: usize, taken: Move) {
        self.arrivals.push((parent as u32, taken));
    }

    /// Puts first the thread that led to `state`: of equally short schedules, one with few switches then wins.
    pub fn favour_last_thread(&self, state: usize, moves: &mut [(Move, usize)]) {
        let thread = self.arrivals[state].1.thread;
        let first = moves.iter().position(|(taken, _)| taken.thread == thread);
        moves.rotate_left(first.unwrap_or(0));
    }

    pub fn moves_to(&self, mut state: usize) -> Vec<Move> {
        let mut moves = Vec::new();
        while state != 0 {
            let (parent, taken) = self.arrivals[state];
            moves.push(taken);
            state = parent as usize;
        }
        moves.reverse();
        moves
    }
}

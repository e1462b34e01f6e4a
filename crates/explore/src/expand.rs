//! The successors of one state, reduced to those of a stubborn set (Valmari, "Stubborn sets for reduced state space
//! generation", 1989): threads of which one can move, and with which no thread outside the set can interfere.
//!
//! Such sets keep every end, but may put off a thread for ever along a cycle. Each search guards against that itself.

use std::ops::Range;

use crate::race::Pending;
use crate::system::Choice;
use crate::{Move, Race, Reduction, Successors, System, Threads};

pub(crate) struct Expansion<S: System> {
    pub successors: Successors<S::Word, S::Fault>,
    /// The moves to follow, each with its index in `successors`.
    pub moves: Vec<(Move, usize)>,
    /// Whether no move was left out.
    pub is_full: bool,
    /// Whether to look for a `race` among the threads that are stepped.
    pub watches_races: bool,
    pub race: Option<Race>,
    pending: Pending,
    /// The successors of each thread that has been stepped so far.
    pub choices: Vec<Range<usize>>,
    /// For each thread that can be told apart in a [`Threads`], its interferers and itself.
    needs: Vec<u64>,
}

impl<S: System> Expansion<S> {
    pub fn new() -> Self {
        Self {
            successors: Successors::default(),
            moves: Vec::new(),
            is_full: true,
            watches_races: false,
            race: None,
            pending: Pending::default(),
            choices: Vec::new(),
            needs: Vec::new(),
        }
    }

    pub fn expand(&mut self, system: &mut S, state: &[S::Word], reduction: Reduction) {
        self.successors.clear();
        self.moves.clear();
        self.choices.clear();
        self.needs.clear();
        self.pending.clear();
        self.race = None;
        let threads = system.enter(state);
        let mut reduces = reduction == Reduction::Stubborn;
        if reduces && S::LISTS_INTERFERERS && threads > Threads::LAST + 1 {
            return self.expand_crowd(system, threads);
        }
        let mut movable = 0;
        let mut seeds = 0;
        for thread in 0..threads {
            let choices = self.step(system, thread);
            let offered = &self.successors.choices[choices.clone()];
            // A fault is never put off, and a cut must not hide what the other threads can do.
            reduces &= !offered.iter().any(|choice| matches!(choice, Choice::Fault(_)));
            let is_seed = !offered.is_empty() && offered.iter().all(|choice| matches!(choice, Choice::State { .. }));
            self.choices.push(choices.clone());
            if !reduces {
                continue;
            }
            let own = Threads::only(thread).0;
            let others = system.interferers(thread).0;
            movable |= if choices.is_empty() { 0 } else { own };
            if is_seed {
                if others == 0 || (others == own && thread < Threads::LAST) {
                    self.follow(thread);
                    self.is_full = threads == 1;
                    return;
                }
                seeds |= own;
            }
            match self.needs.get_mut(Threads::LAST) {
                Some(last) => *last |= others,
                None => self.needs.push(own | others),
            }
        }
        let chosen = if reduces { self.smallest_stubborn_set(movable, seeds) } else { u64::MAX };
        self.is_full = movable & !chosen == 0;
        for thread in (0..threads).filter(|&thread| Threads::only(thread).0 & chosen != 0) {
            self.follow(thread);
        }
    }

    /// Gives the indices of the thread's successors.
    #[inline]
    pub fn step(&mut self, system: &mut S, thread: usize) -> Range<usize> {
        let first = self.successors.len();
        system.step(thread, &mut self.successors);
        if self.watches_races && self.race.is_none() {
            self.race = self.pending.add(system, thread);
        }
        first..self.successors.len()
    }

    /// Removes the first fault among the moves.
    pub fn take_fault(&mut self) -> Option<(Move, S::Fault)> {
        self.moves.iter().find_map(|&(taken, index)| Some((taken, self.successors.take_fault(index)?)))
    }

    pub fn follow(&mut self, thread: usize) {
        let numbered = self.choices[thread].clone().zip(0..);
        self.moves.extend(numbered.map(|(index, choice)| (Move { thread: thread as u32, choice }, index)));
    }

    fn smallest_stubborn_set(&self, movable: u64, mut seeds: u64) -> u64 {
        let mut best = movable;
        let mut tried = 0;
        while seeds != 0 && best.count_ones() > 1 {
            let seed = seeds & seeds.wrapping_neg();
            let mut set = seed;
            let mut open = seed;
            // A set that takes in an earlier seed contains that seed's set, so it is no smaller.
            while open != 0 && set & tried == 0 {
                let needs = self.needs.get(open.trailing_zeros() as usize).copied().unwrap_or(0);
                open = (open & (open - 1)) | (needs & !set);
                set |= needs;
            }
            if set & tried == 0 && (set & movable).count_ones() < best.count_ones() {
                best = set & movable;
            }
            seeds ^= seed;
            tried |= seed;
        }
        best
    }
}

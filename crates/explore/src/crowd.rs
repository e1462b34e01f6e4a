//! Stubborn sets among more threads than a word has bits. Only small sets are looked for, and a thread is stepped only
//! when one takes it in.

use crate::System;
use crate::expand::Expansion;
use crate::system::Choice;

const LARGEST_SET: usize = 64;
/// How many sets are compared.
const MOST_SEEDS: usize = 8;

#[derive(Clone)]
enum Needs {
    Unstepped,
    These(Vec<usize>),
    All,
}

impl<S: System> Expansion<S> {
    pub(crate) fn expand_crowd(&mut self, system: &mut S, threads: usize) {
        self.choices.resize(threads, 0..0);
        let mut needs = vec![Needs::Unstepped; threads];
        let mut sets = Vec::new();
        for seed in 0..threads {
            self.step_once(system, seed, &mut needs);
            let offered = &self.successors.choices[self.choices[seed].clone()];
            // A cut must not hide what the other threads can do.
            if !offered.is_empty() && offered.iter().all(|choice| matches!(choice, Choice::State { .. })) {
                sets.extend(self.movers_with(system, seed, &mut needs));
            }
            if sets.len() == MOST_SEEDS || sets.last().is_some_and(|set| set.len() == 1) {
                break;
            }
        }
        // A fault is never put off.
        let has_fault = self.successors.choices.iter().any(|choice| matches!(choice, Choice::Fault(_)));
        let smallest = sets.into_iter().min_by_key(Vec::len).filter(|_| !has_fault);
        self.is_full = smallest.is_none();
        for thread in smallest.unwrap_or_else(|| (0..threads).collect()) {
            self.step_once(system, thread, &mut needs);
            self.follow(thread);
        }
    }

    fn step_once(&mut self, system: &mut S, thread: usize, needs: &mut [Needs]) {
        if let Needs::Unstepped = needs[thread] {
            self.choices[thread] = self.step(system, thread);
            needs[thread] = system.list_interferers(thread, LARGEST_SET).map_or(Needs::All, Needs::These);
        }
    }

    /// The threads that can move in the least stubborn set that has `seed`, unless that is large.
    fn movers_with(&mut self, system: &mut S, seed: usize, needs: &mut [Needs]) -> Option<Vec<usize>> {
        let mut set = vec![seed];
        let mut next = 0;
        while let Some(&thread) = set.get(next) {
            self.step_once(system, thread, needs);
            let Needs::These(others) = &needs[thread] else { return None };
            for other in others {
                set.extend((!set.contains(other)).then_some(*other));
            }
            if set.len() > LARGEST_SET {
                return None;
            }
            next += 1;
        }
        set.retain(|thread| !self.choices[*thread].is_empty());
        Some(set)
    }
}

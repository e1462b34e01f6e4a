//! A model as a [`System`] for `explore`.

mod ending;
mod packing;
mod program;
mod run;

pub(crate) use packing::Widths;
pub(crate) use run::MOST_ITERATIONS;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use smallscope_core::Span;
use smallscope_explore::{End, Successors, System, Threads};

use crate::analyse::{Assertions, Model, Role};
use crate::code::{Action, Bound, ENTRY, Fault, SlotId, UNBORN, UNSET};
use crate::syntax::ast::Type;
use packing::Packing;
use program::{Program, Stop};

/// Why a search of the machine ends early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signal {
    Failed(Fault),
    Reached(Ending),
    /// The slot needs more bits for this value.
    Overflow(SlotId, i64),
    Outgrown(Bound),
}

/// How threads are left where no schedule leads on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ending {
    /// The threads that will neither end nor begin another iteration of an endless loop.
    pub waiting: u64,
    /// Whether any of them does more than watch.
    pub is_stuck: bool,
    /// Whether any thread keeps moving.
    pub spins: bool,
}

/// Why a search did not cover every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    Sampled(Span),
    Outgrown(Bound, Span),
    LongStep(Span),
    /// What follows is not modelled, or not defined by C.
    Fault(Fault, Span),
}

#[derive(Clone, Copy)]
pub(crate) struct Rules<'r> {
    /// Unless they are checked, a run that fails is dropped.
    pub assertions: Assertions,
    pub signals_ending: &'r dyn Fn(Ending) -> bool,
    /// Whether a thread may end at the top of an endless loop.
    pub may_quit: bool,
    /// Runs that outgrow these are cut.
    pub final_bounds: &'r [Bound],
}

pub(crate) struct Machine<'m> {
    model: &'m Model,
    rules: Rules<'m>,
    packing: Packing,
    programs: Vec<Program<'m>>,
    /// Each ending seen, with where the threads are in one state of it.
    pub endings: BTreeMap<Ending, Vec<usize>>,
    pub gap: Option<Gap>,
    /// If present, it gets the values chosen on the way to each successor.
    pub picks_made: Option<Vec<Vec<i64>>>,
    /// The entered state, each thread's stop in it, and the threads that have not ended.
    state: Vec<u64>,
    stops: Vec<usize>,
    unfinished: u64,
    /// Of the threads stepped so far, those that wait at the very start of their step.
    held_up: u64,
    /// The rest is for the step being taken.
    words: Vec<u64>,
    picks: Vec<i64>,
    alternatives: Vec<run::Alternative>,
    saved_words: Vec<u64>,
    options: Vec<i64>,
    iterations: FxHashSet<(usize, Vec<u64>)>,
}

impl<'m> Machine<'m> {
    pub fn new(model: &'m Model, widths: &Widths, rules: Rules<'m>) -> Self {
        let packing = Packing::new(model, widths);
        let mut next_bit: u128 = 1;
        let bits = model.roles.iter().map(|role| {
            let counts = *role == Role::Contended;
            next_bit = next_bit.rotate_left(counts.into());
            if counts { next_bit } else { 0 }
        });
        let bits: Vec<u128> = bits.collect();
        let threads = model.code.threads.len();
        let mut programs: Vec<_> = (0..threads).map(|thread| Program::new(model, &packing, &bits, thread)).collect();
        Program::acquaint(&mut programs);
        Self {
            model,
            rules,
            programs,
            endings: BTreeMap::new(),
            gap: None,
            picks_made: None,
            state: vec![0; packing.state_words],
            stops: vec![0; threads],
            unfinished: 0,
            held_up: 0,
            words: vec![0; packing.all_words],
            picks: Vec::new(),
            alternatives: Vec::new(),
            saved_words: Vec::new(),
            options: Vec::new(),
            iterations: FxHashSet::default(),
            packing,
        }
    }

    /// The integer variable that is farthest from zero in a state, with its value.
    pub fn greatest_value(&mut self, state: &[u64]) -> Option<(SlotId, i64)> {
        let model = self.model;
        let threads = self.enter(state);
        let shared =
            (0..model.roles.len()).filter(|&slot| matches!(model.roles[slot], Role::Uncontended | Role::Contended));
        let own = (0..threads).filter_map(|thread| model.plans[thread].live.get(&self.at(thread))).flatten().copied();
        let is_counter =
            |&slot: &SlotId| matches!(model.code[slot].ty, Type::Int(_)) && !model.code[slot].name.is_empty();
        let counters = shared.map(SlotId::from_index).chain(own).filter(is_counter);
        counters
            .map(|slot| (slot, self.packing.slots[slot.index()].get(state)))
            .filter(|&(_, value)| value != UNSET)
            .max_by_key(|(_, value)| value.unsigned_abs())
    }

    /// The operation that a thread is at in the entered state.
    fn at(&self, thread: usize) -> usize {
        self.stop(thread).at
    }

    fn stop(&self, thread: usize) -> &Stop {
        &self.programs[thread].stops[self.stops[thread]]
    }

    fn action(&self, thread: usize) -> &'m Action {
        &self.model.code.threads[thread].ops[self.at(thread)].action
    }
}

/// Most states are one word, for which calling `memcpy` costs more than copying.
#[inline]
fn copy(state: &[u64], target: &mut [u64]) {
    match state {
        [word] => target[0] = *word,
        _ => target[..state.len()].copy_from_slice(state),
    }
}

impl System for Machine<'_> {
    type Word = u64;
    type Fault = Signal;

    fn initial(&mut self) -> Vec<u64> {
        let mut words = vec![0; self.packing.all_words];
        let model = self.model;
        let fields = &self.packing.slots;
        let shared = (0..fields.len()).filter(|&slot| !matches!(model.roles[slot], Role::Own(_)));
        let own = model.plans.iter().filter_map(|plan| plan.live.get(&ENTRY)).flatten().map(|slot| slot.index());
        for slot in shared.chain(own) {
            fields[slot].set(&mut words, model.code.slots[slot].initial);
        }
        self.packing.positions[0].set(&mut words, ENTRY as i64);
        words.truncate(self.packing.state_words);
        words
    }

    fn enter(&mut self, state: &[u64]) -> usize {
        copy(state, &mut self.state);
        self.unfinished = 0;
        self.held_up = 0;
        for (thread, (position, stop)) in self.packing.positions.iter().zip(&mut self.stops).enumerate() {
            *stop = position.get(state) as usize;
            self.unfinished |= u64::from(*stop + 1 != self.programs[thread].stops.len()) << thread;
        }
        self.programs.len()
    }

    fn step(&mut self, thread: usize, successors: &mut Successors<u64, Signal>) {
        if self.stops[thread] == UNBORN || self.unfinished >> thread & 1 == 0 {
            return;
        }
        if !self.rules.may_quit && self.is_held_up(thread) {
            self.held_up |= 1 << thread;
        } else {
            self.take_step(thread, successors);
        }
    }

    fn interferers(&mut self, thread: usize) -> Threads {
        if self.stops[thread] == UNBORN {
            return Threads::only(0);
        }
        let stop = self.stop(thread);
        let exposure =
            stop.guard.as_ref().filter(|_| self.held_up >> thread & 1 == 1).map_or(&stop.step, |guard| &guard.1);
        let mut interferers = exposure.always & self.unfinished;
        let mut doubtful = exposure.sometimes & self.unfinished & !(1 << thread);
        while doubtful != 0 {
            let other = doubtful.trailing_zeros();
            interferers |= u64::from(exposure.footprint.clashes_with(self.stop(other as usize).future)) << other;
            doubtful &= doubtful - 1;
        }
        interferers.into()
    }

    fn judge_end(&mut self, end: End<'_, u64>) -> Option<Signal> {
        let ending = self.ending(&end);
        if !self.endings.contains_key(&ending) {
            self.endings.insert(ending, (0..self.programs.len()).map(|thread| self.at(thread)).collect());
        }
        (self.rules.signals_ending)(ending).then_some(Signal::Reached(ending))
    }
}

//! One step of one thread, along every way that its choices can go.

use smallscope_explore::Successors;

use super::packing::Field;
use super::program::{Instruction, NO_STOP, Test};
use super::{Gap, Machine, Signal, copy};
use crate::analyse::Assertions;
use crate::code::{Action, Code, ENTRY, Fault, Memory, SlotId};

/// Of loops inside one atomic step, along all its ways together.
pub(crate) const MOST_ITERATIONS: usize = 20_000;
/// Of the ways through one step.
const MOST_WAYS: usize = 1 << 20;

/// A value that a choice has still to try.
pub(super) struct Alternative {
    at: usize,
    value: i64,
    /// Where the words from before the choice are saved, and how many picks came before it.
    saved: usize,
    picks: usize,
}

/// How one way through a step ends.
enum Halt {
    Arrived(u32),
    /// It waits, goes round in a circle, or has split at a choice.
    Nowhere,
    /// At this operation.
    Failed(Fault, usize),
    Signal(Signal),
    Cut(Gap),
}

pub(super) struct Packed<'a> {
    code: &'a Code,
    fields: &'a [Field],
    words: &'a [u64],
}

impl Memory for Packed<'_> {
    #[inline]
    fn load(&mut self, slot: SlotId) -> i64 {
        self.fields[slot.index()].get(self.words)
    }

    fn code(&self) -> &Code {
        self.code
    }
}

impl Machine<'_> {
    pub(super) fn take_step(&mut self, thread: usize, successors: &mut Successors<u64, Signal>) {
        let start = self.at(thread);
        copy(&self.state, &mut self.words);
        self.picks.clear();
        if self.rules.may_quit && matches!(self.action(thread), Action::Iteration) {
            self.finish(thread, Halt::Arrived(self.programs[thread].stops.len() as u32 - 1), successors);
            copy(&self.state, &mut self.words);
        }
        let Err(halt) = self.run(thread, start);
        self.finish(thread, halt, successors);
        if !self.alternatives.is_empty() {
            self.take_alternatives(thread, successors);
        }
        if !self.iterations.is_empty() {
            self.iterations.clear();
        }
    }

    fn take_alternatives(&mut self, thread: usize, successors: &mut Successors<u64, Signal>) {
        let length = self.state.len();
        for _ in 0..MOST_WAYS {
            let Some(Alternative { at, value, saved, picks }) = self.alternatives.pop() else { break };
            self.saved_words.truncate(saved + length);
            self.words[..length].copy_from_slice(&self.saved_words[saved..]);
            self.picks.truncate(picks);
            self.picks.push(value);
            let Err(halt) = self.resume(thread, at, value);
            self.finish(thread, halt, successors);
        }
        if let Some(left) = self.alternatives.pop() {
            self.alternatives.clear();
            let span = self.model.code.threads[thread].ops[left.at].span;
            self.finish(thread, Halt::Cut(Gap::LongStep(span)), successors);
        }
        self.saved_words.clear();
    }

    /// Goes on from the choice at `at`.
    fn resume(&mut self, thread: usize, at: usize, value: i64) -> Result<Never, Halt> {
        if let Action::Choose(slot, _) = self.model.code.threads[thread].ops[at].action {
            self.store(slot, value)?;
        }
        let next = self.programs[thread].nodes[at].next as usize;
        match self.programs[thread].nodes[next].stop {
            NO_STOP => self.run(thread, next),
            stop => Err(Halt::Arrived(stop)),
        }
    }

    fn finish(&mut self, thread: usize, halt: Halt, successors: &mut Successors<u64, Signal>) {
        match halt {
            Halt::Nowhere => return,
            Halt::Arrived(stop) => {
                for &(word, keep, set) in &self.programs[thread].stops[stop as usize].arrival {
                    self.words[word] = self.words[word] & keep | set;
                }
                successors.push(&self.words[..self.state.len()]);
            }
            Halt::Failed(fault, at) => match self.rules.assertions {
                Assertions::Checked if !fault.is_unmodelled() => successors.fail(Signal::Failed(fault)),
                Assertions::Ignored if !fault.is_unmodelled() => successors.cut(),
                _ if fault.is_deliberate() => successors.cut(),
                _ => {
                    self.gap = Some(Gap::Fault(fault, self.model.code.threads[thread].ops[at].span));
                    successors.cut();
                }
            },
            Halt::Signal(signal) => successors.fail(signal),
            Halt::Cut(gap) => {
                self.gap = Some(gap);
                successors.cut();
            }
        }
        if let Some(made) = &mut self.picks_made {
            made.push(self.picks.clone());
        }
    }

    fn run(&mut self, thread: usize, mut at: usize) -> Result<Never, Halt> {
        loop {
            let node = &self.programs[thread].nodes[at];
            let mut next = node.next;
            let failed = move |fault| Halt::Failed(fault, at);
            match node.instruction {
                Instruction::Pass => {}
                Instruction::Store { word, keep, bits } => {
                    self.words[word as usize] = self.words[word as usize] & keep | bits;
                }
                Instruction::Unless(ref test, target) => {
                    next = if self.holds(test, &self.words).map_err(failed)? { next } else { target }
                }
                Instruction::Wait(ref test) => {
                    self.holds(test, &self.words).map_err(failed)?.then_some(()).ok_or(Halt::Nowhere)?
                }
                Instruction::Check(ref test, fault) => {
                    self.holds(test, &self.words).map_err(failed)?.then_some(()).ok_or(failed(fault))?
                }
                Instruction::Repeat => self.repeat(thread, at)?,
                Instruction::Other(action) => self.act(thread, at, action)?,
            }
            at = next as usize;
            let stop = self.programs[thread].nodes[at].stop;
            if stop != NO_STOP {
                return Err(Halt::Arrived(stop));
            }
        }
    }

    fn memory(&self) -> Packed<'_> {
        self.memory_of(&self.words)
    }

    pub(super) fn memory_of<'a>(&'a self, words: &'a [u64]) -> Packed<'a> {
        Packed { code: &self.model.code, fields: &self.packing.slots, words }
    }

    #[inline]
    fn holds(&self, test: &Test<'_>, words: &[u64]) -> Result<bool, Fault> {
        match *test {
            Test::Bits { word, mask, bits, equal } => Ok((words[word as usize] & mask == bits) == equal),
            Test::Other(condition) => Ok(condition.evaluate(&mut self.memory_of(words))? != 0),
        }
    }

    /// Whether the thread's step begins with a wait that is not over. Most steps that are tried end there.
    #[inline]
    pub(super) fn is_held_up(&self, thread: usize) -> bool {
        self.stop(thread).guard.as_ref().is_some_and(|&(node, _)| {
            matches!(&self.programs[thread].nodes[node].instruction, Instruction::Wait(test) if self.holds(test, &self.state) == Ok(false))
        })
    }

    fn store(&mut self, slot: SlotId, value: i64) -> Result<(), Halt> {
        let fits = self.packing.slots[slot.index()].set(&mut self.words, value);
        if fits { Ok(()) } else { Err(Halt::Signal(Signal::Overflow(slot, value))) }
    }

    fn repeat(&mut self, thread: usize, at: usize) -> Result<(), Halt> {
        if self.iterations.len() >= MOST_ITERATIONS {
            return Err(Halt::Cut(Gap::LongStep(self.model.code.threads[thread].ops[at].span)));
        }
        if self.iterations.insert((at, self.words[..self.state.len()].to_vec())) { Ok(()) } else { Err(Halt::Nowhere) }
    }

    fn act(&mut self, thread: usize, at: usize, action: &Action) -> Result<(), Halt> {
        let failed = |fault| Halt::Failed(fault, at);
        match action {
            Action::Set(place, value) => {
                let value = value.evaluate(&mut self.memory()).map_err(failed)?;
                let (slot, value) = place.target(value, &mut self.memory()).map_err(failed)?;
                self.store(slot, value)
            }
            Action::Choose(..) => self.split(thread, at),
            Action::Start(started) => {
                self.packing.positions[*started].set(&mut self.words, ENTRY as i64);
                Ok(())
            }
            Action::Outgrown(bound) if self.rules.final_bounds.contains(bound) => {
                Err(Halt::Cut(Gap::Outgrown(*bound, self.model.code.threads[thread].ops[at].span)))
            }
            Action::Outgrown(bound) => Err(Halt::Signal(Signal::Outgrown(*bound))),
            _ => Err(Halt::Nowhere),
        }
    }

    fn split(&mut self, thread: usize, at: usize) -> Result<(), Halt> {
        let mut options = std::mem::take(&mut self.options);
        options.clear();
        self.model.options(thread, at, &mut self.memory(), &mut options).map_err(|fault| Halt::Failed(fault, at))?;
        if self.gap.is_none() && self.model.plans[thread].samples.get(&at).is_some_and(|sample| !sample.is_exact) {
            self.gap = Some(Gap::Sampled(self.model.code.threads[thread].ops[at].span));
        }
        let saved = self.saved_words.len();
        let picks = self.picks.len();
        self.saved_words.extend_from_slice(&self.words[..self.state.len()]);
        self.alternatives.extend(options.iter().rev().map(|&value| Alternative { at, value, saved, picks }));
        self.options = options;
        Err(Halt::Nowhere)
    }
}

/// A way through a step ends only by halting.
type Never = std::convert::Infallible;

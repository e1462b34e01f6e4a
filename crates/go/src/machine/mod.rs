//! Runs a program one step at a time, in any schedule.
//!
//! A goroutine is parked just before something that other goroutines could tell apart: synchronisation on an object
//! that they reach, or an access to a shared word that some goroutine writes to. A step does that one thing and runs
//! on to the next. Which words are written to is learnt by running: see [`Writes`].

mod accesses;
mod builtins;
mod channels;
mod clock;
mod collections;
mod encoding;
mod execute;
mod format;
mod heap;
mod inputs;
mod moves;
mod reach;
mod reflect;
mod scalars;
mod state;
mod testing;
mod timers;
mod trace;
mod transaction;
mod writes;

use std::collections::VecDeque;

pub(crate) use accesses::{Misuse, object_of};
pub(crate) use clock::Timing;
pub(crate) use encoding::Encoder;
use heap::Word;
use inputs::Inputs;
pub(crate) use moves::Action;
pub(crate) use reach::{Holders, Reach};
use scalars::Strings;
use smallscope_core::Diagnostic;
pub(crate) use state::{Goroutine, Role, State};
pub(crate) use testing::Failures;
pub(crate) use trace::Trace;
pub(crate) use transaction::{Hold, Transaction};
use writes::Writes;

use crate::program::{Entry, Program, Site, Source};

/// How a run goes wrong at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// Nothing recovers from it.
    Panic,
    /// The runtime ends the program.
    Fatal,
    Test,
}

/// Why a step has no next state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// The program dies with this message.
    Crash(FailureKind, Option<Site>, String),
    /// It fails a test, which is [noted](Failures::Noted) and no more.
    Noted,
    Unsupported(Diagnostic),
    /// It passes a limit of the machine, which the text describes.
    Limit(Option<Site>, &'static str),
    /// It depends on an input that is not yet [needed](Inputs).
    Outdated,
}

/// Why an op did not complete.
enum Trap {
    /// It must wait for its turn.
    Park,
    RuntimeError(String),
    Panic([Word; 2]),
    Goexit,
    Fatal(String),
    Crash(Option<Site>, String),
    FailTest(String),
    Exit,
    /// The goroutine ends, and runs nothing that it has deferred.
    Vanish,
    Unsupported(Diagnostic),
    Limit(&'static str),
    /// It depends on the value of an input for which there is only a stand-in.
    Needs(Source),
}

type Executed<T = ()> = Result<T, Trap>;

fn runtime_error(message: &str) -> Trap {
    Trap::RuntimeError(format!("runtime error: {message}"))
}

/// A goroutine that starts when this many have started in one step waits for a step of its own.
const STARTS_PER_STEP: usize = 1 << 15;

/// What is run, and how.
#[derive(Clone)]
pub(crate) struct Setup {
    /// Indices into [`Program::entries`]: `main`, an example, or some tests.
    pub selection: Vec<usize>,
    pub timing: Timing,
    pub most_arguments: u32,
    pub seeks_races: bool,
    /// The functions whose goroutines may stay for ever.
    pub background: Vec<String>,
}

pub(crate) struct Machine<'p> {
    pub program: &'p Program,
    pub state: State,
    pub writes: Writes,
    pub inputs: Inputs,
    pub transaction: Transaction,
    /// Roughly, the ops executed so far: a clock that is the same everywhere.
    pub work: u64,
    pub trace: Option<Trace>,
    pub failures: Failures,
    pub has_noted_failure: bool,
    /// Whether a run has done anything that depends on how long goroutines are held up.
    pub has_met_time: bool,
    /// Set by a step that any other could tell from its own, such as one that moves the clock.
    pub is_step_global: bool,
    setup: Setup,
    strings: Strings,
    /// Goroutines that still have to run up to where they park, in this step.
    ready: VecDeque<Goroutine>,
    /// Ended ones, for their buffers.
    spare: Vec<Goroutine>,
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program, setup: Setup) -> Self {
        Self {
            program,
            state: State::initial(program, setup.timing),
            writes: Writes::default(),
            inputs: Inputs::default(),
            transaction: Transaction::default(),
            work: 0,
            trace: None,
            failures: Failures::Sought,
            has_noted_failure: false,
            has_met_time: false,
            is_step_global: false,
            setup,
            strings: Strings::new(&program.strings),
            ready: VecDeque::new(),
            spare: Vec::new(),
        }
    }

    /// One that takes the same steps, for as long as it [knows the same](Self::knows_the_same_as).
    pub fn copy(&self) -> Self {
        Self {
            writes: self.writes.clone(),
            inputs: self.inputs.clone(),
            strings: self.strings.clone(),
            failures: self.failures,
            has_noted_failure: self.has_noted_failure,
            has_met_time: self.has_met_time,
            ..Self::new(self.program, self.setup.clone())
        }
    }

    /// Of a copy and its original, at most one of which has run since they last knew the same.
    pub fn knows_the_same_as(&self, other: &Self) -> bool {
        let flags = |machine: &Self| (machine.has_noted_failure, machine.has_met_time, machine.string_count());
        flags(self) == flags(other) && self.writes == other.writes && self.inputs == other.inputs
    }

    pub fn string_count(&self) -> usize {
        self.strings.len()
    }

    pub fn timing(&self) -> Timing {
        self.setup.timing
    }

    /// The first of those that are run.
    pub fn entry(&self) -> &'p Entry {
        &self.program.entries[self.setup.selection[0]]
    }

    /// Whether a goroutine is in a function that is meant to stay, or in a literal of one.
    pub fn is_background(&self, goroutine: &Goroutine) -> bool {
        let functions = &self.program.functions;
        let running = goroutine.frames.iter().map(|frame| &functions[frame.function.index()]);
        let mut names = running.map(|function| &function.outermost.map_or(function, |id| &functions[id.index()]).name);
        let is_named = |name: &str, wanted: &str| {
            name.strip_suffix(wanted).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        goroutine.role != Role::Entry
            && names.any(|name| self.setup.background.iter().any(|wanted| is_named(name, wanted)))
    }

    pub fn return_to(&mut self, state: &State) {
        let lacking = state.groups.len().saturating_sub(self.state.groups.len());
        self.state.groups.extend(self.spare.drain(self.spare.len().saturating_sub(lacking)..));
        self.state.copy_from(state);
    }

    pub fn restart(&mut self) {
        self.state = State::initial(self.program, self.setup.timing);
        self.work += 50 + u64::from(self.program.global_words);
    }

    /// Lets a member of `group` do one of its [`State::actions`]. Gives the group that it is in afterwards.
    pub fn step(&mut self, group: usize, action: Action) -> Result<Option<usize>, Halt> {
        self.ready.clear();
        self.begin_transaction();
        let mut mover = self.begin(group, action)?;
        let mut is_granted = action == Action::Proceed;
        let mut position = None;
        let mut started = 0;
        loop {
            if started < STARTS_PER_STEP && !self.run(&mut mover, std::mem::take(&mut is_granted))? {
                self.state.groups.clear();
                return Ok(None);
            }
            self.transaction.is_open = false;
            self.work += (mover.stack.len() / 8 + mover.frames.len()) as u64;
            match self.state.park(self.program, mover, &mut self.spare) {
                Some((index, _)) if started == 0 => position = Some(index),
                Some((index, true)) => position = position.map(|mine| mine + usize::from(index <= mine)),
                _ => {}
            }
            let Some(next) = self.ready.pop_front() else { break };
            mover = next;
            started += 1;
        }
        if self.program.has_timers {
            position = self.state.drop_stopped_timers(self.program, position);
            self.state.set_tempo(self.program);
        }
        self.work += 8 + self.state.groups.len() as u64;
        Ok(position)
    }

    /// Whether every run so far wrote only the words, and depended only on the inputs, that were foreseen.
    pub fn ran_as_assumed(&self) -> bool {
        self.writes.were_as_assumed() && self.inputs.were_as_assumed()
    }

    fn is_alone(&self) -> bool {
        self.state.groups.is_empty() && self.ready.is_empty()
    }
}

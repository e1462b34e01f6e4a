//! Looks for a bug: breadth first for a moment, for the shortest schedule; then by turns in a complete search, which
//! alone can show that there is none, and along random schedules, which reach far into programs without end.
//!
//! A deadlock, a leak or a panic is reported in preference to a data race, so the search goes on after one, for a time.

mod race;
mod replay;
mod stuck;
mod system;
mod walk;

use race::FirstRace;
pub use race::{Racer, Subject};
pub use replay::{Bug, Step, Stuck};
use smallscope_core::{Budget, Span, Stop};
use smallscope_explore::{self as explore, Exhaustive, Move, Reduction};
use system::GoSystem;
use walk::Walker;

use crate::Properties;
use crate::machine::Machine;
use crate::program::Program;
use crate::verbs::{GoCheckOptions, MOST_ARGUMENTS};

/// In the machine's units of work: the breadth-first search, the first turn, and the longest.
const SHALLOW_WORK: u64 = 1 << 16;
const FIRST_TURN: u64 = 1 << 14;
const LONGEST_TURN: u64 = 1 << 23;
/// How much longer the search goes on once it has met a race.
const WORK_AFTER_RACE: u64 = 1 << 27;
/// What a state may cost on average before a search ends with fewer than it is allowed.
const WORK_PER_STATE: u64 = 1000;
const BYTES_PER_STATE: usize = 128;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    pub outcome: Outcome,
    /// How many the complete search stored.
    pub states: usize,
    /// Sentences that state the bounds within which every input was tried.
    pub assumptions: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// No schedule has a bug. `may_spin` if in one of them some goroutine can never finish.
    Safe {
        may_spin: bool,
    },
    Bug(Box<Bug>),
    /// No bug was found before the search reached [`GoCheckOptions::max_states`].
    TooLarge,
    /// No bug was found, but some run needed what the text describes, at this place.
    Beyond(&'static str, Option<Span>),
    /// No bug was found, but a run depends on this input, drawn at this place, and only some of its values were tried.
    Sampled(String, Option<Span>),
    /// A schedule did not replay, which is a defect of the checker.
    Unconfirmed,
    Stopped(Stop),
}

/// A way to a bug.
struct Path {
    moves: Vec<Move>,
    /// Whether goroutines are numbered as in encoded states, or as the machine leaves them.
    is_encoded: bool,
    ends_in_race: bool,
}

impl Path {
    fn to_race(moves: Vec<Move>, is_encoded: bool) -> Self {
        Self { moves, is_encoded, ends_in_race: true }
    }
}

enum Ending {
    Found(Path),
    Without(Outcome),
    /// A write, or a need for an input, was not foreseen, so the search must start again.
    Outdated,
}

struct Search<'a, 'p> {
    machine: Machine<'p>,
    options: &'a GoCheckOptions,
    properties: Properties,
    budget: &'a Budget,
    progress: &'a dyn Fn(usize),
    states: usize,
    races: FirstRace,
}

pub(crate) fn search(
    program: &Program,
    options: &GoCheckOptions,
    properties: Properties,
    budget: &Budget,
    progress: &dyn Fn(usize),
) -> Checked {
    let machine = Machine::new(program, options.max_args.clamp(1, MOST_ARGUMENTS));
    let mut search = Search { machine, options, properties, budget, progress, states: 0, races: FirstRace::default() };
    let outcome = match search.run().unwrap_or_else(Outcome::Stopped) {
        Outcome::Bug(bug) => Outcome::Bug(bug),
        other => search.races.into_outcome().unwrap_or(other),
    };
    Checked { outcome, states: search.states, assumptions: search.machine.inputs.bounds.into_iter().collect() }
}

impl Search<'_, '_> {
    fn run(&mut self) -> Result<Outcome, Stop> {
        loop {
            match self.attempt()? {
                Ending::Found(path) => {
                    return Ok(replay::explain(&mut self.machine, &path, self.budget)?
                        .map_or(Outcome::Unconfirmed, Outcome::Bug));
                }
                Ending::Without(outcome @ Outcome::Safe { .. }) => {
                    if self.races.is_met() || !self.machine.inputs.widen() {
                        return Ok(self.sampled().unwrap_or(outcome));
                    }
                }
                Ending::Without(outcome) => return Ok(outcome),
                Ending::Outdated => {
                    self.machine.writes.learn();
                    self.machine.inputs.learn();
                }
            }
        }
    }

    fn sampled(&mut self) -> Option<Outcome> {
        let (input, site) = self.machine.inputs.sampled.take()?;
        Some(Outcome::Sampled(input, site.map(|site| self.machine.program.sites[site.index()])))
    }

    fn attempt(&mut self) -> Result<Ending, Stop> {
        let found = |moves, is_encoded| Ending::Found(Path { moves, is_encoded, ends_in_race: false });
        let properties = Properties { races: self.properties.races && !self.races.is_met(), ..self.properties };
        self.machine.restart();
        let mut system = GoSystem::new(&mut self.machine, properties, self.budget);
        if let explore::Outcome::Found(finding) = system.shortest(SHALLOW_WORK)? {
            return Ok(found(finding.moves, true));
        }
        let mut exhaustive = Exhaustive::new(&mut system, Reduction::Stubborn);
        if properties.races {
            exhaustive = exhaustive.watching_races();
        }
        let mut walker = Walker::new(self.options.seed.into(), properties);
        let most_states = self.options.max_states as usize;
        let most_work = (most_states as u64).saturating_mul(WORK_PER_STATE).max(LONGEST_TURN);
        let work_after_race = if properties.panics || properties.stuck { WORK_AFTER_RACE } else { 0 };
        let mut turn = FIRST_TURN;
        loop {
            let end_of_turn = system.machine.work + turn;
            while system.machine.work < end_of_turn {
                let outcome = system.advance(&mut exhaustive)?;
                self.states = exhaustive.states();
                (self.progress)(self.states);
                if let Some(race) = exhaustive.take_race() {
                    self.races.note(&mut system, Some(Path::to_race(race.moves, true)), SHALLOW_WORK)?;
                }
                let ending = match outcome {
                    explore::Outcome::Found(finding) => return Ok(found(finding.moves, true)),
                    _ if self.races.work_since(system.machine) >= Some(work_after_race) => Outcome::TooLarge,
                    _ if !system.machine.ran_as_assumed() => return Ok(Ending::Outdated),
                    // Without a limit, a run was cut only at a panic that is not looked for.
                    explore::Outcome::Complete | explore::Outcome::Cut => {
                        system.first_limit().unwrap_or(Outcome::Safe { may_spin: system.may_spin })
                    }
                    _ if self.states >= most_states
                        || system.stored_bytes / BYTES_PER_STATE >= most_states.max(1 << 16)
                        || system.machine.work >= most_work =>
                    {
                        Outcome::TooLarge
                    }
                    _ => continue,
                };
                return Ok(Ending::Without(ending));
            }
            if let Some(moves) = walker.walk_for(system.machine, turn, self.budget)? {
                return Ok(found(moves, false));
            }
            // The complete search may be lost in one corner, far from a race that is near the start.
            if properties.races && (turn < LONGEST_TURN || walker.race.is_some()) {
                self.races.note(&mut system, walker.race.take().map(|moves| Path::to_race(moves, false)), turn / 8)?;
            }
            turn = LONGEST_TURN.min(2 * turn);
        }
    }
}

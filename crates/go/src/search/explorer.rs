//! Searches one test under one timing: breadth first for a moment, for the shortest schedule; then by turns in a
//! complete search, which alone can show that there is no bug, and along random schedules, which reach far into
//! programs without end.
//!
//! A deadlock, a leak or a panic is reported in preference to a data race, so the search goes on after one, for a time.

use smallscope_core::Stop;
use smallscope_explore::{self as explore, Exhaustive, Reduction};

use super::bounded::cover;
use super::race::FirstRace;
use super::scouts::Scouts;
use super::system::GoSystem;
use super::walk::{Walker, until_stuck};
use super::{Bug, Context, Outcome, Path, replay};
use crate::Properties;
use crate::machine::{Machine, Timing};
use crate::program::Source;
use crate::verbs::GoBugKind;

/// In the machine's units of work: the breadth-first search, the first turn, and the longest.
const SHALLOW_WORK: u64 = 1 << 16;
const FIRST_TURN: u64 = 1 << 14;
const LONGEST_TURN: u64 = 1 << 23;
/// For each of the longest turns, so many more are spent on all threads.
const TURNS_OF_SCOUTS: u64 = 12;
/// How much longer the search goes on once it has met a race.
const WORK_AFTER_RACE: u64 = 1 << 27;
/// How long a search goes on that can only find a bug, since it has met what is not modelled or cannot all be tried.
const WORK_WITHOUT_PROOF: u64 = 1 << 23;
/// A search that has done this part of the work that it may spends a quarter as much on schedules with few preemptions.
const PART_BEFORE_COVERING: u64 = 64;
/// What a state may cost on average before a search ends with fewer than it is allowed.
const WORK_PER_STATE: u64 = 1000;
const BYTES_PER_STATE: usize = 100;
/// A search keeps all values, so that its schedules show them, until it has a byte for so many states of its limit.
const STATES_PER_PLAIN_BYTE: usize = 32;
/// One large state is expected to be followed by so many.
const STATES_OF_A_SEARCH: usize = 16;

/// How long a search may take before it is given up, to start again in a later round.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub work: u64,
    /// Whether it may go on if there is no other timing to try.
    pub is_only_if_timed: bool,
}

impl Allowance {
    pub fn of(work: u64) -> Self {
        Self { work, is_only_if_timed: false }
    }
}

enum Ending {
    Found(Path),
    Without(Outcome),
    /// A write, or a need for an input, was not foreseen, so the search must start again.
    Outdated,
    Unfinished,
}

pub(super) struct Explorer<'a, 'p> {
    pub machine: Machine<'p>,
    context: Context<'a>,
    races: FirstRace,
    /// It goes on from round to round, unless what a step is changes.
    walker: Option<Walker>,
    pub states: usize,
    /// No schedule with at most so many preemptions has a bug.
    pub preemptions: Option<u8>,
    has_covered: bool,
    pub outcome: Option<Outcome>,
}

impl<'a, 'p> Explorer<'a, 'p> {
    pub fn new(machine: Machine<'p>, context: Context<'a>) -> Self {
        let races = FirstRace::default();
        Self { machine, context, races, walker: None, states: 0, preemptions: None, has_covered: false, outcome: None }
    }

    /// Does nothing once there is an outcome.
    pub fn explore(&mut self, allowance: Allowance) -> Result<(), Stop> {
        if self.outcome.is_none() {
            let outcome = self.run(allowance);
            let race = std::mem::take(&mut self.races).into_outcome();
            self.outcome = match (outcome, race) {
                (Ok(Some(Outcome::Bug(bug))), race) if race.is_none() || !self.is_flaky(&bug) => {
                    Some(Outcome::Bug(bug))
                }
                (_, Some(race)) => Some(race),
                (outcome, None) => outcome?,
            };
        }
        Ok(())
    }

    fn is_flaky(&self, bug: &Bug) -> bool {
        bug.kind == GoBugKind::Test && self.machine.timing() != Timing::Punctual
    }

    fn run(&mut self, allowance: Allowance) -> Result<Option<Outcome>, Stop> {
        let start = self.machine.work;
        loop {
            match self.attempt(allowance, start)? {
                Ending::Found(path) => return self.explain(path).map(Some),
                Ending::Without(outcome @ Outcome::Safe { .. }) => {
                    if self.races.is_met() || !self.machine.inputs.widen() {
                        return Ok(Some(self.sampled().unwrap_or(outcome)));
                    }
                }
                Ending::Without(outcome) => return Ok(Some(outcome)),
                Ending::Unfinished => return Ok(None),
                Ending::Outdated => {
                    self.machine.writes.learn();
                    self.machine.inputs.learn();
                    if self.machine.timing() == Timing::Loose && self.machine.inputs.is_needed(Source::CLOCK) {
                        return Ok(Some(Outcome::Beyond("a clock", None)));
                    }
                }
            }
        }
    }

    fn explain(&mut self, mut path: Path) -> Result<Outcome, Stop> {
        let budget = self.context.budget;
        // A goroutine that is lost before any timer matters is lost under every timing.
        if self.machine.timing() == Timing::Loose && self.machine.inputs.is_economical() && !path.ends_in_race {
            path.moves = until_stuck(&mut self.machine, path.moves, path.is_encoded, budget)?;
        }
        Ok(replay::explain(&mut self.machine, &path, budget)?.map_or(Outcome::Unconfirmed, Outcome::Bug))
    }

    fn sampled(&mut self) -> Option<Outcome> {
        let (input, site) = self.machine.inputs.sampled.take()?;
        Some(Outcome::Sampled(input, site.map(|site| self.machine.program.sites[site.index()])))
    }

    fn attempt(&mut self, allowance: Allowance, start: u64) -> Result<Ending, Stop> {
        let Context { options, properties, budget, workers, progress } = self.context;
        let properties = Properties { races: properties.races && !self.races.is_met(), ..properties };
        let timing = self.machine.timing();
        self.machine.transaction.is_suspended = false;
        self.machine.restart();
        let mut system = GoSystem::new(&mut self.machine, properties, budget);
        if let explore::Outcome::Found(finding) = system.shortest(SHALLOW_WORK)? {
            return Ok(Ending::Found(Path::to_fault(finding.moves, true)));
        }
        let mut exhaustive = Exhaustive::new(&mut system, Reduction::Stubborn);
        if properties.races {
            exhaustive = exhaustive.watching_races();
        }
        let mut walker = self.walker.take().unwrap_or_else(|| Walker::new(options.seed.into(), properties));
        let most_states = options.max_states as usize;
        let most_work = (most_states as u64).saturating_mul(WORK_PER_STATE).max(LONGEST_TURN);
        let work_before_covering = most_work / PART_BEFORE_COVERING;
        let seeks_worse = (properties.panics || properties.stuck) && timing != Timing::Loose;
        let work_after_race = if seeks_worse { WORK_AFTER_RACE } else { 0 };
        let mut turn = FIRST_TURN;
        let mut scouts = Scouts::default();
        loop {
            let end_of_turn = system.machine.work + turn;
            let mut end_of_scouting = end_of_turn + if turn == LONGEST_TURN { TURNS_OF_SCOUTS * turn } else { 0 };
            while system.machine.work < end_of_scouting {
                let outcome = if system.machine.work < end_of_turn {
                    system.advance(&mut exhaustive)?
                } else {
                    scouts.advance(&mut system, &mut exhaustive, workers)?.unwrap_or_else(|| {
                        end_of_scouting = 0;
                        explore::Outcome::Unfinished
                    })
                };
                let work = system.machine.work - start;
                self.states = exhaustive.states();
                progress(self.states);
                if let Some(race) = exhaustive.take_race() {
                    self.races.note(&mut system, Some(Path::to_race(race.moves, true)), SHALLOW_WORK)?;
                }
                let is_allowed = work < allowance.work
                    || allowance.is_only_if_timed && !system.machine.has_met_time
                    || self.races.is_met();
                let is_large = system.stored_bytes.max(STATES_OF_A_SEARCH * exhaustive.latest().len())
                    > most_states / STATES_PER_PLAIN_BYTE;
                let ending = match outcome {
                    explore::Outcome::Found(finding) => return Ok(Ending::Found(Path::to_fault(finding.moves, true))),
                    _ if self.races.work_since(system.machine) >= Some(work_after_race) => Outcome::TooLarge,
                    _ if !system.machine.ran_as_assumed() => return Ok(Ending::Outdated),
                    // Without a limit, a run was cut only at a failure that is not looked for.
                    explore::Outcome::Complete | explore::Outcome::Cut => {
                        system.limit.take().unwrap_or(Outcome::Safe { may_spin: system.may_spin })
                    }
                    _ if is_large && system.machine.inputs.begin_economising() => {
                        return Ok(Ending::Outdated);
                    }
                    _ if work >= WORK_WITHOUT_PROOF && matches!(system.limit, Some(Outcome::Unsupported(_))) => {
                        system.limit.take().unwrap_or(Outcome::TooLarge)
                    }
                    _ if work >= WORK_WITHOUT_PROOF && system.machine.inputs.has_sampled_all() => {
                        return Ok(Ending::Without(self.sampled().unwrap_or(Outcome::TooLarge)));
                    }
                    _ if self.states >= most_states
                        || system.stored_bytes / BYTES_PER_STATE >= most_states.max(1 << 16)
                        || work >= most_work =>
                    {
                        Outcome::TooLarge
                    }
                    _ if !is_allowed => {
                        self.walker = Some(walker);
                        return Ok(Ending::Unfinished);
                    }
                    _ => continue,
                };
                return Ok(Ending::Without(ending));
            }
            // The searches below would not see a race within a transaction. What they find is replayed without, too.
            system.machine.transaction.is_suspended = true;
            if let Some(moves) = walker.walk_for(system.machine, turn.min(LONGEST_TURN / 2), budget)? {
                return Ok(Ending::Found(Path::to_fault(moves, false)));
            }
            // The complete search may be lost in one corner, far from a race that is near the start.
            if properties.races && (turn < LONGEST_TURN || walker.race.is_some()) {
                self.races.note(&mut system, walker.race.take().map(|moves| Path::to_race(moves, false)), turn / 8)?;
            }
            let is_long = system.machine.work - start >= work_before_covering;
            if is_long && timing == Timing::Punctual && !self.has_covered && !self.races.is_met() {
                if let Some(path) =
                    cover(system.machine, self.context, work_before_covering / 4, &mut self.preemptions)?
                {
                    return Ok(Ending::Found(path));
                }
                self.has_covered = system.machine.ran_as_assumed();
            }
            system.machine.transaction.is_suspended = false;
            turn = LONGEST_TURN.min(2 * turn);
        }
    }
}

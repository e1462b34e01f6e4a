//! Data races: the first that a search meets, and its two accesses in the state that its schedule is replayed to.

use smallscope_core::{Span, Stop};
use smallscope_explore::{self as explore, Access, Race};

use super::replay::explain;
use super::system::GoSystem;
use super::{Outcome, Path};
use crate::machine::{Machine, Misuse, Trace};
use crate::program::{Builtin, Callee, Op};

/// One side of a race.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Racer {
    pub lane: usize,
    pub span: Span,
    /// The calls that led there, innermost first.
    pub callers: Vec<Span>,
    /// The library function that makes the access, if the user's code does not.
    pub call: Option<String>,
    pub subject: Subject,
    pub writes: bool,
    pub is_atomic: bool,
}

/// What is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// What this expression of the user's denotes.
    Expression(Span),
    Map,
    Elements,
    /// A WaitGroup at zero: `Wait` is the write, and `Add` the read.
    IdleWaitGroup,
    /// `close` is the write, and a send the read.
    ClosingChannel,
    /// The test's end is the write, and a use of its `T` the read.
    EndOfTest,
    Unnamed,
}

/// What came of replaying the first race, and the machine's work at that time.
#[derive(Default)]
pub(super) struct FirstRace(Option<(Outcome, u64)>);

impl FirstRace {
    pub fn is_met(&self) -> bool {
        self.0.is_some()
    }

    pub fn work_since(&self, machine: &Machine) -> Option<u64> {
        self.0.as_ref().map(|(_, work)| machine.work - work)
    }

    pub fn into_outcome(self) -> Option<Outcome> {
        self.0.map(|(outcome, _)| outcome)
    }

    /// Takes the nearest race that `work` finds, or else the `known` one. It is replayed at once, because what a step
    /// is may change later.
    pub fn note(&mut self, system: &mut GoSystem, known: Option<Path>, work: u64) -> Result<(), Stop> {
        if self.is_met() {
            return Ok(());
        }
        let path = match (system.shortest_race(work)?, known) {
            (explore::Outcome::Found(race), _) => Path::to_race(race.moves, true),
            (_, Some(path)) => path,
            (_, None) => return Ok(()),
        };
        let outcome = explain(system.machine, &path, system.budget)?.map_or(Outcome::Unconfirmed, Outcome::Bug);
        // The lanes of the replay must not pass into the states of the search.
        system.machine.restart();
        self.0 = Some((outcome, system.machine.work));
        Ok(())
    }
}

/// A race of `group` with any group, itself included.
pub(super) fn race_of(machine: &Machine, group: usize, buffer: &mut Vec<Access>) -> Option<Race> {
    buffer.clear();
    machine.pending_accesses(group, buffer);
    let own = buffer.len();
    let groups = if own == 0 { &[][..] } else { &machine.state.groups };
    (0..groups.len()).filter(|&other| other != group || groups[group].count > 1).find_map(|other| {
        buffer.truncate(own);
        machine.pending_accesses(other, buffer);
        let (mine, theirs) = buffer.split_at(own);
        mine.iter().find_map(|mine| {
            let theirs = theirs.iter().find(|theirs| theirs.conflicts_with(mine))?;
            Some(Race { threads: [group, other], accesses: [*mine, *theirs] })
        })
    })
}

/// A race in the machine's state, a write first.
pub(super) fn racers(machine: &Machine, trace: &Trace) -> Option<[Racer; 2]> {
    let program = machine.program;
    let race = (0..machine.state.groups.len()).find_map(|group| race_of(machine, group, &mut Vec::new()))?;
    let mut racers = [0, 1].map(|side| {
        let group = &machine.state.groups[race.threads[side]];
        let access = race.accesses[side];
        let is_twin = side == 1 && race.threads[0] == race.threads[1];
        let lane = group.lanes[usize::from(is_twin)] as usize;
        let place = group.site(program).or(trace.lanes[lane].origin);
        // A test that has returned is at no place, so its own stands in.
        let place = place.or_else(|| program.functions[trace.lanes[lane].function.index()].sites.last().copied()?);
        let call = group.library_call(program).map(str::to_owned);
        let is_of_test = program.functions[group.function().index()].name.starts_with("builtin.endFlag.");
        let subject = match *group.op(program) {
            _ if Misuse::of(&access) == Some(Misuse::IdleWaitGroup) => Subject::IdleWaitGroup,
            _ if Misuse::of(&access) == Some(Misuse::ClosingChannel) => Subject::ClosingChannel,
            _ if is_of_test => Subject::EndOfTest,
            _ if call.is_some() => Subject::Unnamed,
            Op::Call { callee: Callee::Builtin(Builtin::Append | Builtin::Copy | Builtin::FromBytes, _), .. } => {
                Subject::Elements
            }
            Op::Call { .. } => Subject::Map,
            _ => group.accessed_expression(program).map_or(Subject::Unnamed, Subject::Expression),
        };
        Racer {
            lane,
            span: place.map_or(machine.entry().span, |site| program.sites[site.index()]),
            callers: group.callers(program).map(|site| program.sites[site.index()]).collect(),
            call,
            subject,
            writes: access.writes,
            is_atomic: access.is_atomic,
        }
    });
    racers.sort_by_key(|racer| (!racer.writes, racer.lane));
    Some(racers)
}

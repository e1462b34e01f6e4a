//! Every schedule with few preemptions (Musuvathi and Qadeer, "Iterative context bounding for systematic testing of
//! multithreaded programs", 2007). Most bugs need few, and it is something definite to say of a search that cannot
//! finish.

use smallscope_core::Stop;
use smallscope_explore::{Access, End, Exhaustive, Outcome, Reduction, Successors, System};

use super::{Context, Path};
use crate::Properties;
use crate::machine::{Action, Encoder, Halt, Machine, State};

const STATES_PER_POLL: usize = 16;
/// A state ends with the group that moved last, in four bytes, and the preemptions that are left, in one.
const TRAILER: usize = 5;
const NOBODY: u32 = u32::MAX;

struct Bounded<'a, 'p> {
    machine: &'a mut Machine<'p>,
    properties: Properties,
    bound: u8,
    encoder: Encoder,
    entered: State,
    /// The group that moved last, if it can go on.
    running: Option<usize>,
    left: u8,
    /// Whether some run was cut short, or has no end to judge.
    is_partial: bool,
}

/// Raises `preemptions` for as long as `work` lasts, unless it finds a bug.
pub(super) fn cover(
    machine: &mut Machine,
    Context { properties, budget, .. }: Context<'_>,
    work: u64,
    preemptions: &mut Option<u8>,
) -> Result<Option<Path>, Stop> {
    let end = machine.work + work;
    for bound in 0..u8::MAX {
        let encoder = Encoder::default();
        let entered = State::default();
        let mut system =
            Bounded { machine, properties, bound, encoder, entered, running: None, left: 0, is_partial: false };
        let mut search = Exhaustive::new(&mut system, Reduction::None);
        if properties.races {
            search = search.watching_races();
        }
        loop {
            let outcome = search.run(&mut system, search.states() + STATES_PER_POLL, budget)?;
            if let Some(race) = search.take_race() {
                return Ok(Some(Path::to_race(race.moves, true)));
            }
            match outcome {
                Outcome::Found(finding) => return Ok(Some(Path::to_fault(finding.moves, true))),
                _ if system.is_partial || system.machine.work > end || !system.machine.ran_as_assumed() => {
                    return Ok(None);
                }
                Outcome::Unfinished => {}
                Outcome::Complete | Outcome::Cut => break,
            }
        }
        *preemptions = Some(bound).filter(|_| machine.inputs.has_tried_all());
    }
    Ok(None)
}

impl Bounded<'_, '_> {
    fn encode(&mut self, mover: Option<usize>, left: u8, bytes: &mut Vec<u8>) {
        let state = &mut self.machine.state;
        // Encoding may reorder the groups. A lane, which only a replay needs otherwise, goes along.
        mover.into_iter().for_each(|mover| state.groups[mover].lanes.push_back(0));
        let start = bytes.len();
        self.encoder.encode(self.machine.program, state, bytes);
        let mover = state.groups.iter_mut().position(|group| group.lanes.pop_back().is_some());
        bytes.extend(mover.map_or(NOBODY, |mover| mover as u32).to_le_bytes());
        bytes.push(left);
        self.machine.work += (bytes.len() - start) as u64;
    }

    fn actions(&self, group: usize) -> Vec<Action> {
        let mut actions = Vec::new();
        self.entered.actions(self.machine.program, group, &mut actions);
        actions
    }
}

impl System for Bounded<'_, '_> {
    type Word = u8;
    type Fault = ();

    fn initial(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.machine.restart();
        self.encode(None, self.bound, &mut bytes);
        bytes
    }

    fn enter(&mut self, state: &[u8]) -> usize {
        let (state, &[a, b, c, d, left]) = state.split_last_chunk::<TRAILER>().expect("`encode` has written it");
        self.entered.decode(self.machine.program, state);
        self.machine.work += state.len() as u64;
        let mover = Some(u32::from_le_bytes([a, b, c, d])).filter(|mover| *mover != NOBODY);
        self.running = mover.map(|mover| mover as usize).filter(|mover| !self.actions(*mover).is_empty());
        self.left = left;
        self.entered.groups.len()
    }

    fn step(&mut self, group: usize, successors: &mut Successors<u8, ()>) {
        let preempts = self.running.is_some_and(|running| running != group);
        let Some(left) = self.left.checked_sub(preempts.into()) else { return };
        for action in self.actions(group) {
            self.machine.return_to(&self.entered);
            match self.machine.step(group, action) {
                Ok(mover) => successors.push_with(|bytes| self.encode(mover, left, bytes)),
                Err(Halt::Crash(..)) if self.properties.panics => successors.fail(()),
                Err(halt) => {
                    self.is_partial |= !matches!(halt, Halt::Crash(..));
                    successors.cut();
                }
            }
        }
    }

    fn accesses(&mut self, group: usize, accesses: &mut Vec<Access>) {
        std::mem::swap(&mut self.machine.state, &mut self.entered);
        self.machine.pending_accesses(group, accesses);
        std::mem::swap(&mut self.machine.state, &mut self.entered);
    }

    fn has_twin(&self, group: usize) -> bool {
        self.entered.groups[group].count > 1
    }

    fn judge_end(&mut self, end: End<'_, u8>) -> Option<()> {
        self.enter(end.first());
        self.is_partial |= end.spins();
        let has_stuck = self.entered.groups.iter().any(|group| !self.machine.is_background(group));
        (self.properties.stuck && !end.spins() && has_stuck).then_some(())
    }
}

#[cfg(test)]
mod tests {
    use smallscope_core::{Budget, OneWorker};

    use super::*;
    use crate::machine::Timing;
    use crate::tests::{machine, program};
    use crate::verbs::GoCheckOptions;

    #[test]
    fn a_bug_is_found_at_the_number_of_preemptions_that_it_needs() {
        for (body, covered) in [
            ("go n.Store(1); n.Load(); if n.Load() == 1 { panic(0) }", Some(0)),
            ("go func() { n.Store(1); n.Store(2) }(); n.Load(); if n.Load() == 1 { panic(0) }", Some(1)),
            (
                "t := time.AfterFunc(time.Hour, func() {}); _, stop := context.WithTimeout(context.TODO(), time.Hour)
                go func() { t.Stop(); stop(); n.Store(1); t.Reset(time.Hour); t.Stop(); n.Store(2) }()
                n.Load(); if n.Load() == 1 { panic(0) }",
                Some(1),
            ),
            ("go n.Store(1); <-make(chan int)", None),
        ] {
            let options = &GoCheckOptions::default();
            let text = program(&format!("var n atomic.Int32; {body}"));
            let compiled = crate::compile_alone(&text, options).unwrap();
            let mut machine = machine(&compiled, Timing::Punctual);
            machine.writes.assume_all();
            let context = Context {
                options,
                properties: Properties::ALL,
                budget: &Budget::unlimited(),
                workers: &OneWorker,
                progress: &|_| {},
            };
            let mut preemptions = None;
            let found = cover(&mut machine, context, 1 << 20, &mut preemptions).unwrap();
            assert_eq!((found.is_some(), preemptions), (true, covered), "{body}");
        }
    }
}

//! Random schedules. They run on the machine's own state, with nothing encoded or stored, and they end by asking
//! whether a goroutine is stuck, since a program may never stand still.

use fastrand::Rng;
use smallscope_core::{Budget, Stop};
use smallscope_explore::{Access, Move};

use super::race::race_of;
use super::replay::{Pacer, follow};
use super::stuck::stuck_groups;
use crate::Properties;
use crate::machine::{Action, Halt, Machine, State};

/// For proving that goroutines are stuck at the end of a walk.
pub(super) const WORK_PER_PROOF: u64 = 1 << 17;
/// For finding a shorter walk once one has found a bug.
const WORK_TO_SHORTEN: u64 = 1 << 18;
const SHORTEST_WALK: usize = 1 << 6;
const LONGEST_WALK: usize = 1 << 21;

/// One schedule, which can be set aside and taken up again.
struct Walk {
    state: State,
    moves: Vec<Move>,
    most_steps: usize,
    /// How long a goroutine tends to keep running. Most bugs need few pre-emptions.
    steps_per_switch: u32,
    /// The group of the one that moved last.
    current: Option<usize>,
    pacer: Pacer,
}

enum Walked {
    ToBug(Vec<Move>),
    ToEnd,
    Partly(Walk),
}

/// Keeps two walks going: one of many that are mostly short, and one long one that never pre-empts.
pub(super) struct Walker {
    properties: Properties,
    /// The moves to the first race that a walk has passed. The walk goes on, as it may lead to worse.
    pub race: Option<Vec<Move>>,
    random: Rng,
    started: u32,
    varied: Option<Walk>,
    long: Option<Walk>,
    has_walked_far: bool,
    actions: Vec<Action>,
    accesses: Vec<Access>,
}

impl Walker {
    pub fn new(seed: u64, properties: Properties) -> Self {
        Self {
            properties,
            race: None,
            random: Rng::with_seed(seed),
            started: 0,
            varied: None,
            long: None,
            has_walked_far: false,
            actions: Vec::new(),
            accesses: Vec::new(),
        }
    }

    /// Walks until a bug shows, or some multiple of `work` has been done. The long walk gets most, while it lasts: it
    /// gets through a long loop far more cheaply than the complete search.
    pub fn walk_for(&mut self, machine: &mut Machine, work: u64, budget: &Budget) -> Result<Option<Vec<Move>>, Stop> {
        if !std::mem::replace(&mut self.has_walked_far, true) {
            self.long = Some(Walk { steps_per_switch: u32::MAX, ..self.start(machine, LONGEST_WALK) });
        }
        if let Some(walk) = self.long.take() {
            match self.resume(machine, walk, machine.work + 4 * work, budget)? {
                Walked::ToBug(moves) => return self.shorten(machine, moves, budget).map(Some),
                Walked::ToEnd => {}
                Walked::Partly(walk) => self.long = Some(walk),
            }
        }
        let end = machine.work + work / 2;
        while machine.work < end {
            let walk = self.varied.take().unwrap_or_else(|| {
                self.started += 1;
                // Half as many walks of each length as of the one before, which is half as long.
                self.start(machine, LONGEST_WALK.min(SHORTEST_WALK << self.started.trailing_zeros().min(20)))
            });
            match self.resume(machine, walk, end, budget)? {
                Walked::ToBug(moves) => return self.shorten(machine, moves, budget).map(Some),
                Walked::ToEnd => {}
                Walked::Partly(walk) => self.varied = Some(walk),
            }
        }
        Ok(None)
    }

    fn shorten(&mut self, machine: &mut Machine, mut best: Vec<Move>, budget: &Budget) -> Result<Vec<Move>, Stop> {
        let end = machine.work + WORK_TO_SHORTEN;
        while machine.work < end && best.len() > 1 {
            let walk = self.start(machine, best.len() - 1);
            if let Walked::ToBug(moves) = self.resume(machine, walk, end, budget)? {
                best = moves;
            }
        }
        Ok(best)
    }

    fn start(&mut self, machine: &mut Machine, most_steps: usize) -> Walk {
        machine.restart();
        let state = std::mem::take(&mut machine.state);
        let steps_per_switch = 1 << self.random.u32(0..6);
        Walk { state, moves: Vec::new(), most_steps, steps_per_switch, current: None, pacer: Pacer::new(machine) }
    }

    fn resume(
        &mut self,
        machine: &mut Machine,
        mut walk: Walk,
        most_work: u64,
        budget: &Budget,
    ) -> Result<Walked, Stop> {
        machine.state = std::mem::take(&mut walk.state);
        while walk.moves.len() < walk.most_steps {
            if machine.work >= most_work {
                return Ok(Walked::Partly(Walk { state: std::mem::take(&mut machine.state), ..walk }));
            }
            let stays = walk.current.filter(|_| self.random.u32(0..walk.steps_per_switch) != 0);
            let Some(group) = self.pick(machine, stays) else {
                let is_bug =
                    self.properties.stuck && machine.state.groups.iter().any(|group| !machine.is_background(group));
                return Ok(if is_bug { Walked::ToBug(walk.moves) } else { Walked::ToEnd });
            };
            let choice = self.random.u32(0..self.actions.len() as u32);
            walk.moves.push(Move { thread: group as u32, choice });
            walk.current = match machine.step(group, self.actions[choice as usize]) {
                Ok(position) => position,
                Err(Halt::Crash(..)) if self.properties.panics => return Ok(Walked::ToBug(walk.moves)),
                Err(_) => return Ok(Walked::ToEnd),
            };
            if self.properties.races && walk.current.is_some_and(|mover| self.has_race(machine, mover)) {
                self.properties.races = false;
                self.race = Some(walk.moves.clone());
            }
            walk.pacer.after_step(machine, budget)?;
        }
        Ok(if self.properties.stuck && has_stuck_group(machine, budget)? {
            Walked::ToBug(until_stuck(machine, walk.moves, false, budget)?)
        } else {
            Walked::ToEnd
        })
    }

    /// Only a goroutine that has just come to a plain access is asked, which is cheap and finds most races.
    fn has_race(&mut self, machine: &Machine, mover: usize) -> bool {
        machine.state.groups.get(mover).is_some_and(|group| group.may_race(machine.program))
            && race_of(machine, mover, &mut self.accesses).is_some()
    }

    /// A group that can act, the preferred one if it can. Its actions are left in `self.actions`.
    fn pick(&mut self, machine: &Machine, preferred: Option<usize>) -> Option<usize> {
        let groups = machine.state.groups.len();
        // Numbers are drawn as `u32`, to be the same on every platform.
        let drawn = [(); 3].map(|()| self.random.u32(0..groups.max(1) as u32) as usize);
        let mut candidates = preferred.into_iter().chain(drawn).chain((drawn[0]..groups).chain(0..drawn[0]));
        self.actions.clear();
        candidates.find(|&group| {
            if group < groups {
                machine.state.actions(machine.program, group, &mut self.actions);
            }
            !self.actions.is_empty()
        })
    }
}

fn has_stuck_group(machine: &mut Machine, budget: &Budget) -> Result<bool, Stop> {
    let state = std::mem::take(&mut machine.state);
    let share = WORK_PER_PROOF / state.groups.len().max(1) as u64;
    Ok(!stuck_groups(machine, &state, Some(share), budget)?.is_empty())
}

/// Once stuck, always stuck: cuts a walk where that begins, which is usually early.
pub(super) fn until_stuck(
    machine: &mut Machine,
    mut moves: Vec<Move>,
    is_encoded: bool,
    budget: &Budget,
) -> Result<Vec<Move>, Stop> {
    let mut free = 0;
    let mut stuck = moves.len();
    while stuck - free > 1 {
        let middle = free.midpoint(stuck).min(2 * free + 1);
        machine.restart();
        follow(machine, &moves[..middle], is_encoded, budget)?;
        *(if has_stuck_group(machine, budget)? { &mut stuck } else { &mut free }) = middle;
    }
    moves.truncate(stuck);
    Ok(moves)
}

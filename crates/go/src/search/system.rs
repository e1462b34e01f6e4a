//! The machine, as `explore` sees it. A thread there is a group of identical goroutines.

use smallscope_core::{Budget, Stop};
use smallscope_explore::{self as explore, Access, End, Exhaustive, Race, Reduction, Successors, System, Threads};

use super::Outcome;
use super::conflicts::Conflicts;
use super::stuck::stuck_groups;
use crate::Properties;
use crate::machine::{Action, Encoder, FailureKind, Halt, Holders, Machine, Reach, Role, State, Timing};

/// About how much work the complete search does before it lets the caller look at the budget.
const WORK_PER_ADVANCE: u64 = 1 << 15;
const WORK_PER_POLL: u64 = 1 << 20;

/// What gets the watched goroutines free. A search that watches looks for that, and for no bug.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Watch {
    Moves,
    Ends,
    EndsOrCommunicates,
    EndsOrStopsTicking,
}

pub(super) struct GoSystem<'a, 'p> {
    pub machine: &'a mut Machine<'p>,
    pub budget: &'a Budget,
    pub properties: Properties,
    initial: Vec<u8>,
    watch: Option<Watch>,
    /// How many goroutines are watched.
    watched: u32,
    entered: State,
    /// One or the other is of `entered`, once it is asked for.
    reach: Reach,
    holders: Holders,
    has_reach: bool,
    conflicts: Conflicts,
    encoder: Encoder,
    actions: Vec<Action>,
    /// Whether a step of the group that was stepped last concerns all others.
    was_step_global: bool,
    /// The first reason why a run was not followed to its end.
    pub limit: Option<Outcome>,
    pub stop: Option<Stop>,
    next_poll: u64,
    states_per_advance: usize,
    /// Steps are cut once the machine has done this much.
    most_work: u64,
    pub may_spin: bool,
    /// An estimate.
    pub stored_bytes: usize,
}

impl<'a, 'p> GoSystem<'a, 'p> {
    /// Starts from the machine's state.
    pub fn new(machine: &'a mut Machine<'p>, properties: Properties, budget: &'a Budget) -> Self {
        let mut encoder = Encoder::default();
        let mut initial = Vec::new();
        encoder.encode(machine.program, &mut machine.state, &mut initial);
        Self {
            next_poll: machine.work + WORK_PER_POLL,
            watch: None,
            watched: watched_in(&machine.state),
            machine,
            budget,
            properties,
            initial,
            entered: State::default(),
            reach: Reach::default(),
            holders: Holders::default(),
            has_reach: false,
            conflicts: Conflicts::default(),
            encoder,
            actions: Vec::new(),
            was_step_global: false,
            limit: None,
            stop: None,
            states_per_advance: 1,
            most_work: u64::MAX,
            may_spin: false,
            stored_bytes: 0,
        }
    }

    pub fn watching(self, watch: Watch) -> Self {
        Self { watch: Some(watch), ..self }
    }

    pub fn shortest(&mut self, work: u64) -> Result<explore::Outcome<()>, Stop> {
        self.most_work = self.machine.work + work;
        let outcome = explore::shortest(self, Reduction::Stubborn, usize::MAX, self.budget)?;
        self.most_work = u64::MAX;
        self.stop.map_or(Ok(outcome), Err)
    }

    pub fn shortest_race(&mut self, work: u64) -> Result<explore::Outcome<Race>, Stop> {
        self.most_work = self.machine.work + work;
        let outcome = explore::shortest_race(self, Reduction::Stubborn, usize::MAX, self.budget)?;
        self.most_work = u64::MAX;
        self.stop.map_or(Ok(outcome), Err)
    }

    /// Runs a little more of a complete search.
    pub fn advance(&mut self, search: &mut Exhaustive<Self>) -> Result<explore::Outcome<()>, Stop> {
        let states = search.states();
        let work = self.machine.work;
        self.budget.poll()?;
        let outcome = search.run(self, states + self.states_per_advance, self.budget);
        let outcome = outcome.map_err(|stop| self.stop.unwrap_or(stop))?;
        self.stored_bytes += (search.states() - states) * search.latest().len();
        let was_quick = self.machine.work - work < WORK_PER_ADVANCE;
        self.states_per_advance =
            if was_quick { 2 * self.states_per_advance } else { self.states_per_advance.div_ceil(2) };
        self.stop.map_or(Ok(outcome), Err)
    }

    /// Whether an action frees a watched goroutine, whatever comes of it.
    fn frees(&self, group: usize, action: Action) -> bool {
        let is_watched = |group: usize| self.entered.groups[group].role == Role::Watched;
        let takes_part = || is_watched(group) || action.partner().is_some_and(is_watched);
        match self.watch {
            Some(Watch::Moves) => takes_part(),
            Some(Watch::EndsOrCommunicates) => {
                takes_part() && self.entered.is_communication(self.machine.program, group, action)
            }
            _ => false,
        }
    }

    /// Of the group that was stepped last.
    fn concerns_all(&self, group: usize) -> bool {
        self.was_step_global || self.entered.depends_on_all(self.machine.program, &self.entered.groups[group])
    }

    /// Nobody interferes with a receive from a closed channel. But a parallel test waits so to begin, and if it lets
    /// those go first that have begun, then the states of independent tests add up, and do not multiply.
    fn going_before(&self, group: usize) -> Threads {
        let program = self.machine.program;
        let groups = &self.entered.groups;
        if !program.functions[groups[group].function().index()].kind.is_library() {
            return Threads::NONE;
        }
        let movable = self.entered.movable(program);
        let has_begun = |other: &usize| movable[*other] && !self.entered.finds_closed(program, &groups[*other]);
        (0..groups.len()).filter(has_begun).fold(Threads::NONE, |set, other| set | Threads::only(other))
    }

    fn any_state(&mut self, end: &End<'_, u8>, test: impl Fn(&State) -> bool) -> bool {
        end.states().any(|state| {
            self.enter(state);
            test(&self.entered)
        })
    }

    /// Whether a goroutine that never waits keeps time from passing, although a timer is set.
    fn is_stalled(&mut self, end: &End<'_, u8>) -> bool {
        let program = self.machine.program;
        let has_timer = |state: &State| state.groups.iter().any(|group| state.next_timer(program, group).is_some());
        end.spins()
            && program.has_timers
            && self.machine.timing() != Timing::Loose
            && !self.any_state(end, |state| state.tempo.is_idle)
            && self.any_state(end, has_timer)
    }
}

fn watched_in(state: &State) -> u32 {
    state.groups.iter().filter(|group| group.role == Role::Watched).map(|group| group.count).sum()
}

impl System for GoSystem<'_, '_> {
    type Word = u8;
    type Fault = ();

    const LISTS_INTERFERERS: bool = true;

    fn initial(&mut self) -> Vec<u8> {
        self.initial.clone()
    }

    fn enter(&mut self, state: &[u8]) -> usize {
        self.entered.decode(self.machine.program, state);
        self.has_reach = false;
        self.conflicts.clear();
        self.machine.work += state.len() as u64;
        self.entered.groups.len()
    }

    fn step(&mut self, group: usize, successors: &mut Successors<u8, ()>) {
        let program = self.machine.program;
        let mut actions = std::mem::take(&mut self.actions);
        actions.clear();
        self.entered.actions(program, group, &mut actions);
        self.machine.is_step_global = false;
        self.conflicts.begin_step();
        for &action in &actions {
            if self.frees(group, action) {
                successors.fail(());
                continue;
            }
            // A state with thousands of different goroutines has as many successors, each as large.
            if self.machine.work >= self.next_poll {
                self.next_poll = self.machine.work + WORK_PER_POLL;
                self.stop = self.stop.or(self.budget.poll().and(self.budget.hold(successors.bytes())).err());
            }
            if self.machine.work > self.most_work || self.stop.is_some() {
                successors.cut();
                continue;
            }
            self.machine.return_to(&self.entered);
            let stepped = self.machine.step(group, action);
            self.conflicts.add(self.machine, &mut self.entered, group);
            match stepped {
                // The end of the program, by an exit or a crash, frees the watched goroutine too.
                Ok(_) if self.watch.is_some() && watched_in(&self.machine.state) < self.watched => successors.fail(()),
                Ok(_) => successors.push_with(|bytes| {
                    let start = bytes.len();
                    self.encoder.encode(program, &mut self.machine.state, bytes);
                    self.machine.work += (bytes.len() - start) as u64;
                }),
                Err(Halt::Crash(..)) if self.properties.panics => successors.fail(()),
                // A lock that others unlock keeps no transactions apart.
                Err(Halt::Crash(FailureKind::Fatal, ..)) => {
                    self.machine.forbid_transactions();
                    successors.cut();
                }
                Err(Halt::Crash(..) | Halt::Noted | Halt::Outdated) => successors.cut(),
                Err(Halt::Limit(site, limit)) => {
                    self.limit.get_or_insert(Outcome::Beyond(limit, site.map(|site| program.sites[site.index()])));
                    successors.cut();
                }
                Err(Halt::Unsupported(refusal)) => {
                    self.limit.get_or_insert(Outcome::Unsupported(refusal));
                    successors.cut();
                }
            }
        }
        self.actions = actions;
        self.was_step_global = self.machine.is_step_global;
    }

    fn interferers(&mut self, group: usize) -> Threads {
        if self.entered.groups.len() == 1 || self.concerns_all(group) {
            return Threads::ALL;
        }
        if self.entered.finds_closed(self.machine.program, &self.entered.groups[group]) {
            return self.going_before(group);
        }
        if !std::mem::replace(&mut self.has_reach, true) {
            self.reach.compute(&self.entered);
        }
        let rivals = self.reach.rivals(self.machine.program, &self.entered, group);
        match self.conflicts.objects().fold(rivals, |rivals, object| rivals | self.reach.reaching(object)) {
            u64::MAX => Threads::ALL,
            bits => (0..self.entered.groups.len().min(64))
                .filter(|rival| bits >> rival & 1 == 1)
                .fold(Threads::NONE, |set, rival| set | Threads::only(rival)),
        }
    }

    fn list_interferers(&mut self, group: usize, most: usize) -> Option<Vec<usize>> {
        let program = self.machine.program;
        if self.concerns_all(group) {
            return None;
        }
        if self.entered.finds_closed(program, &self.entered.groups[group]) {
            return Some(Vec::new());
        }
        if !std::mem::replace(&mut self.has_reach, true) {
            self.holders.compute(&self.entered);
        }
        self.holders.rivals(program, &self.entered, group, self.conflicts.objects().collect(), most)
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
        let program = self.machine.program;
        let is_stalled = self.is_stalled(&end);
        let ticks = |state: &State| {
            state.groups.iter().any(|group| group.role == Role::Watched && state.waits_for_timer(program, group))
        };
        match self.watch {
            Some(Watch::Moves) => return is_stalled.then_some(()),
            // Where it comes to a standstill is the better place to report.
            Some(_) if is_stalled || !end.spins() => return Some(()),
            Some(Watch::EndsOrStopsTicking) => return (!self.any_state(&end, ticks)).then_some(()),
            Some(_) => return None,
            None if is_stalled => {
                self.limit.get_or_insert(Outcome::Beyond("time to pass while a goroutine never waits", None));
            }
            None => {}
        }
        if !self.properties.stuck || self.enter(end.first()) == 0 {
            return None;
        }
        self.may_spin |= end.spins() && self.entered.groups.iter().any(|group| !self.machine.is_background(group));
        match stuck_groups(self.machine, &self.entered, None, self.budget) {
            Ok(stuck) => (!stuck.is_empty()).then_some(()),
            Err(stop) => {
                self.stop = Some(stop);
                None
            }
        }
    }
}

//! The machine, as `explore` sees it. A thread there is a group of identical goroutines.

use smallscope_core::{Budget, Stop};
use smallscope_explore::{self as explore, Access, End, Exhaustive, Race, Reduction, Successors, System, Threads};

use super::Outcome;
use super::stuck::stuck_groups;
use crate::Properties;
use crate::machine::{Action, Encoder, Halt, Machine, Reach, Role, State};
use crate::program::Site;

/// About how much work the complete search does before it lets the caller look at the budget.
const WORK_PER_ADVANCE: u64 = 1 << 15;

pub(super) struct GoSystem<'a, 'p> {
    pub machine: &'a mut Machine<'p>,
    pub budget: &'a Budget,
    properties: Properties,
    initial: Vec<u8>,
    /// If so, the fault to look for is that the watched goroutine gets free.
    is_watching: bool,
    /// If the watched goroutines wait for a timer, their number. Then only by ending does one get free.
    ticking: Option<u32>,
    entered: State,
    /// Of `entered`, once it is asked for.
    reach: Reach,
    has_reach: bool,
    encoder: Encoder,
    actions: Vec<Action>,
    limit: Option<(Option<Site>, &'static str)>,
    stop: Option<Stop>,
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
        let state = &machine.state;
        let watched = state.groups.iter().find(|group| group.role == Role::Watched);
        Self {
            is_watching: watched.is_some(),
            ticking: watched.filter(|group| state.waits_for_timer(machine.program, group)).map(|_| watched_in(state)),
            machine,
            budget,
            properties,
            initial,
            entered: State::default(),
            reach: Reach::default(),
            has_reach: false,
            encoder,
            actions: Vec::new(),
            limit: None,
            stop: None,
            states_per_advance: 1,
            most_work: u64::MAX,
            may_spin: false,
            stored_bytes: 0,
        }
    }

    pub fn shortest(&mut self, work: u64) -> Result<explore::Outcome<()>, Stop> {
        self.most_work = self.machine.work + work;
        let outcome = explore::shortest(self, Reduction::Stubborn, usize::MAX, self.budget)?;
        self.most_work = u64::MAX;
        self.stop.map_or(Ok(outcome), Err)
    }

    pub fn shortest_race(&mut self, work: u64) -> Result<explore::Outcome<Race>, Stop> {
        self.most_work = self.machine.work + work;
        let outcome = explore::shortest_race(self, Reduction::Stubborn, usize::MAX, self.budget);
        self.most_work = u64::MAX;
        outcome
    }

    /// Runs a little more of a complete search.
    pub fn advance(&mut self, search: &mut Exhaustive<Self>) -> Result<explore::Outcome<()>, Stop> {
        let states = search.states();
        let work = self.machine.work;
        self.budget.poll()?;
        let outcome = search.run(self, states + self.states_per_advance, self.budget)?;
        self.stored_bytes += (search.states() - states) * search.latest().len();
        let was_quick = self.machine.work - work < WORK_PER_ADVANCE;
        self.states_per_advance =
            if was_quick { 2 * self.states_per_advance } else { self.states_per_advance.div_ceil(2) };
        self.stop.map_or(Ok(outcome), Err)
    }

    /// The first limit of the machine that a run has met.
    pub fn first_limit(&self) -> Option<Outcome> {
        let (site, limit) = self.limit?;
        Some(Outcome::Beyond(limit, site.map(|site| self.machine.program.sites[site.index()])))
    }

    fn is_watched(&self, group: usize) -> bool {
        self.entered.groups[group].role == Role::Watched
    }
}

fn watched_in(state: &State) -> u32 {
    state.groups.iter().filter(|group| group.role == Role::Watched).map(|group| group.count).sum()
}

impl System for GoSystem<'_, '_> {
    type Word = u8;
    type Fault = ();

    fn initial(&mut self) -> Vec<u8> {
        self.initial.clone()
    }

    fn enter(&mut self, state: &[u8]) -> usize {
        self.entered.decode(self.machine.program, state);
        self.has_reach = false;
        self.machine.work += state.len() as u64;
        self.entered.groups.len()
    }

    fn step(&mut self, group: usize, successors: &mut Successors<u8, ()>) {
        let program = self.machine.program;
        let mut actions = std::mem::take(&mut self.actions);
        actions.clear();
        self.entered.actions(program, group, &mut actions);
        for &action in &actions {
            if self.is_watching
                && self.ticking.is_none()
                && (self.is_watched(group) || action.partner().is_some_and(|partner| self.is_watched(partner)))
            {
                successors.fail(());
                continue;
            }
            if self.machine.work > self.most_work {
                successors.cut();
                continue;
            }
            self.machine.state.copy_from(&self.entered);
            match self.machine.step(group, action) {
                // The end of the program, by an exit or a crash, frees the watched goroutine too.
                Ok(_) if self.is_watching && self.machine.state.groups.is_empty() => successors.fail(()),
                Ok(_) if self.ticking.is_some_and(|count| watched_in(&self.machine.state) < count) => {
                    successors.fail(())
                }
                Ok(_) => successors.push_with(|bytes| {
                    let start = bytes.len();
                    self.encoder.encode(program, &mut self.machine.state, bytes);
                    self.machine.work += (bytes.len() - start) as u64;
                }),
                Err(Halt::Crash(..)) if self.properties.panics => successors.fail(()),
                Err(Halt::Crash(..) | Halt::Outdated) => successors.cut(),
                Err(Halt::Limit(site, limit)) => {
                    self.limit.get_or_insert((site, limit));
                    successors.cut();
                }
            }
        }
        self.actions = actions;
    }

    fn interferers(&mut self, group: usize) -> Threads {
        if self.entered.groups.len() == 1 {
            return Threads::ALL;
        }
        if !std::mem::replace(&mut self.has_reach, true) {
            self.reach.compute(&self.entered);
        }
        match self.reach.rivals(self.machine.program, &self.entered, group) {
            u64::MAX => Threads::ALL,
            bits => (0..self.entered.groups.len().min(64))
                .filter(|rival| bits >> rival & 1 == 1)
                .fold(Threads::NONE, |set, rival| set | Threads::only(rival)),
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
        if self.ticking.is_some() {
            // Where it comes to a standstill is the better place to report.
            return (!end.spins()).then_some(());
        }
        if self.is_watching || !self.properties.stuck || self.enter(end.first()) == 0 {
            return None;
        }
        self.may_spin |= end.spins();
        match stuck_groups(self.machine, &self.entered, u64::MAX, self.budget) {
            Ok(stuck) => (!stuck.is_empty()).then_some(()),
            Err(stop) => {
                self.stop = Some(stop);
                None
            }
        }
    }
}

//! Depth-first search with Tarjan's strongly connected components, which it needs twice over: a component that nothing
//! leaves is an [`End`], and it is the only place where a stubborn set can put off a thread for ever (Valmari, "A
//! stubborn attack on state explosion", 1990). So each such component gets one fully expanded state.

use smallscope_core::{Budget, Stop};

use crate::breadth::Tree;
use crate::expand::Expansion;
use crate::scouting::{CUT, Chart, Survey};
use crate::store::{Pace, Store};
use crate::system::EndStates;
use crate::{End, Finding, Move, Outcome, Race, Reduction, System};

/// Values of `Exhaustive::marks`. Any other is the state's position in `open`.
const UNVISITED: u32 = u32::MAX;
const CLOSED: u32 = u32::MAX - 1;

/// A state on the current path. The flags speak of its whole component, as far as it has been seen from here.
struct Frame {
    state: u32,
    /// The least position in `open` that it reaches.
    low: u32,
    /// Where its successors start in `pending`.
    pending_start: u32,
    has_exit: bool,
    has_cycle: bool,
    has_full_state: bool,
}

/// A complete search that can be run a piece at a time, so that other searches and progress reports fit in between.
pub struct Exhaustive<S: System> {
    reduction: Reduction,
    store: Store<S::Word>,
    marks: Vec<u32>,
    path: Vec<Frame>,
    pending: Vec<u32>,
    /// Visited states whose component is not yet closed.
    open: Vec<u32>,
    chart: Chart,
    expansion: Expansion<S>,
    race: Option<Finding<Race>>,
    was_cut: bool,
    pace: Pace,
}

impl<S: System> Exhaustive<S> {
    pub fn new(system: &mut S, reduction: Reduction) -> Self {
        Self {
            reduction,
            store: Store::starting_at(&system.initial()),
            marks: vec![UNVISITED],
            path: Vec::new(),
            pending: Vec::new(),
            open: Vec::new(),
            chart: Chart::default(),
            expansion: Expansion::new(),
            race: None,
            was_cut: false,
            pace: Pace::default(),
        }
    }

    /// Makes the search note the first race that it meets. There `run` returns [`Outcome::Unfinished`], and can be
    /// called again to go on looking for faults.
    pub fn watching_races(mut self) -> Self {
        self.expansion.watches_races = true;
        self
    }

    /// The race that was met, with the moves that lead to its state. If a complete search met none, there is none.
    pub fn take_race(&mut self) -> Option<Finding<Race>> {
        self.race.take()
    }

    /// How many distinct states are stored.
    pub fn states(&self) -> usize {
        self.store.len()
    }

    /// The state that was stored last.
    pub fn latest(&self) -> &[S::Word] {
        self.store.get(self.store.len() as u32 - 1)
    }

    /// Searches until `most_states` are stored in all. After [`Outcome::Unfinished`] it can be called again.
    /// A finding has the shortest schedule that stays within the stored states.
    pub fn run(&mut self, system: &mut S, most_states: usize, budget: &Budget) -> Result<Outcome<S::Fault>, Stop> {
        let mut found = if self.marks[0] == UNVISITED { self.visit(system, 0, budget)? } else { None };
        while found.is_none() {
            if self.notes_race(system, self.top_state(), budget)? {
                return Ok(Outcome::Unfinished);
            }
            let Some(top) = self.path.last_mut() else {
                return Ok(if self.was_cut { Outcome::Cut } else { Outcome::Complete });
            };
            if self.store.len() >= most_states {
                return Ok(Outcome::Unfinished);
            }
            let next = if self.pending.len() > top.pending_start as usize { self.pending.pop() } else { None };
            match next.map(|state| (state, self.marks[state as usize])) {
                Some((state, UNVISITED)) => found = self.visit(system, state, budget)?,
                Some((_, CLOSED)) => top.has_exit = true,
                Some((_, position)) => (top.low, top.has_cycle) = (top.low.min(position), true),
                None => found = self.leave(system),
            }
        }
        self.finding(system, self.top_state(), found.expect("the loop ends on a fault"), budget)
    }

    /// Up to `most` sets of states that wait to be stepped, each for one [`survey`](Self::survey). None is given twice.
    pub fn tasks(&mut self, most: usize) -> Vec<Vec<u32>> {
        let most = if self.chart.is_full() { 0 } else { most };
        self.chart.tasks(&self.store, most, |state| self.marks[state as usize] == UNVISITED)
    }

    /// Steps the states of a task in a system that takes the same steps as the search's own.
    pub fn survey<T: System<Word = S::Word>>(&self, system: &mut T, task: &[u32]) -> Survey<S::Word> {
        Survey::of(system, &self.store, task, self.reduction, self.expansion.watches_races)
    }

    /// Stores what a survey has found. The outcome is a finding or [`Outcome::Unfinished`], as only `run` judges ends.
    pub fn adopt(
        &mut self,
        system: &mut S,
        survey: Survey<S::Word>,
        budget: &Budget,
    ) -> Result<Outcome<S::Fault>, Stop> {
        self.check(system, budget)?;
        let alarm = survey.alarm;
        self.chart.add(&mut self.store, survey);
        self.marks.resize(self.store.len(), UNVISITED);
        let Some(state) = alarm else { return Ok(Outcome::Unfinished) };
        self.expansion.expand(system, self.store.get(state), self.reduction);
        match self.expansion.take_fault() {
            Some((last, fault)) => self.finding(system, state, (fault, Some(last)), budget),
            None => self.notes_race(system, state, budget).map(|_| Outcome::Unfinished),
        }
    }

    fn top_state(&self) -> u32 {
        self.path.last().map_or(0, |top| top.state)
    }

    /// Whether the state that was expanded last has a race.
    fn notes_race(&mut self, system: &mut S, state: u32, budget: &Budget) -> Result<bool, Stop> {
        let Some(race) = self.expansion.race.take() else { return Ok(false) };
        self.expansion.watches_races = false;
        self.race = Some(Finding { fault: race, moves: self.route_to(state, system, budget)? });
        Ok(true)
    }

    fn finding(
        &mut self,
        system: &mut S,
        state: u32,
        (fault, last): Found<S>,
        budget: &Budget,
    ) -> Result<Outcome<S::Fault>, Stop> {
        let mut moves = self.route_to(state, system, budget)?;
        moves.extend(last);
        Ok(Outcome::Found(Finding { fault, moves }))
    }

    fn check(&self, system: &S, budget: &Budget) -> Result<(), Stop> {
        let ids = self.marks.len() + self.pending.len() + self.open.len();
        let bytes = size_of_val(&self.path[..]).saturating_add(ids * size_of::<u32>());
        self.store.check(budget, bytes.saturating_add(self.chart.bytes()).saturating_add(system.expense().bytes))
    }

    fn visit(&mut self, system: &mut S, state: u32, budget: &Budget) -> Result<Option<Found<S>>, Stop> {
        if self.pace.is_due(self.store.get(state).len() * self.expansion.successors.len(), system.expense()) {
            self.check(system, budget)?;
        }
        let low = self.open.len() as u32;
        let pending_start = self.pending.len() as u32;
        self.marks[state as usize] = low;
        self.open.push(state);
        let frame = Frame { state, low, pending_start, has_exit: false, has_cycle: false, has_full_state: false };
        let Some((targets, has_full_state)) = self.chart.edges(state) else {
            self.path.push(frame);
            return Ok(self.expand_top(system, self.reduction));
        };
        let has_exit = targets.contains(&CUT);
        self.was_cut |= has_exit;
        self.pending.extend(targets.iter().rev().filter(|&&target| target != CUT));
        self.path.push(Frame { has_exit, has_full_state, ..frame });
        Ok(None)
    }

    fn expand_top(&mut self, system: &mut S, reduction: Reduction) -> Option<Found<S>> {
        let top = self.path.last_mut()?;
        self.expansion.expand(system, self.store.get(top.state), reduction);
        if let Some((last, fault)) = self.expansion.take_fault() {
            return Some((fault, Some(last)));
        }
        top.has_full_state |= self.expansion.is_full;
        self.store
            .prefetch(self.expansion.moves.iter().filter_map(|&(_, index)| self.expansion.successors.state(index)));
        for &(_, index) in self.expansion.moves.iter().rev() {
            match self.expansion.successors.state(index) {
                Some(next) => self.pending.push(self.store.add(next).0),
                None => (self.was_cut, top.has_exit) = (true, true),
            }
        }
        self.marks.resize(self.store.len(), UNVISITED);
        None
    }

    /// Deals with the top of the path, all of whose successors have been seen.
    fn leave(&mut self, system: &mut S) -> Option<Found<S>> {
        let top = self.path.last()?;
        let position = self.marks[top.state as usize];
        let is_root = top.low == position;
        if is_root && !top.has_exit {
            if !top.has_full_state {
                return self.expand_top(system, Reduction::None);
            }
            let states = EndStates::Stored(&self.store, &self.open[position as usize..]);
            if let Some(fault) = system.judge_end(End { states, spins: top.has_cycle }) {
                return Some((fault, None));
            }
        }
        if is_root {
            self.open.drain(position as usize..).for_each(|state| self.marks[state as usize] = CLOSED);
        }
        let child = self.path.pop()?;
        let parent = self.path.last_mut()?;
        parent.has_exit |= is_root || child.has_exit;
        if !is_root {
            parent.low = parent.low.min(child.low);
            parent.has_cycle = true;
            parent.has_full_state |= child.has_full_state;
        }
        None
    }

    fn route_to(&mut self, goal: u32, system: &mut S, budget: &Budget) -> Result<Vec<Move>, Stop> {
        let mut is_queued = vec![false; self.store.len()];
        is_queued[0] = true;
        let mut queue = vec![0];
        let mut tree = Tree::new();
        let mut parent = 0;
        while queue.last() != Some(&goal) {
            // A system's steps depend on the state alone, until it cuts them because its budget has run out.
            let Some(&id) = queue.get(parent) else { return Err(budget.poll().err().unwrap_or(Stop::Memory)) };
            let state = self.store.get(id);
            self.expansion.expand(system, state, Reduction::None);
            if self.pace.is_due(state.len() * self.expansion.successors.len(), system.expense()) {
                budget.poll()?;
            }
            tree.favour_last_thread(parent, &mut self.expansion.moves);
            for &(taken, index) in &self.expansion.moves {
                let Some(next) = self.expansion.successors.state(index).and_then(|next| self.store.find(next)) else {
                    continue;
                };
                if queue.last() != Some(&goal) && !std::mem::replace(&mut is_queued[next as usize], true) {
                    queue.push(next);
                    tree.add(parent, taken);
                }
            }
            parent += 1;
        }
        Ok(tree.moves_to(queue.len() - 1))
    }
}

/// A fault in a state, with the move that fails unless it is about an end.
type Found<S> = (<S as System>::Fault, Option<Move>);

//! The machine as a system for `explore`.

use smallscope_core::Span;
use smallscope_explore::{End, Expense, Move, Successors, System, Threads};

use super::ending::{Motions, Stuck};
use super::symmetry::Symmetry;
use super::usage::Usage;
use crate::code::Code;
use crate::explain::{Flaw, Turn};
use crate::machine::{Access, Blocker, Gap, Header, Machine, Manner, Names, Outcome, Rules};

const MOST_CHOICES_IN_A_STEP: usize = 100_000;

/// What becomes of threads that wait for ever.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Waiting {
    Ignored,
    Noted,
    Sought,
}

pub(super) struct Explorer<'c> {
    pub machine: Machine<'c>,
    initial: Vec<u32>,
    pub usage: Usage,
    pub symmetry: Symmetry,
    /// What the next pass is to know. Steps must stay the same within one.
    next_rules: Rules,
    reused_ranks: bool,
    waiting: Waiting,
    /// The sets of threads that can be left waiting, each with its routine and its statement, and whether any run ends
    /// well.
    pub left_waiting: Vec<Vec<(Option<u32>, Span)>>,
    pub can_finish: bool,
    /// The steps that have been tried in the entered state, each with where its accesses end.
    tried: Vec<(Turn, usize)>,
    accesses: Vec<Access>,
    /// Of the thread that was stepped last: those whose uses conflict with its own, or else the one that it waits for.
    rivals: u64,
    awaited: Option<u32>,
    /// The thread that moves in its place.
    deputy: Option<u32>,
}

impl<'c> Explorer<'c> {
    pub fn new(code: &'c Code, rules: Rules, waiting: Waiting) -> Self {
        let (machine, initial) = Machine::new(code, rules.clone(), Names::new(code.statics.len()), None);
        let mut symmetry = Symmetry::default();
        if code.is_weak {
            symmetry.switch_off();
        }
        Self {
            machine,
            symmetry,
            initial,
            usage: Usage::default(),
            next_rules: rules,
            reused_ranks: false,
            waiting,
            left_waiting: Vec::new(),
            can_finish: false,
            tried: Vec::new(),
            accesses: Vec::new(),
            rivals: 0,
            awaited: None,
            deputy: None,
        }
    }

    /// Whether this pass has learnt something that it should have known.
    pub fn is_stale(&self) -> bool {
        self.usage.is_stale || self.symmetry.is_stale || self.reused_ranks != self.machine.names.reuses_ranks
    }

    /// Whether no step so far was cut short, or has turned out to be too long.
    pub fn has_followed_every_step(&self) -> bool {
        let rules = &self.machine.rules;
        self.machine.gap.is_none() && rules.racy == self.next_rules.racy && rules.watched == self.next_rules.watched
    }

    /// In the entered state.
    pub fn can_move(&mut self, thread: u32) -> bool {
        self.machine.choices.set(&[]);
        loop {
            let moves = matches!(self.machine.take_step(thread), Outcome::Moved | Outcome::Failed(_));
            self.machine.roll_back();
            if moves || !self.machine.choices.advance() {
                return moves;
            }
        }
    }

    pub fn latest_rules(&self) -> &Rules {
        &self.next_rules
    }

    pub fn begin_pass(&mut self) {
        self.machine.rules.clone_from(&self.next_rules);
        self.usage.is_stale = false;
        self.symmetry.begin_pass(&self.machine.names);
        self.reused_ranks = self.machine.names.reuses_ranks;
        self.left_waiting.clear();
        self.can_finish = false;
    }

    /// The choices that a move of the entered state stands for.
    pub fn turn_of(&mut self, Move { thread, choice }: Move) -> Turn {
        let mut left = choice;
        self.machine.choices.set(&[]);
        loop {
            let counts = matches!(self.machine.take_step(thread), Outcome::Moved | Outcome::Failed(_));
            self.machine.roll_back();
            if counts && left == 0 || !self.machine.choices.advance() {
                return Turn { thread, choices: self.machine.choices.taken() };
            }
            left -= u32::from(counts);
        }
    }

    /// Takes note of the accesses of the step that was just tried, and gives a race with another from the same state.
    fn learn(&mut self, thread: u32, before: &Header) -> Option<Flaw> {
        // It might as well have joined any other of the class, so the joins order nothing yet.
        let is_amid_joins = self.symmetry.is_amid_joins(&self.machine, thread, before);
        let children = if is_amid_joins { u64::MAX } else { before.children };
        let turn = Turn { thread, choices: self.machine.choices.taken() };
        let mut race = None;
        let mut is_undefined = false;
        for access in &self.machine.footprint {
            for &other in self.symmetry.class_of(thread).iter().filter(|&&other| other != thread) {
                self.usage.add(other, children, access, &self.machine.names);
            }
            let rivals = self.usage.add(thread, children, access, &self.machine.names);
            self.rivals |= rivals.threads;
            if !rivals.may_race {
                continue;
            }
            if self.machine.code.is_weak {
                self.usage.is_stale |= !std::mem::replace(&mut self.next_rules.watched[access.site as usize], true);
            }
            let mut start = 0;
            for (other, end) in &self.tried {
                let earlier = &self.accesses[std::mem::replace(&mut start, *end)..*end];
                for rival in earlier.iter().filter(|rival| other.thread != thread && rival.races_with(access)) {
                    let is_race = rival.manner != Manner::Awaiting && access.manner != Manner::Awaiting;
                    if is_race && self.machine.rules.seeks_races {
                        race = race
                            .or_else(|| Some(Flaw::Race(Box::new([(other.clone(), *rival), (turn.clone(), *access)]))));
                        continue;
                    }
                    is_undefined |= is_race && self.machine.code.has_atomics;
                    for side in [rival, access].into_iter().filter(|side| side.is_plain()) {
                        self.usage.is_stale |= !std::mem::replace(&mut self.next_rules.racy[side.site as usize], true);
                    }
                }
            }
        }
        if is_amid_joins && self.rivals != 0 {
            self.symmetry.distinguish_children(thread);
        }
        if is_undefined && self.machine.gap.is_none() {
            let what = "has a data race beside atomics or fences, and C does not say what follows".to_owned();
            self.machine.gap = Some(Gap { span: None, what });
        }
        self.accesses.extend_from_slice(&self.machine.footprint);
        self.tried.push((turn, self.accesses.len()));
        race
    }

    /// Tries each choice of a thread. `arrive` adds the successor of one that leads to a state.
    pub fn step_with(
        &mut self,
        thread: usize,
        successors: &mut Successors<u32, Flaw>,
        arrive: impl Fn(&mut Machine<'_>, &mut Successors<u32, Flaw>),
    ) {
        let thread = thread as u32;
        self.rivals = 0;
        self.awaited = None;
        let Some(header) = self.machine.header(thread).filter(|header| header.status.is_active()) else { return };
        // Nothing can conflict with what the first thread does before it starts another.
        let is_alone = thread == 0 && header.spawned == 0;
        let was_doubtful = self.machine.is_doubtful();
        let mut race = None;
        self.machine.choices.set(&[]);
        for tried in 1.. {
            let outcome = self.machine.take_step(thread);
            if outcome != Outcome::Impossible && !is_alone {
                race = self.learn(thread, &header).or(race);
                self.symmetry.check_step(&self.machine, thread, &header, &outcome);
            }
            match outcome {
                Outcome::Moved => arrive(&mut self.machine, successors),
                Outcome::Failed(fault) => {
                    successors.fail(Flaw::Fault(Turn { thread, choices: self.machine.choices.taken() }, fault))
                }
                Outcome::Blocked(Blocker::Mutex(other) | Blocker::Join(other)) if !self.machine.step.is_in_region() => {
                    self.awaited = Some(other)
                }
                Outcome::Blocked(_)
                    if self.waiting != Waiting::Ignored && !was_doubtful && self.machine.is_doubtful() =>
                {
                    // The other choice lets it go on, though no value may do so.
                    self.machine.doubt_waiting(self.machine.stack().pop());
                }
                _ => {}
            }
            self.machine.roll_back();
            if !self.machine.choices.advance() {
                break;
            }
            if tried == MOST_CHOICES_IN_A_STEP {
                let what = format!("is in a step with more than {MOST_CHOICES_IN_A_STEP} choices");
                self.machine.gap.get_or_insert(Gap { span: self.machine.stack_of(thread).pop(), what });
                successors.cut();
                break;
            }
        }
        race.into_iter().for_each(|race| successors.fail(race));
    }

    /// Of states that all lead to each other and to no other.
    pub fn judge_states(&mut self, states: &[&[u32]], spins: bool) -> Option<Flaw> {
        self.machine.enter(states[0]);
        self.symmetry.check_end(&self.machine);
        // A cycle may have a way out that a stale pass has left out, or that a sample of the clock has closed.
        if self.waiting == Waiting::Ignored || (spins && (self.is_stale() || self.machine.rules.samples)) {
            return None;
        }
        let mut motions = Motions::default();
        for state in states {
            self.machine.enter(state);
            motions.observe(&mut self.machine);
        }
        self.machine.enter(states[0]);
        let stuck = motions.stuck(&mut self.machine);
        // A thread may seem to stand still in a cycle only because its deputy moves.
        if spins && !stuck.is_empty() && self.symmetry.is_in_use() {
            self.symmetry.switch_off();
            return None;
        }
        self.can_finish |= stuck.is_empty();
        if self.waiting == Waiting::Sought || stuck.is_empty() {
            return (!stuck.is_empty()).then_some(Flaw::Stuck(stuck));
        }
        let placed = |waiter: &Stuck| Some((self.machine.routine_of(waiter.thread), waiter.statement?));
        let set = stuck.iter().filter_map(placed).collect();
        if !self.left_waiting.contains(&set) {
            self.left_waiting.push(set);
        }
        None
    }

    /// The threads that are a thread or could yet start it.
    fn bringers(&self, mut thread: u32) -> Threads {
        let mut bringers = Threads::only(thread as usize);
        let names = &self.machine.names;
        while thread != 0 && (names.reuses_ranks || self.machine.header(thread).is_none()) {
            let lineage = names.threads[thread as usize];
            thread = lineage.parent;
            if self.machine.header(thread).is_some_and(|parent| names.reuses_ranks || parent.spawned <= lineage.rank) {
                bringers = bringers | Threads::only(thread as usize);
            }
        }
        bringers
    }
}

impl System for Explorer<'_> {
    type Word = u32;
    type Fault = Flaw;

    fn initial(&mut self) -> Vec<u32> {
        self.initial.clone()
    }

    fn enter(&mut self, state: &[u32]) -> usize {
        self.tried.clear();
        self.accesses.clear();
        self.machine.enter(state);
        self.machine.thread_count() as usize
    }

    fn step(&mut self, thread: usize, successors: &mut Successors<u32, Flaw>) {
        // One that has a deputy is tried all the same, since the two may race.
        self.deputy = self.symmetry.deputy(&self.machine, thread as u32);
        let moves = self.deputy.is_none();
        self.step_with(thread, successors, |machine, successors| {
            if moves {
                successors.push_with(|words| machine.encode(words));
            }
        });
    }

    fn interferers(&mut self, _: usize) -> Threads {
        match (self.deputy.or(self.awaited), self.rivals) {
            (Some(other), _) => Threads::only(other as usize),
            (None, rivals) if rivals >> 63 == 1 => Threads::ALL,
            (None, rivals) => {
                let members = (0..64 - rivals.leading_zeros()).filter(|rival| rivals >> rival & 1 == 1);
                let all = members.fold(Threads::NONE, |all, rival| all | self.bringers(rival));
                let is_active =
                    |&other: &u32| self.machine.header(other).is_some_and(|header| header.status.is_active());
                let threads =
                    (0..self.machine.thread_count()).filter(is_active).map(|other| Threads::only(other as usize));
                threads.filter(|&other| all | other == all).fold(Threads::NONE, |active, other| active | other)
            }
        }
    }

    fn expense(&self) -> Expense {
        Expense { work: self.machine.work, bytes: self.machine.bytes() + self.usage.bytes }
    }

    fn judge_end(&mut self, end: End<'_, u32>) -> Option<Flaw> {
        self.judge_states(&end.states().collect::<Vec<_>>(), end.spins())
    }
}

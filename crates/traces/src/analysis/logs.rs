//! A multi-trace in the form that the searches read.

use smallvec::{SmallVec, smallvec};

use super::Class;
use crate::model::{Event, Lifelines};
use crate::semantics::{Cover, Lowered, Step, Terms};

/// A component, or a stretch of one.
#[derive(Clone, Copy)]
pub(super) struct Log<'a> {
    pub lifelines: Lifelines,
    pub events: &'a [Step],
    /// Its lifelines keep no log, so they act unseen in every class.
    pub is_absent: bool,
}

/// A step of a run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub step: Step,
    /// The lifelines of the components whose logs show it.
    pub seen: Lifelines,
}

/// How the steps of a model look to the components of one partition.
#[derive(Default)]
pub(super) struct Clocks {
    pub partition: Vec<Lifelines>,
    /// By step, the components that it is on, and what each sees.
    parts: Vec<SmallVec<[(usize, Step); 1]>>,
    /// By event, the written steps that look like it.
    causes: Vec<Option<SmallVec<[Step; 2]>>>,
}

impl Clocks {
    pub fn new(partition: Vec<Lifelines>) -> Self {
        Self { partition, ..Self::default() }
    }

    /// Prepares [`Self::causes`] for an event of a log.
    pub fn learn_event(&mut self, event: &Event, terms: &mut Terms, model: &Lowered) -> Step {
        let seen = terms.step(event);
        if self.causes.len() <= seen.index() {
            self.causes.resize(seen.index() + 1, None);
        }
        if self.causes[seen.index()].is_none() {
            let mut causes = SmallVec::new();
            for &step in model.steps_with.get(&event.actions()[0]).into_iter().flatten() {
                self.learn_step(step, terms);
                causes.extend(self.parts[step.index()].iter().any(|&(_, part)| part == seen).then_some(step));
            }
            self.causes[seen.index()] = Some(causes);
        }
        seen
    }

    /// Prepares [`Self::sightings`] for a step of the model.
    pub fn learn_step(&mut self, step: Step, terms: &mut Terms) {
        if self.parts.len() <= step.index() {
            self.parts.resize(step.index() + 1, SmallVec::new());
        }
        if self.parts[step.index()].is_empty() {
            let event = terms[step].event.clone();
            let parts = self.partition.iter().enumerate().filter_map(|(index, &own)| Some((index, event.on(own)?)));
            self.parts[step.index()] = parts.map(|(index, part)| (index, terms.step(&part))).collect();
        }
    }

    pub fn causes(&self, event: Step) -> &[Step] {
        self.causes[event.index()].as_deref().unwrap_or_default()
    }

    /// The ways to account for `step`: each component that it is on shows it next, or is `hidden`. Each way is given as
    /// the lifelines of those that show it.
    pub fn sightings(&self, step: Step, cursor: Cursor<'_>, hidden: Lifelines) -> SmallVec<[Lifelines; 2]> {
        let mut ways: SmallVec<[Lifelines; 2]> = smallvec![Lifelines::NONE];
        for &(component, part) in &self.parts[step.index()] {
            let own = self.partition[component];
            match (cursor.next(component) == Some(part), own.is_within(hidden)) {
                (true, true) => ways = ways.iter().flat_map(|&way| [way | own, way]).collect(),
                (true, false) => ways.iter_mut().for_each(|way| *way |= own),
                (false, true) => {}
                (false, false) => return SmallVec::new(),
            }
        }
        ways
    }
}

/// How far each log has been read.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub logs: &'a [Log<'a>],
    pub positions: &'a [u32],
}

impl<'a> Cursor<'a> {
    pub fn next(self, component: usize) -> Option<Step> {
        self.unread(component).first().copied()
    }

    pub fn unread(self, component: usize) -> &'a [Step] {
        &self.logs[component].events[self.positions[component] as usize..]
    }

    /// The components with something left to read.
    pub fn running(self) -> impl Iterator<Item = usize> + Clone {
        (0..self.logs.len()).filter(move |&component| self.next(component).is_some())
    }

    fn lifelines_where(self, holds: impl Fn(&Log<'_>, usize) -> bool) -> Lifelines {
        let chosen = self.logs.iter().zip(self.positions).filter(|&(log, &position)| holds(log, position as usize));
        chosen.fold(Lifelines::NONE, |all, (log, _)| all | log.lifelines)
    }

    pub fn finished(self) -> Lifelines {
        self.lifelines_where(|log, position| position == log.events.len())
    }

    /// The lifelines that act unseen for good after a move that is `seen` so, in a multi-trace of `class`.
    pub fn finished_after(self, class: Class, seen: Lifelines) -> Lifelines {
        let read = |log: &Log<'_>, position| position + usize::from(log.lifelines.meets(seen));
        let is_over = |log: &Log<'_>, position| class >= Class::Multiprefix && read(log, position) == log.events.len();
        self.lifelines_where(|log, position| log.is_absent || is_over(log, position))
    }

    pub fn unlogged(self) -> Lifelines {
        self.lifelines_where(|log, _| log.is_absent)
    }

    /// The lifelines that may still act before their logs begin, in a multi-trace of `class`.
    pub fn unstarted(self, class: Class) -> Lifelines {
        self.lifelines_where(|log, position| class == Class::Slice && position == 0 && !log.events.is_empty())
    }

    /// The lifelines that may act unseen now, in a multi-trace of `class`.
    pub fn hidden(self, class: Class) -> Lifelines {
        match class {
            Class::Accepted => self.unlogged(),
            Class::Prefix if self.running().next().is_some() => self.unlogged(),
            _ => self.finished() | self.unstarted(class),
        }
    }

    /// What a move that is `seen` so may leave unseen. `concurrent` is the model's.
    pub fn cover(self, class: Class, seen: Lifelines, concurrent: Lifelines) -> Cover {
        // All that a lone lifeline with ordered steps did before its log began is forced by the first step in it.
        let has_choice = |log: &Log<'_>| log.lifelines.len() > 1 || log.lifelines.meets(concurrent);
        let starting = self.unstarted(class) & seen;
        let starting =
            if starting.is_empty() { starting } else { starting & self.lifelines_where(|log, _| has_choice(log)) };
        Cover { hidden: self.hidden(class), starting, leaves_ghosts: false }
    }
}

/// The lifelines that keep a log.
pub(super) fn logged(logs: &[Log<'_>]) -> Lifelines {
    logs.iter().filter(|log| !log.is_absent).fold(Lifelines::NONE, |all, log| all | log.lifelines)
}

/// Reads one event in each of the logs that are `seen`.
pub(super) fn read_on(logs: &[Log<'_>], positions: &mut [u32], seen: Lifelines) {
    logs.iter().zip(positions).for_each(|(log, position)| *position += u32::from(log.lifelines.meets(seen)));
}

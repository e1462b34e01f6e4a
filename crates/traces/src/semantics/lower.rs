//! Turns an interaction into a term.

use rustc_hash::FxHashMap;

use super::terms::{Join, Node};
use super::{Step, Term, Terms};
use crate::model::{Action, Event, Interaction, Lifelines, LoopKind, Message, Model, Operator};

/// A model's term, and what holds of all the terms that it can become.
pub(crate) struct Lowered {
    pub start: Term,
    /// The written steps that have each action.
    pub steps_with: FxHashMap<Action, Vec<Step>>,
    /// The lifelines on which two steps can be unordered.
    pub concurrent: Lifelines,
    pub has_sync: bool,
    pub has_head_first_loop: bool,
    /// How many actions a run can pass through without repeating one.
    pub extent: u32,
}

fn extent(interaction: &Interaction) -> u32 {
    match interaction {
        Interaction::Empty => 0,
        Interaction::Message(message) => 1 + message.to.len() as u32,
        Interaction::Loop(_, body) => extent(body),
        Interaction::Combined(Operator::Alt, operands) => operands.iter().map(extent).max().unwrap_or(0),
        Interaction::Combined(_, operands) => operands.iter().map(extent).sum(),
    }
}

impl Lowered {
    pub fn new(model: &Model, terms: &mut Terms) -> Self {
        let mut lowered = Self {
            start: Term::EMPTY,
            steps_with: FxHashMap::default(),
            concurrent: Lifelines::NONE,
            has_sync: false,
            has_head_first_loop: false,
            extent: extent(&model.interaction),
        };
        lowered.start = lowered.lower(&model.interaction, terms);
        lowered
    }

    fn lower(&mut self, interaction: &Interaction, terms: &mut Terms) -> Term {
        match interaction {
            Interaction::Empty => Term::EMPTY,
            Interaction::Message(message) => self.message(message, terms),
            Interaction::Loop(kind, body) => {
                let body = self.lower(body, terms);
                if *kind == LoopKind::Parallel {
                    self.concurrent |= terms[body].lifelines;
                }
                self.has_head_first_loop |= *kind == LoopKind::HeadFirst;
                terms.repeat(*kind, body)
            }
            Interaction::Combined(operator, operands) => {
                let operands: Vec<Term> = operands.iter().map(|operand| self.lower(operand, terms)).collect();
                self.combine(operator, &operands, terms)
            }
        }
    }

    fn combine(&mut self, operator: &Operator, operands: &[Term], terms: &mut Terms) -> Term {
        let (join, unordered) = match operator {
            Operator::Strict => (Join::STRICT, Lifelines::NONE),
            Operator::Seq => (Join::SEQ, Lifelines::NONE),
            Operator::Alt => (Join::ALT, Lifelines::NONE),
            Operator::Par => (Join::PAR, Lifelines::ALL),
            Operator::Coreg(region) => (terms.ordering(Lifelines::ALL - *region, 0), *region),
            Operator::Sync(shared) => {
                self.has_sync = true;
                let shared = terms.step(shared);
                let nested =
                    operands.iter().rev().copied().reduce(|right, left| terms.synchronise(shared, left, right));
                return nested.unwrap_or(Term::EMPTY);
            }
        };
        let mut seen = Lifelines::NONE;
        for &operand in operands {
            self.concurrent |= seen & terms[operand].lifelines & unordered;
            seen |= terms[operand].lifelines;
        }
        terms.join(join, operands)
    }

    fn message(&mut self, message: &Message, terms: &mut Terms) -> Term {
        let emission = message.from.lifeline().map(|lifeline| Action::new(lifeline, true, message.name));
        let recipients = message.to.iter().filter_map(|end| end.lifeline());
        let receptions = recipients.map(|lifeline| Action::new(lifeline, false, message.name));
        if message.is_synchronous {
            return self.leaf(Event::of(emission.into_iter().chain(receptions)), terms);
        }
        let emission = self.leaf(Event::of(emission), terms);
        let receptions: Vec<Term> = receptions.map(|action| self.leaf(Some(Event::single(action)), terms)).collect();
        let receptions = terms.join(Join::PAR, &receptions);
        terms.pair(Join::STRICT, emission, receptions)
    }

    fn leaf(&mut self, event: Option<Event>, terms: &mut Terms) -> Term {
        let Some(event) = event else { return Term::EMPTY };
        let step = terms.step(&event);
        for &action in event.actions() {
            let steps = self.steps_with.entry(action).or_default();
            if !steps.contains(&step) {
                steps.push(step);
            }
        }
        terms.intern(Node::Step(step))
    }
}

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
    /// In a diagram, an arrow to oneself is one step.
    is_diagram: bool,
    /// How many actions a run can pass through without repeating one.
    pub extent: u32,
}

/// The runs of an interaction that reach its end, and those that leave it by a `break`.
#[derive(Clone, Copy)]
struct Exits {
    ended: Term,
    broken: Term,
}

impl Exits {
    fn ended(term: Term) -> Self {
        Self { ended: term, broken: Term::IMPOSSIBLE }
    }

    fn either(self, terms: &mut Terms) -> Term {
        if self.broken == Term::IMPOSSIBLE { self.ended } else { terms.pair(Join::ALT, self.ended, self.broken) }
    }
}

/// The runs of a list of operands in which one of them breaks.
fn broken(join: Join, operands: &[Exits], terms: &mut Terms) -> Term {
    if operands.iter().all(|operand| operand.broken == Term::IMPOSSIBLE) {
        return Term::IMPOSSIBLE;
    }
    if join == Join::ALT {
        return terms.join(join, &operands.iter().map(|operand| operand.broken).collect::<Vec<_>>());
    }
    let mut later = Exits::ended(Term::EMPTY);
    for operand in operands.iter().rev() {
        // What runs beside a `break` goes on to its own end.
        let beside = if join == Join::PAR { later.either(terms) } else { Term::EMPTY };
        let here = terms.pair(join, operand.broken, beside);
        let further = terms.pair(join, operand.ended, later.broken);
        later.broken = terms.pair(Join::ALT, here, further);
        later.ended = terms.pair(join, operand.ended, later.ended);
    }
    later.broken
}

fn extent(interaction: &Interaction) -> u32 {
    match interaction {
        Interaction::Empty => 0,
        Interaction::Message(message) => 1 + message.to.len() as u32,
        Interaction::Step(event) => event.actions().len() as u32,
        Interaction::Loop(_, body) | Interaction::Break(body) => extent(body),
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
            is_diagram: model.signature.is_free_text,
            extent: extent(&model.interaction),
        };
        lowered.start = lowered.lower(&model.interaction, terms).either(terms);
        lowered
    }

    fn lower(&mut self, interaction: &Interaction, terms: &mut Terms) -> Exits {
        match interaction {
            Interaction::Empty => Exits::ended(Term::EMPTY),
            Interaction::Message(message) => Exits::ended(self.message(message, terms)),
            Interaction::Step(event) => Exits::ended(self.leaf(Some(event.clone()), terms)),
            Interaction::Break(body) => Exits { ended: Term::EMPTY, broken: self.lower(body, terms).either(terms) },
            Interaction::Loop(kind, body) => {
                let body = self.lower(body, terms);
                Exits::ended(self.repeat(*kind, body, terms))
            }
            Interaction::Combined(operator, operands) => {
                let operands: Vec<Exits> = operands.iter().map(|operand| self.lower(operand, terms)).collect();
                self.combine(operator, &operands, terms)
            }
        }
    }

    /// Concurrent instances have no last one, so there a `break` ends only its own.
    fn repeat(&mut self, kind: LoopKind, body: Exits, terms: &mut Terms) -> Term {
        if kind == LoopKind::Parallel {
            let body = body.either(terms);
            self.concurrent |= terms[body].lifelines;
            return terms.repeat(kind, body);
        }
        self.has_head_first_loop |= kind == LoopKind::HeadFirst;
        let rounds = terms.repeat(kind, body.ended);
        let last = terms.pair(Join::ALT, Term::EMPTY, body.broken);
        terms.pair(Join::of_loop(kind), rounds, last)
    }

    fn combine(&mut self, operator: &Operator, exits: &[Exits], terms: &mut Terms) -> Exits {
        let operands: Vec<Term> = exits.iter().map(|operand| operand.ended).collect();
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
                return Exits::ended(nested.unwrap_or(Term::EMPTY));
            }
        };
        let mut seen = Lifelines::NONE;
        for operand in exits {
            let lifelines = terms[operand.ended].lifelines | terms[operand.broken].lifelines;
            self.concurrent |= seen & lifelines & unordered;
            seen |= lifelines;
        }
        Exits { ended: terms.join(join, &operands), broken: broken(join, exits, terms) }
    }

    fn message(&mut self, message: &Message, terms: &mut Terms) -> Term {
        let emission = message.from.lifeline().map(|lifeline| Action::new(lifeline, true, message.name));
        let recipients = message.to.iter().filter_map(|end| end.lifeline());
        let receptions = recipients.map(|lifeline| Action::new(lifeline, false, message.name));
        if self.is_diagram && message.is_to_self() {
            return self.leaf(Event::of(emission), terms);
        }
        if message.is_synchronous {
            return self.leaf(Event::of(emission.into_iter().chain(receptions)), terms);
        }
        let emission = self.leaf(Event::of(emission), terms);
        let receptions: Vec<Term> = receptions.map(|action| self.leaf(Some(Event::single(action)), terms)).collect();
        let receptions = terms.join(Join::PAR, &receptions);
        let receptions = if message.may_be_lost { terms.pair(Join::ALT, receptions, Term::EMPTY) } else { receptions };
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

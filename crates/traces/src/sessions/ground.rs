//! Spells a model out in the letters of some logs.
//!
//! A parameter or a role is a variable. It belongs to the outermost loop that uses it outside its inner loops, or to the
//! whole model, and each run of that chooses its value. The choice is made as far in as possible, and among few values:
//! those that some letter has together with the values chosen so far, and one that no log shows. That loses no run,
//! since the value of a variable matters only where an event with it is seen.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use smallvec::SmallVec;

use super::{Alphabet, Letter, Replicas, Vocabulary};
use crate::model::{Action, End, Event, Interaction, Lifelines, Message, Model, Operator};

/// The most steps that a model is spelt out to.
const MOST_STEPS: usize = 2_000_000;
/// The value of a parameter that no log shows.
const UNSEEN: u32 = 0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    Role(usize),
    Parameter(usize),
}

type Variables = BTreeSet<Variable>;

/// A letter that can be one end of an arrow, if variables have these values.
struct Fit {
    arrow: usize,
    is_emission: bool,
    participant: usize,
    action: Action,
    needs: SmallVec<[(Variable, u32); 3]>,
}

impl Fit {
    fn need(&self, variable: Variable) -> Option<u32> {
        self.needs.iter().find(|(own, _)| *own == variable).map(|&(_, value)| value)
    }
}

/// A part of the model, with what it uses.
struct Part<'a> {
    interaction: &'a Interaction,
    operands: Vec<Part<'a>>,
    arrows: Range<usize>,
    uses: Variables,
    /// Outside its loops.
    uses_directly: Variables,
}

/// Those of some arrows, in the order of the arrows, that agree with the values so far.
type Fits<'f> = &'f [&'f Fit];

type Body<'b> = &'b dyn Fn(&mut Grounder<'_>, Fits<'_>, &Variables) -> Option<Interaction>;

struct Grounder<'a> {
    vocabulary: &'a Vocabulary<'a>,
    replicas: &'a Replicas,
    alphabet: &'a mut Alphabet,
    is_diagram: bool,
    /// Whether the logs say whom a message is to or from.
    has_peers: bool,
    /// The arrows whose emission the logs show anywhere, and those whose reception they do.
    shown: BTreeSet<(usize, bool)>,
    values: BTreeMap<Variable, u32>,
    steps: usize,
}

/// `None` if it is too large. Letters for what no log shows are added to the alphabet.
pub(super) fn interaction(
    model: &Model,
    vocabulary: &Vocabulary<'_>,
    replicas: &Replicas,
    alphabet: &mut Alphabet,
) -> Option<Interaction> {
    let is_diagram = model.signature.is_free_text;
    let has_peers = alphabet.letters.iter().any(|letter| letter.peer.is_some());
    let mut grounder = Grounder {
        vocabulary,
        replicas,
        alphabet,
        is_diagram,
        has_peers,
        shown: BTreeSet::new(),
        values: BTreeMap::new(),
        steps: 0,
    };
    let mut fits = Vec::new();
    (0..grounder.alphabet.letters.len()).for_each(|letter| grounder.add_fits(letter, &mut fits));
    fits.sort_by_key(|fit| fit.arrow);
    grounder.shown = fits.iter().map(|fit| (fit.arrow, fit.is_emission)).collect();
    let whole = grounder.part(&model.interaction, &mut 0);
    grounder.ground(&whole, &fits.iter().collect::<Vec<_>>(), &whole.uses_directly)
}

fn within<'f>(fits: Fits<'f>, arrows: Range<usize>) -> Fits<'f> {
    &fits[fits.partition_point(|fit| fit.arrow < arrows.start)..fits.partition_point(|fit| fit.arrow < arrows.end)]
}

impl Grounder<'_> {
    /// A role without a replica is one lifeline that has no events.
    fn replicas_of(&self, role: usize) -> Lifelines {
        let replicas = self.replicas.iter().filter(|(_, roles)| roles.contains(role));
        let replicas: Lifelines = replicas.map(|&(lifeline, _)| lifeline).collect();
        if replicas.is_empty() { Lifelines::only(role) } else { replicas }
    }

    /// Whether `lifeline` can be `participant`. For a role, that is added to what the fit needs.
    fn can_be(&self, lifeline: usize, participant: usize, fit: &mut Fit) -> bool {
        if !self.vocabulary.roles.contains(participant) {
            return lifeline == participant;
        }
        let role = Variable::Role(participant);
        let agrees = fit.need(role).is_none_or(|other| other == lifeline as u32);
        fit.needs.push((role, lifeline as u32));
        agrees && self.replicas_of(participant).contains(lifeline)
    }

    fn add_fits(&self, number: usize, fits: &mut Vec<Fit>) {
        let &Letter { lifeline, is_emission, meaning, peer, ref values } = &self.alphabet.letters[number];
        let meaning = &self.vocabulary.meanings[meaning];
        for &arrow in &meaning.arrows {
            let message = self.vocabulary.arrows[arrow];
            let others = message.actors(!is_emission);
            for participant in message.actors(is_emission).iter() {
                let given = meaning.parameters.iter().zip(values);
                let given =
                    given.filter(|&(parameter, &value)| value != UNSEEN && message.parameters.contains(parameter));
                let needs = given.map(|(&parameter, &value)| (Variable::Parameter(parameter), value)).collect();
                let mut fit =
                    Fit { arrow, is_emission, participant, action: Action::new(lifeline, is_emission, number), needs };
                // One row says little of a message to several.
                let addressed = peer.zip(others.iter().next()).filter(|_| others.len() == 1);
                if self.can_be(lifeline, participant, &mut fit)
                    && addressed.is_none_or(|(peer, other)| self.can_be(peer, other, &mut fit))
                {
                    fits.push(fit);
                }
            }
        }
    }

    fn part<'m>(&self, interaction: &'m Interaction, next_arrow: &mut usize) -> Part<'m> {
        let first_arrow = *next_arrow;
        let operands: Vec<Part<'m>> =
            interaction.operands().iter().map(|operand| self.part(operand, next_arrow)).collect();
        let mut uses: Variables = operands.iter().flat_map(|operand| &operand.uses).copied().collect();
        let mut uses_directly = operands.iter().flat_map(|operand| &operand.uses_directly).copied().collect();
        match interaction {
            Interaction::Loop(..) => uses_directly = Variables::new(),
            Interaction::Message(message) => {
                *next_arrow += 1;
                let roles = (message.actors(true) | message.actors(false)) & self.vocabulary.roles;
                uses.extend(roles.iter().map(Variable::Role));
                uses.extend(message.parameters.iter().copied().map(Variable::Parameter));
                uses_directly = uses.clone();
            }
            _ => {}
        }
        Part { interaction, operands, arrows: first_arrow..*next_arrow, uses, uses_directly }
    }

    /// `open` are the variables whose value is to be chosen within the part.
    fn ground(&mut self, part: &Part<'_>, fits: Fits<'_>, open: &Variables) -> Option<Interaction> {
        let fits = within(fits, part.arrows.clone());
        Some(match (part.interaction, open.intersection(&part.uses).next()) {
            (Interaction::Empty | Interaction::Step(_), _) => Interaction::Empty,
            (Interaction::Message(_) | Interaction::Loop(..), Some(&variable)) => {
                self.choose(variable, fits, open, &|grounder, fits, open| grounder.ground(part, fits, open))?
            }
            (Interaction::Message(message), None) => self.message(message, part.arrows.start, fits)?,
            (Interaction::Loop(kind, _), None) => {
                let body = &part.operands[0];
                let own =
                    body.uses_directly.iter().filter(|variable| !self.values.contains_key(variable)).copied().collect();
                Interaction::Loop(*kind, self.ground(body, fits, &own)?.into())
            }
            (Interaction::Break(_), _) => Interaction::Break(self.ground(&part.operands[0], fits, open)?.into()),
            (Interaction::Combined(operator, _), _) => self.list(operator, &part.operands, fits, open)?,
        })
    }

    /// Cuts a list into stretches that share no open variable.
    fn list(
        &mut self,
        operator: &Operator,
        parts: &[Part<'_>],
        fits: Fits<'_>,
        open: &Variables,
    ) -> Option<Interaction> {
        let mut last_uses = BTreeMap::new();
        for (index, part) in parts.iter().enumerate().filter(|_| !matches!(operator, Operator::Alt)) {
            last_uses.extend(open.intersection(&part.uses).map(|&variable| (variable, index)));
        }
        let mut operands = Vec::new();
        let mut start = 0;
        let mut end = 0;
        let mut shared = Variables::new();
        for (index, part) in parts.iter().enumerate() {
            for (&variable, &last) in part.uses.iter().filter_map(|variable| last_uses.get_key_value(variable)) {
                shared.extend((last > index).then_some(variable));
                end = end.max(last);
            }
            if index < end {
                continue;
            }
            let stretch = &parts[start..=index];
            operands.push(match std::mem::take(&mut shared).first() {
                None => self.ground(part, fits, open)?,
                Some(&variable) => {
                    let fits = within(fits, stretch[0].arrows.start..part.arrows.end);
                    self.choose(variable, fits, open, &|grounder, fits, open| {
                        grounder.list(operator, stretch, fits, open)
                    })?
                }
            });
            start = index + 1;
        }
        let operator = match operator {
            Operator::Coreg(region) => {
                Operator::Coreg(region.iter().fold(*region, |all, own| all | self.replicas_of(own)))
            }
            other => other.clone(),
        };
        Some(Interaction::of(operator, operands))
    }

    /// The choice among what `body` makes for each value of a variable.
    fn choose(&mut self, variable: Variable, fits: Fits<'_>, open: &Variables, body: Body<'_>) -> Option<Interaction> {
        let mut by_value: BTreeMap<u32, Vec<&Fit>> = match variable {
            Variable::Role(role) => {
                self.replicas_of(role).iter().map(|lifeline| (lifeline as u32, Vec::new())).collect()
            }
            Variable::Parameter(_) => [(UNSEEN, Vec::new())].into(),
        };
        let mut indifferent = Vec::new();
        for &fit in fits {
            fit.need(variable).map_or(&mut indifferent, |value| by_value.entry(value).or_default()).push(fit);
        }
        let mut open = open.clone();
        open.remove(&variable);
        let mut alternatives = Vec::new();
        for (value, mut fits) in by_value {
            fits.extend(&indifferent);
            fits.sort_by_key(|fit| fit.arrow);
            self.values.insert(variable, value);
            alternatives.push(body(self, &fits, &open)?);
        }
        self.values.remove(&variable);
        Some(Interaction::of(Operator::Alt, alternatives))
    }

    fn lifeline(&self, participant: usize) -> usize {
        self.values.get(&Variable::Role(participant)).map_or(participant, |&lifeline| lifeline as usize)
    }

    /// The actions that one end of an arrow can be: those of the logs, or else one that stands for what they lack.
    fn actions(&mut self, arrow: usize, is_emission: bool, participant: usize, fits: Fits<'_>) -> Vec<Action> {
        let own = fits.iter().filter(|fit| fit.is_emission == is_emission && fit.participant == participant);
        let mut actions: Vec<Action> = own.map(|fit| fit.action).collect();
        if actions.is_empty() {
            let message = self.vocabulary.arrows[arrow];
            let others = message.actors(!is_emission);
            let is_named = |other| self.has_peers || self.vocabulary.roles.contains(other);
            let peer =
                others.iter().next().filter(|&other| others.len() == 1 && !message.is_to_self() && is_named(other));
            actions.push(self.alphabet.action(Letter {
                lifeline: self.lifeline(participant),
                is_emission,
                meaning: arrow,
                peer: peer.map(|peer| self.lifeline(peer)),
                values: message.parameters.iter().map(|&own| self.values[&Variable::Parameter(own)]).collect(),
            }));
        }
        actions
    }

    fn message(&mut self, message: &Message, arrow: usize, fits: Fits<'_>) -> Option<Interaction> {
        let mut sender = message.from.lifeline();
        let mut recipients: Vec<usize> = message.to.iter().copied().filter_map(End::lifeline).collect();
        // An arrow to oneself is one line of a log, unless the logs show it both sent and received.
        if self.is_diagram && message.is_to_self() {
            let is_received = self.shown.contains(&(arrow, false));
            sender = sender.filter(|_| !is_received || self.shown.contains(&(arrow, true)));
            recipients.retain(|_| is_received);
        }
        let ends =
            sender.map(|sender| (true, sender)).into_iter().chain(recipients.into_iter().map(|own| (false, own)));
        let ends: Vec<Vec<Action>> =
            ends.map(|(is_emission, own)| self.actions(arrow, is_emission, own, fits)).collect();
        let counts = ends.iter().map(Vec::len);
        let steps = if message.is_synchronous { counts.fold(1, usize::saturating_mul) } else { counts.sum() };
        self.steps = Some(self.steps.saturating_add(steps.max(1))).filter(|&steps| steps <= MOST_STEPS)?;
        let any_of =
            |events: Vec<Event>| Interaction::of(Operator::Alt, events.into_iter().map(Interaction::Step).collect());
        let ends = ends.into_iter().map(|actions| actions.into_iter().map(Event::single).collect::<Vec<_>>());
        if message.is_synchronous {
            let together = |all: Vec<Event>, own: Vec<Event>| {
                all.iter().flat_map(|all| own.iter().map(|own| all.with(own))).collect()
            };
            return Some(any_of(ends.reduce(together).unwrap_or_default()));
        }
        let mut ends = ends.map(any_of);
        let emission = sender.and_then(|_| ends.next()).unwrap_or(Interaction::Empty);
        let receptions = Interaction::of(Operator::Par, ends.collect());
        let receptions = if message.may_be_lost { receptions.optional() } else { receptions };
        Some(Interaction::Combined(Operator::Strict, vec![emission, receptions]))
    }
}

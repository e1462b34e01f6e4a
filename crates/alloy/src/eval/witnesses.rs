//! The witnesses of a trace that the solver has none for, or none to show: those under temporal operators or in a
//! disjunction. They are found afterwards, by following the reasons for which the goal and the facts hold.
//!
//! A formula is entered only with the truth value that it has there. So a witness does decide its quantifier, at its
//! position and given the witnesses around it.

use std::collections::BTreeMap;

use smallscope_alloy_syntax::ast::{Binary, Binder, Quantifier, TemporalUnary, Unary};
use smallscope_core::{Budget, Stop};

use super::formulas::Level;
use super::time::seeks;
use super::{Evaluator, Stance, TOP};
use crate::model::{BindingsId, Command, ExprId, Model, Op, VariableId};
use crate::scene::witness_prefix;
use crate::{Bounds, Instance, Options, Tuples};

/// The witnesses of one quantifier, reached through one chain of calls.
pub(crate) struct Sighting {
    /// What their names start with.
    pub prefix: String,
    /// The calls, and then the quantifier.
    site: Vec<ExprId>,
    variables: Vec<VariableId>,
    /// It is under no temporal operator, so that its witnesses belong to the whole trace.
    is_timeless: bool,
    /// A value for each variable, by position. Never empty.
    found: BTreeMap<usize, Vec<Tuples>>,
}

impl Sighting {
    /// Under a past operator, a quantifier may first have a witness when the loop comes round again.
    pub fn states_needed(&self) -> usize {
        self.found.keys().next().map_or(0, |first| first + 1)
    }

    /// Each variable's value at the first positions. It is empty where the quantifier needs no witness.
    pub fn values(&self, length: usize) -> impl Iterator<Item = (VariableId, Vec<Tuples>)> {
        let first = self.found.values().next().into_iter().flatten();
        self.variables.iter().zip(first).enumerate().map(move |(index, (&variable, first))| {
            let at = |position: usize| match self.found.get(&position) {
                Some(values) => values[index].clone(),
                None if self.is_timeless => first.clone(),
                None => Tuples::collect(first.arity, []),
            };
            (variable, (0..length).map(at).collect())
        })
    }
}

/// Those of the goal come first. A static instance has none.
pub(crate) fn sightings(
    model: &Model,
    command: &Command,
    bounds: &Bounds,
    instance: &Instance,
    options: Options,
    budget: &Budget,
) -> Result<Vec<Sighting>, Stop> {
    if instance.lasso.is_none() {
        return Ok(Vec::new());
    }
    // An invariant speaks of all atoms of a signature, and so has no one witness.
    let facts = model.facts.iter().filter(|fact| !fact.invariant).map(|fact| (fact.body, &fact.name));
    let paragraphs: Vec<_> = [(command.goal, &command.label)].into_iter().chain(facts).collect();
    let mut evaluator = Evaluator::new(model, bounds, instance, options, budget, paragraphs.iter().map(|each| each.0));
    let mut sightings = Vec::new();
    for &(formula, name) in &paragraphs {
        let mut walk = Walk { paragraph: name, calls: Vec::new(), sightings: &mut sightings };
        evaluator.account_for(formula, Reason { truth: true, stance: TOP, is_timeless: true }, &mut walk)?;
    }
    Ok(sightings)
}

struct Walk<'a> {
    paragraph: &'a str,
    calls: Vec<ExprId>,
    sightings: &'a mut Vec<Sighting>,
}

/// What is known of the formula that is entered.
#[derive(Clone, Copy)]
struct Reason {
    truth: bool,
    stance: Stance,
    is_timeless: bool,
}

impl Reason {
    fn negated(self) -> Self {
        Self { truth: !self.truth, stance: self.stance.negated(), ..self }
    }
}

impl Evaluator<'_> {
    fn account_for(&mut self, id: ExprId, reason: Reason, walk: &mut Walk<'_>) -> Result<(), Stop> {
        self.step()?;
        let model = self.model;
        let operands = model[id].operands.as_slice();
        match model[id].op {
            Op::Expansion | Op::Mark(_) => self.account_for(operands[0], reason, walk),
            Op::NOT => self.account_for(operands[0], reason.negated(), walk),
            op @ (Op::And | Op::Or) => {
                let members: Vec<_> = operands.iter().map(|&member| (member, reason)).collect();
                self.account_for_members(&members, reason.truth == (op == Op::And), walk)
            }
            Op::Binary(Binary::Implies) => {
                self.account_for_members(&[(operands[1], reason), (operands[0], reason.negated())], !reason.truth, walk)
            }
            Op::Binary(Binary::Iff) => {
                operands.iter().try_for_each(|&side| self.account_for_either(side, reason, walk).map(drop))
            }
            Op::IfElse => {
                let is_met = self.account_for_either(operands[0], reason, walk)?;
                self.account_for_members(&[(operands[if is_met { 1 } else { 2 }], reason)], false, walk)
            }
            Op::Let(variable) => {
                let value = self.arguments(&operands[..1], operands[1], reason.stance)?;
                self.binding(&[variable], value, |this| this.account_for(operands[1], reason, walk))
            }
            // The library's variables mean nothing to the user.
            Op::Call(function) if model.module_in(model[function].span.file).is_some() => {
                let body = model[function].body;
                let arguments = self.arguments(operands, body, reason.stance)?;
                walk.calls.push(id);
                self.binding(&model[function].parameters, arguments, |this| this.account_for(body, reason, walk))?;
                walk.calls.pop();
                Ok(())
            }
            Op::Bind(Binder::Quantifier(word), bindings) => match (word, reason.truth) {
                (Quantifier::Some | Quantifier::One, true) | (Quantifier::All, false) => {
                    self.account_for_binder(id, bindings, reason, walk)
                }
                (Quantifier::No, false) => self.account_for_binder(id, bindings, reason.negated(), walk),
                _ => Ok(()),
            },
            op if op.is_temporal() => self.account_in_time(op, operands, reason, walk),
            _ => Ok(()),
        }
    }

    /// Enters all of them, or else the first that has its truth value.
    fn account_for_members(
        &mut self,
        members: &[(ExprId, Reason)],
        needs_all: bool,
        walk: &mut Walk<'_>,
    ) -> Result<(), Stop> {
        for &(member, reason) in members {
            if needs_all {
                self.account_for(member, reason, walk)?;
            } else if self.holds(member, reason.stance)? == reason.truth {
                return self.account_for(member, reason, walk);
            }
        }
        Ok(())
    }

    /// Enters a formula with whichever truth value it has, and returns that.
    fn account_for_either(&mut self, id: ExprId, reason: Reason, walk: &mut Walk<'_>) -> Result<bool, Stop> {
        let stance = reason.stance.exact();
        let truth = self.holds(id, stance)?;
        self.account_for(id, Reason { truth, stance, ..reason }, walk).map(|()| truth)
    }

    fn account_in_time(
        &mut self,
        op: Op,
        operands: &[ExprId],
        reason: Reason,
        walk: &mut Walk<'_>,
    ) -> Result<(), Stop> {
        let now = self.position;
        let reason = Reason { stance: Stance { outermost: false, ..reason.stance }, is_timeless: false, ..reason };
        // Enters a formula if it has the whole's truth value there, and says whether it has.
        let mut enter = |this: &mut Self, position: usize, id: ExprId, is_known: bool| {
            let agrees = is_known || this.holds_at(position, id, reason.stance)? == reason.truth;
            if agrees {
                this.moved_to(position, |this| this.account_for(id, reason, walk))?;
            }
            Ok::<_, Stop>(agrees)
        };
        let last = operands[operands.len() - 1];
        match op {
            Op::Unary(Unary::Temporal(TemporalUnary::After)) => _ = enter(self, now + 1, last, true)?,
            Op::Unary(Unary::Temporal(TemporalUnary::Before)) if now == 0 => {}
            Op::Unary(Unary::Temporal(TemporalUnary::Before)) => _ = enter(self, now - 1, last, true)?,
            Op::Then => {
                for (position, &member) in (now..).zip(operands) {
                    if enter(self, position, member, reason.truth)? && !reason.truth {
                        break;
                    }
                }
            }
            // One position decides, and a first operand holds the way open until then.
            _ if reason.truth == seeks(op) => {
                for position in self.positions(op) {
                    if enter(self, position, last, false)? {
                        break;
                    }
                    if let [first, _] = *operands {
                        enter(self, position, first, true)?;
                    }
                }
            }
            // Every position counts, until a first operand ends that.
            _ => {
                for position in self.positions(op) {
                    enter(self, position, last, true)?;
                    if operands.len() == 2 && enter(self, position, operands[0], false)? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// `reason` is the body's, under the binding that is sought.
    fn account_for_binder(
        &mut self,
        id: ExprId,
        bindings: BindingsId,
        reason: Reason,
        walk: &mut Walk<'_>,
    ) -> Result<(), Stop> {
        let model = self.model;
        let operands = &model[id].operands;
        let body = operands[operands.len() - 1];
        let site = [&walk.calls[..], &[id]].concat();
        let known = walk.sightings.iter().position(|sighting| sighting.site == site);
        if known.is_some_and(|known| walk.sightings[known].found.contains_key(&self.position)) {
            return Ok(());
        }
        let levels = self.levels(bindings, operands);
        let variables: Vec<VariableId> = levels.iter().map(|level| level.0).collect();
        let unbound = vec![Tuples::default().into(); levels.len()];
        let found = self.binding(&variables, unbound, |this| this.deciding_binding(id, &levels, body, reason))?;
        let Some((values, is_shown)) = found else { return Ok(()) };
        if !is_shown {
            let function = walk.calls.last().and_then(|&call| match model[call].op {
                Op::Call(function) => Some(model[function].name.as_str()),
                _ => None,
            });
            let index = known.unwrap_or_else(|| {
                walk.sightings.push(Sighting {
                    prefix: witness_prefix(function.unwrap_or(walk.paragraph)),
                    site,
                    variables: variables.clone(),
                    is_timeless: reason.is_timeless,
                    found: BTreeMap::new(),
                });
                walk.sightings.len() - 1
            });
            walk.sightings[index].found.insert(self.position, values.clone());
        }
        let values = values.into_iter().map(Into::into).collect();
        self.binding(&variables, values, |this| this.account_for(body, reason, walk))
    }

    /// With whether it is a witness of the solver's that is shown anyway. Those are tried first.
    fn deciding_binding(
        &mut self,
        binder: ExprId,
        levels: &[Level],
        body: ExprId,
        Reason { truth, stance, .. }: Reason,
    ) -> Result<Option<(Vec<Tuples>, bool)>, Stop> {
        let instance = self.instance;
        for witness in instance.witnesses.iter().filter(|witness| witness.binder == binder) {
            if self.bind_witness(witness, levels, stance)? && self.holds(body, stance)? == truth {
                let values = witness.values.iter().map(|(_, value)| value.clone()).collect();
                return Ok(Some((values, witness.prefix.is_some())));
            }
        }
        let mut found = None;
        if levels.iter().all(|level| self.model.binds_one_atom(level.1)) {
            let stance = Stance { outermost: false, ..stance };
            self.any_binding(levels, &mut Vec::new(), false, stance, &mut |this, atoms| {
                if this.holds(body, stance)? == truth {
                    found = Some((atoms.iter().map(|&atom| Tuples::collect(1, [atom])).collect(), false));
                }
                Ok(found.is_some())
            })?;
        }
        Ok(found)
    }
}

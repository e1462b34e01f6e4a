//! Derivations, and the attempts at a goal that has none, as rows of text.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallscope_core::Stop;

use super::{Context, Interpreter, Outcome, State, enter};
use crate::program::{ClauseId, Goal};
use crate::value::{Name, Printer, Value};
use crate::{Reason, Step};

/// A failure can branch at every clause, so its explanation stops here.
const MOST_STEPS: usize = 120;

pub(crate) struct Explainer<'i, 'a> {
    pub interpreter: &'i mut Interpreter<'a>,
    pub printer: Printer<'a>,
    pub steps: Vec<Step>,
    /// The names of the instance, from its first variable on. A binder that was matched with one is spelt like it.
    pub names: Vec<Name>,
}

/// For each name that was matched with one of `names`, directly or not, the spelling of the first such.
fn spellings(names: &[Name], matched: &[[Name; 2]]) -> FxHashMap<Name, Arc<str>> {
    let mut neighbours = FxHashMap::<&Name, Vec<&Name>>::default();
    for [this, that] in matched {
        neighbours.entry(this).or_default().push(that);
        neighbours.entry(that).or_default().push(this);
    }
    let mut spellings = FxHashMap::default();
    for first in names {
        let mut pending = vec![first];
        while let Some(name) = pending.pop() {
            if !spellings.contains_key(name) {
                spellings.insert(name.clone(), first.text.clone());
                pending.extend(neighbours.get(name).into_iter().flatten());
            }
        }
    }
    spellings
}

impl<'a> Explainer<'_, 'a> {
    /// The values, with each binder spelt as the one that it came from.
    pub fn respelt(&mut self, values: Vec<Value>, state: &State<'a>) -> Vec<Value> {
        let spellings = spellings(&self.names, &state.constraints.matched_binders);
        self.printer.respelt(values, |name| spellings.get(name).cloned())
    }

    fn add(&mut self, goal: &Goal, context: &Context<'a>, state: &State<'a>, holds: bool, reason: Reason) {
        let mut locals: Vec<Value> = context.locals.iter().map(|value| state.constraints.apply(value)).collect();
        // A quantifier's name is printed apart from these, and could get the same spelling.
        if !goal.terms().is_empty() {
            let free = goal.free_locals();
            let respelt = self.respelt(free.iter().map(|local| locals[local.index()].clone()).collect(), state);
            free.iter().zip(respelt).for_each(|(local, value)| locals[local.index()] = value);
        }
        self.steps.push(Step { depth: context.depth, goal: self.printer.goal(goal, &locals), holds, reason });
    }

    pub fn unexplained(&mut self, goal: &Goal, context: &Context<'a>, state: &State<'a>) {
        self.add(goal, context, state, false, Reason::NotShown);
    }

    fn reason(&self, clause: Option<ClauseId>) -> Reason {
        clause.and_then(|clause| self.interpreter.definitions[clause].span).map_or(Reason::BuiltIn, Reason::Clause)
    }

    /// Adds all that the state has proved, and takes it out of the state.
    pub fn derivation(&mut self, state: &mut State<'a>) {
        let mut hidden_below = u32::MAX;
        for proved in std::mem::take(&mut state.derivation) {
            // An equation that holds has the same text on both sides.
            if proved.context.depth > hidden_below || matches!(proved.goal, Goal::Equal(..)) {
                continue;
            }
            let reason = match self.reason(proved.clause) {
                Reason::Clause(span) if proved.escapes => Reason::Escape(span),
                reason => reason,
            };
            // The inside of a derived predicate is not the user's to mend.
            hidden_below = if reason == Reason::BuiltIn { proved.context.depth } else { u32::MAX };
            self.add(proved.goal, &proved.context, state, true, reason);
        }
    }

    /// Adds the proofs of as many of the goals as have one, and why the next has none. The whole must fail finitely.
    /// Returns whether a cut was passed.
    pub fn failure(&mut self, goals: &[&'a Goal], context: &Context<'a>, state: &State<'a>) -> Result<bool, Stop> {
        let mut proved = 0;
        let mut reached = state.clone();
        while proved + 1 < goals.len()
            && let Outcome::Proved(further) = self.interpreter.prove(&goals[..=proved], context, state)?
        {
            proved += 1;
            reached = further;
        }
        self.derivation(&mut reached);
        let Some(goal) = goals.get(proved) else { return Ok(false) };
        Ok(self.failing(goal, context, reached)? | goals[..proved].iter().any(|goal| goal.has_cut()))
    }

    fn failing(&mut self, goal: &'a Goal, context: &Context<'a>, mut state: State<'a>) -> Result<bool, Stop> {
        match goal {
            Goal::Call(..) => self.attempts(goal, context, &state)?,
            Goal::Or(branches) if !branches.is_empty() => {
                for branch in branches {
                    if self.failing(branch, context, state.clone())? {
                        return Ok(true);
                    }
                }
            }
            Goal::If(parts) => {
                let (state, branch) = match self.interpreter.prove(&[&parts[0]], context, &state)? {
                    Outcome::Proved(proved) => (proved, &parts[1]),
                    _ => (state, &parts[2]),
                };
                return self.failure(&[branch], context, &state);
            }
            _ => match enter(goal, context, &mut state.constraints) {
                Some((context, parts)) => return self.failure(&parts, &context, &state),
                None => self.add(goal, context, &state, false, Reason::BuiltIn),
            },
        }
        Ok(false)
    }

    /// One row for each clause whose head fits, with the premise at which it fails.
    fn attempts(&mut self, call: &'a Goal, context: &Context<'a>, state: &State<'a>) -> Result<(), Stop> {
        let before = self.steps.len();
        for &clause in self.interpreter.clauses(call) {
            let mut attempt = state.clone();
            let Some(inner) = self.interpreter.apply(clause, None, call, context, &mut attempt) else { continue };
            let reason = if self.steps.len() < MOST_STEPS { self.reason(Some(clause)) } else { Reason::NotShown };
            self.add(call, context, state, false, reason);
            let body = &self.interpreter.definitions[clause].body;
            if !matches!(reason, Reason::Clause(_)) || self.failure(&[body], &inner, &attempt)? {
                break;
            }
        }
        if self.steps.len() == before {
            self.add(call, context, state, false, Reason::NoClause);
        }
        Ok(())
    }
}

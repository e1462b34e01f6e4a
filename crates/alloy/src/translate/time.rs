//! Temporal operators on a lasso whose loop the solver chooses (Biere, Heljanko, Junttila, Latvala and Schuppan,
//! "Linear Encodings of Bounded LTL Model Checking", 2006).
//!
//! A formula that only looks a fixed number of states ahead reads them directly, even past the lasso's end, where
//! they are tied to the loop. Its circuit is then the same for every length, and the solver keeps what it has learnt.

use std::sync::Arc;

use smallscope_alloy_syntax::ast::{Binary, TemporalBinary, TemporalUnary, Unary};
use smallscope_sat::Lit;

use super::{Freedom, Marks, Meaning, Place, Translator, Value};
use crate::Halt;
use crate::model::{ExprId, Op, Reach, Timing, VariableId};

/// A position of the infinite word. Past operators can tell the laps of the loop apart.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Moment {
    pub state: usize,
    pub lap: u32,
}

/// What holds in every instance, whatever the length of its lasso.
#[derive(Default)]
pub(crate) struct Necessities {
    pub constant: Vec<Lit>,
    pub initial: Vec<Lit>,
    /// Each holds one formula, state by state.
    pub always: Vec<Vec<Lit>>,
    pub eventually: Vec<Vec<Lit>>,
}

/// An argument or a `let` value that is read wherever and whenever its name is.
pub(super) struct Deferred {
    expr: ExprId,
    captured: Vec<(VariableId, Option<super::Binding>)>,
    pub timing: Timing,
}

impl Translator<'_> {
    /// Makes the next formulas speak of a lasso with one state for each of `loops`, of which the true one is its loop's start.
    pub(crate) fn set_lasso(&mut self, loops: Vec<Lit>) {
        self.loops = loops;
    }

    /// Makes `roots`, and all that they reach, speak of a lasso from [`super::Algebra::declare_lasso`], if there is one.
    pub fn close_lasso(&mut self, loops: &[Lit], roots: &[ExprId]) {
        if !loops.is_empty() {
            self.memory.timings = self.model.timings(roots, matches!(self.marks, Marks::Holes(_)));
            self.loops = loops.to_vec();
            self.is_closed = true;
        }
    }

    /// Makes the next expressions speak of a state, when the trace first comes to it.
    pub fn move_to(&mut self, state: usize) -> Result<(), Halt> {
        self.set_moment(Moment { state, lap: 0 })
    }

    /// Like [`Self::require_expanded`], at every position.
    pub fn require_expanded_always(&mut self, formula: ExprId) -> Result<Lit, Halt> {
        let place = Place { positive: true, freedom: Freedom::Repeated };
        if self.timing(formula).reach == Reach::Constant {
            self.require_expanded(&[formula])
        } else {
            self.throughout(formula, true, place)
        }
    }

    fn may_read_past_end(&self, id: ExprId) -> bool {
        !self.is_closed && self.timing(id).reach < Reach::Trace
    }

    #[inline]
    pub(super) fn timing(&self, id: ExprId) -> Timing {
        let Some(&own) = self.memory.timings.get(id.index()) else { return Timing::default() };
        let deferred = self.model[id].free.iter().filter_map(|free| match &self.bindings[free.index()] {
            Some((Meaning::Name(deferred), _)) => Some(deferred.timing),
            _ => None,
        });
        own.around(deferred.fold(Timing::default(), Timing::beside))
    }

    /// What a variable stands for, if `argument` may be read at another time within `body`.
    pub(super) fn deferred(&mut self, argument: ExprId, body: ExprId) -> Option<super::Binding> {
        let timing = self.timing(argument);
        if timing.reach == Reach::Constant || !self.memory.timings[body.index()].shifts {
            return None;
        }
        let captured =
            self.model[argument].free.iter().map(|&free| (free, self.bindings[free.index()].clone())).collect();
        let key = (argument, self.identities(argument));
        let unused = self.memory.unused_identity();
        let identity = *self.memory.names.entry(key).or_insert(unused);
        Some((Meaning::Name(Deferred { expr: argument, captured, timing }.into()), identity))
    }

    pub(super) fn force(&mut self, deferred: &Deferred, place: Place) -> Result<Value, Halt> {
        self.with_bindings(deferred.captured.iter().cloned(), deferred.expr, self.exactly(place))
    }

    pub(super) fn set_moment(&mut self, moment: Moment) -> Result<(), Halt> {
        self.now = moment;
        Ok(self.algebra.enter(self.model, moment.state)?)
    }

    pub(super) fn at(&mut self, moment: Moment, id: ExprId, place: Place) -> Result<Value, Halt> {
        let outer = self.now;
        self.set_moment(moment)?;
        let value = self.value(id, place, usize::MAX)?;
        self.set_moment(outer).map(|()| value)
    }

    /// The value of `id` one step from now.
    fn next(&mut self, id: ExprId, place: Place) -> Result<Value, Halt> {
        let Moment { state, lap } = self.now;
        let loops = self.loops.clone();
        if self.may_read_past_end(id) {
            return self.at(Moment { state: state + 1, lap }, id, place);
        }
        let place = place.at_most(Freedom::Repeated);
        if state + 1 < loops.len() {
            return self.at(Moment { state: state + 1, lap }, id, place);
        }
        let mut chosen = self.at(Moment { state: 0, lap: lap + 1 }, id, place)?;
        for (state, &starts_loop) in loops.iter().enumerate().skip(1) {
            let value = self.at(Moment { state, lap: lap + 1 }, id, place)?;
            chosen = self.algebra.apply(Op::IfElse, &[starts_loop.into(), value, chosen], place.positive)?;
        }
        Ok(chosen)
    }

    /// What held one step before `moment`, given what holds at each moment. Nothing did before the first.
    fn previous(
        &mut self,
        moment: Moment,
        mut holds: impl FnMut(&mut Self, Moment) -> Result<Lit, Halt>,
    ) -> Result<Lit, Halt> {
        let Moment { state, lap } = moment;
        let straight = if state == 0 { Lit::FALSE } else { holds(self, Moment { state: state - 1, lap })? };
        if lap == 0 {
            return Ok(straight);
        }
        let around = holds(self, Moment { state: self.loops.len() - 1, lap: lap - 1 })?;
        Ok(self.algebra.circuit.if_else(self.loops[state], around, straight))
    }

    pub(super) fn temporal(&mut self, id: ExprId, place: Place) -> Result<Value, Halt> {
        use {TemporalBinary::*, TemporalUnary::*};
        let op = self.model[id].op;
        let operands = &self.model[id].operands;
        let repeated = place.at_most(Freedom::Repeated);
        Ok(match op {
            Op::Unary(Unary::Prime) => self.next(operands[0], self.exactly(place))?,
            Op::Unary(Unary::Temporal(After)) => self.next(operands[0], repeated)?,
            Op::Then => self.sequence(operands, repeated)?.into(),
            Op::Unary(Unary::Temporal(Before)) => {
                self.previous(self.now, |this, moment| Ok(this.at(moment, operands[0], repeated)?.truth()))?.into()
            }
            Op::Unary(Unary::Temporal(word @ (Always | Eventually)))
                if self.now == Moment::default() && self.timing(id).past == 0 =>
            {
                self.throughout(operands[0], word == Always, place)?.into()
            }
            _ => {
                let is_dual = matches!(
                    op,
                    Op::Unary(Unary::Temporal(Always | Historically))
                        | Op::Binary(Binary::Temporal(Releases | Triggered))
                );
                let key = (id, repeated, self.identities(id));
                let table = match self.tables.get(&key) {
                    Some(table) => table.clone(),
                    None => self.fixpoint(id, is_dual, repeated)?,
                };
                let holds = table[self.now.lap as usize][self.now.state];
                self.tables.insert(key, table);
                holds.negated_if(is_dual).into()
            }
        })
    }

    /// `p; q; r` is `p and after (q and after r)`.
    fn sequence(&mut self, members: &[ExprId], place: Place) -> Result<Lit, Halt> {
        let start = self.now;
        let mut parts = Vec::new();
        // The moments that the next member may be at, each with the condition under which it is.
        let mut moments = vec![(start, Lit::TRUE)];
        for (offset, &member) in members.iter().enumerate() {
            if self.may_read_past_end(member) {
                parts.push(self.at(Moment { state: start.state + offset, ..start }, member, place)?.truth());
            } else {
                for &(moment, condition) in &moments {
                    let holds = self.at(moment, member, place)?.truth();
                    parts.push(self.algebra.circuit.implies(condition, holds));
                }
            }
            moments = self.successors(&moments);
        }
        Ok(self.algebra.circuit.all(parts))
    }

    fn successors(&mut self, moments: &[(Moment, Lit)]) -> Vec<(Moment, Lit)> {
        let mut later: Vec<(Moment, Lit)> = Vec::new();
        for &(Moment { state, lap }, condition) in moments {
            let around = self.loops.iter().enumerate().map(|(state, &starts)| (Moment { state, lap: lap + 1 }, starts));
            let steps: Vec<_> = if state + 1 < self.loops.len() {
                vec![(Moment { state: state + 1, lap }, Lit::TRUE)]
            } else {
                around.collect()
            };
            for (moment, is_taken) in steps {
                let reached = self.algebra.circuit.and(condition, is_taken);
                match later.iter_mut().find(|known| known.0 == moment) {
                    Some(known) => known.1 = self.algebra.circuit.or(known.1, reached),
                    None => later.push((moment, reached)),
                }
            }
        }
        later
    }

    /// A literal that can be true just where the formula holds at every position.
    pub(crate) fn require_always(&mut self, formula: ExprId) -> Result<Lit, Halt> {
        let place = Place { positive: true, freedom: Freedom::Required };
        if self.timing(formula).reach == Reach::Constant {
            self.require(&[formula])
        } else {
            self.throughout(formula, true, place)
        }
    }

    /// `always` or `eventually` at the first position, from which every moment lies ahead.
    fn throughout(&mut self, formula: ExprId, is_always: bool, place: Place) -> Result<Lit, Halt> {
        let timing = self.timing(formula);
        let mut lits = Vec::new();
        for lap in 0..=timing.past {
            let mut is_visited = Lit::constant(lap == 0);
            for state in 0..self.loops.len() {
                is_visited = self.algebra.circuit.or(is_visited, self.loops[state]);
                let holds = self.at(Moment { state, lap }, formula, place.at_most(Freedom::Repeated))?.truth();
                lits.push(self.algebra.circuit.implies(is_visited, holds.negated_if(!is_always)));
            }
        }
        if place.freedom == Freedom::Required && timing.reach < Reach::Trace {
            let is_invariant = is_always == place.positive;
            let list = if is_invariant { &mut self.necessities.always } else { &mut self.necessities.eventually };
            list.push(lits.iter().map(|lit| lit.negated_if(!is_invariant)).collect());
        }
        Ok(self.algebra.circuit.all(lits).negated_if(!is_always))
    }

    /// `p until q` or `p since q` at every lap and state. The unary operators have true for `p`, and a dual negates both.
    fn fixpoint(&mut self, id: ExprId, is_dual: bool, place: Place) -> Result<Arc<[Vec<Lit>]>, Halt> {
        let operands = &self.model[id].operands;
        let length = self.loops.len();
        let last_lap = self.timing(id).past;
        let step = |this: &mut Self, moment: Moment, onward: Lit| -> Result<Lit, Halt> {
            let mut operand = |id: &ExprId| Ok::<_, Halt>(this.at(moment, *id, place)?.truth().negated_if(is_dual));
            let meanwhile = operands[..operands.len() - 1].first().map_or(Ok(Lit::TRUE), &mut operand)?;
            let goal = operand(&operands[operands.len() - 1])?;
            let continues = this.algebra.circuit.and(meanwhile, onward);
            Ok(this.algebra.circuit.or(goal, continues))
        };
        let mut table = vec![vec![Lit::FALSE; length]; last_lap as usize + 1];
        if self.model[id].op.is_past() {
            for moment in (0..=last_lap).flat_map(|lap| (0..length).map(move |state| Moment { state, lap })) {
                let before = self.previous(moment, |_, earlier| Ok(table[earlier.lap as usize][earlier.state]))?;
                table[moment.lap as usize][moment.state] = step(self, moment, before)?;
            }
            return Ok(table.into());
        }
        // The last lap is done twice: first as if nothing came after it, which is what its own successor can rely on.
        let mut following = vec![Lit::FALSE; length];
        for lap in [last_lap].into_iter().chain((0..=last_lap).rev()) {
            let starts: Vec<Lit> = self
                .loops
                .iter()
                .zip(&following)
                .map(|(&starts, &holds)| self.algebra.circuit.and(starts, holds))
                .collect();
            let mut onward = self.algebra.circuit.any(starts);
            for state in (0..length).rev() {
                onward = step(self, Moment { state, lap }, onward)?;
                following[state] = onward;
            }
            table[lap as usize].clone_from(&following);
        }
        Ok(table.into())
    }
}

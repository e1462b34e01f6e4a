//! The abilities that stand inside formulas: premises and steps, each under the quantifiers around it.

use smallscope_alloy_syntax::ast::{Binary, Binder, Quantifier, TemporalUnary, Unary};

use super::{Abilities, EVENTUALLY, Kind, SOME};
use crate::model::{ExprId, Op};

/// How many calls deep the disjuncts of a step are looked for.
const MOST_CALLS: usize = 3;
/// Macros can make a short text stand for any number of parts.
const MOST_ABILITIES: usize = 200;

/// An operator with all its operands but the last, which is the part.
type Wrapper = (Op, Vec<ExprId>);

impl Abilities {
    pub(super) fn add_premises(&mut self, owner: &str, formula: ExprId) {
        self.premises(owner, formula, &mut Vec::new());
    }

    pub(super) fn add_steps(&mut self) {
        for fact in self.model.facts.clone() {
            if self.model.module_in(self.model[fact.body].span.file).is_some() && !fact.invariant {
                self.steps(&fact.name, fact.body, &mut Vec::new(), false, MOST_CALLS);
            }
        }
    }

    fn add_part(&mut self, kind: Kind, owner: &str, part: ExprId, mut goal: ExprId, around: &[Wrapper]) {
        for (op, operands) in around.iter().rev() {
            goal = self.formula(*op, &[&operands[..], &[goal]].concat());
        }
        self.add(kind, owner, self.model[part].span, goal);
    }

    /// What asks for some occasion on which the last operand of a quantifier, a `let` or a temporal operator is read.
    fn occasion(&self, id: ExprId) -> Option<Wrapper> {
        let expr = &self.model[id];
        let leading = expr.operands.split_last()?.1.to_vec();
        match expr.op {
            Op::Bind(Binder::Quantifier(_), bindings) => Some((Op::Bind(SOME, bindings), leading)),
            Op::Let(_) | Op::Unary(Unary::Temporal(TemporalUnary::After)) => Some((expr.op, leading)),
            Op::Unary(Unary::Temporal(TemporalUnary::Always | TemporalUnary::Eventually)) => {
                Some((EVENTUALLY, leading))
            }
            _ => None,
        }
    }

    fn premises(&mut self, owner: &str, id: ExprId, around: &mut Vec<Wrapper>) {
        let expr = self.model[id].clone();
        if self.list.len() >= MOST_ABILITIES || !expr.ty.is_formula {
            return;
        }
        let wrapper = match expr.op {
            Op::And | Op::NOT | Op::Mark(_) | Op::Expansion => {
                return expr.operands.iter().for_each(|&operand| self.premises(owner, operand, around));
            }
            Op::Binary(Binary::Implies) => {
                self.add_part(Kind::Premise, owner, expr.operands[0], expr.operands[0], around);
                (Op::And, vec![expr.operands[0]])
            }
            _ => {
                let Some(wrapper) = self.occasion(id) else { return };
                wrapper
            }
        };
        around.push(wrapper);
        if let Op::Bind(Binder::Quantifier(Quantifier::All), _) = expr.op {
            let range = expr.operands[expr.operands.len() - 2];
            if !matches!(self.model[range].op, Op::Sig(_)) {
                let truth = self.formula(Op::And, &[]);
                self.add_part(Kind::Range, owner, range, truth, around);
            }
        }
        self.premises(owner, expr.operands[expr.operands.len() - 1], around);
        around.pop();
    }

    /// A step is a disjunct that calls a predicate or has a prime.
    fn steps(&mut self, owner: &str, id: ExprId, around: &mut Vec<Wrapper>, is_disjunct: bool, calls: usize) {
        let expr = self.model[id].clone();
        let depth = around.len();
        match expr.op {
            _ if self.list.len() >= MOST_ABILITIES || !expr.ty.is_formula => {}
            Op::Or => expr.operands.iter().for_each(|&operand| self.steps(owner, operand, around, true, calls)),
            Op::And if is_disjunct && expr.operands.len() > 1 => self.add_step(owner, id, around),
            Op::And | Op::Mark(_) | Op::Expansion => {
                expr.operands.iter().for_each(|&operand| self.steps(owner, operand, around, is_disjunct, calls));
            }
            Op::Call(function) => {
                if is_disjunct {
                    self.add_step(owner, id, around);
                }
                if calls > 0 && self.model.module_in(self.model[function].span.file).is_some() {
                    let arguments = self.model[function].parameters.iter().zip(&expr.operands);
                    around.extend(arguments.map(|(&parameter, &argument)| (Op::Let(parameter), vec![argument])));
                    let body = self.model[function].body;
                    if !is_disjunct || self.is_choice(body) {
                        self.steps(owner, body, around, false, calls - 1);
                    }
                }
            }
            _ => match self.occasion(id) {
                Some(wrapper) => {
                    around.push(wrapper);
                    self.steps(owner, expr.operands[expr.operands.len() - 1], around, is_disjunct, calls);
                }
                None if is_disjunct => self.add_step(owner, id, around),
                None => {}
            },
        }
        around.truncate(depth);
    }

    fn add_step(&mut self, owner: &str, id: ExprId, around: &[Wrapper]) {
        if matches!(self.model[id].op, Op::Call(_)) || self.model.has_prime(id) {
            self.add_part(Kind::Step, owner, id, id, around);
        }
    }

    /// Whether a formula is a disjunction, perhaps under quantifiers, and so no single operation.
    fn is_choice(&self, id: ExprId) -> bool {
        match (self.model[id].op, self.model[id].operands.last()) {
            (Op::Bind(..) | Op::Let(_) | Op::Mark(_) | Op::Expansion, Some(&body)) => self.is_choice(body),
            (op, _) => op == Op::Or,
        }
    }
}

//! The abilities that speak of signatures and fields: how many tuples they have, and whether an operation changes them.

use smallscope_alloy_syntax::ast::{Binary, Comparison, Quantifier, Unary};
use smallscope_core::Span;

use super::{Abilities, Kind, SOME};
use crate::model::{ExprId, FieldId, Function, Op, Variable, VariableGroup, VariableId};

const PRIME: Op = Op::Unary(Unary::Prime);
const DIFFERS: Op = Op::Binary(Binary::Compare { comparison: Comparison::Equal, negated: true });

impl Abilities {
    pub(super) fn add_count(&mut self, kind: Kind, relation: Op, name: &str, span: Span) {
        let relation = self.model.leaf(relation);
        let goal = if kind == Kind::Tuple {
            self.formula(Op::Counted(Quantifier::Some), &[relation])
        } else {
            let is_lone = self.formula(Op::Counted(Quantifier::Lone), &[relation]);
            self.formula(Op::NOT, &[is_lone])
        };
        let goal = self.at_some_time(goal);
        self.add(kind, name, span, goal);
    }

    pub(super) fn add_varieties(&mut self, id: FieldId) {
        let field = self.model[id].clone();
        let relation = self.model.leaf(Op::Field(id));
        let Some(&target) = field.ty.products().next().and_then(<[_]>::last) else { return };
        // The tuples that end in one atom, and those that begin with one.
        for (sig, word, is_last) in [
            (field.sig, Quantifier::Lone, false),
            (field.sig, Quantifier::Some, false),
            (target, Quantifier::Lone, true),
        ] {
            let range = self.model.leaf(Op::Sig(sig));
            let variable = VariableId::from_index(self.model.variables.len());
            self.model.variables.push(Variable {
                name: "x".to_owned(),
                span: field.span,
                ty: self.model[range].ty.clone(),
            });
            let atom = self.model.leaf(Op::Variable(variable));
            let Some(image) = self.apply(Op::JOIN, &if is_last { [relation, atom] } else { [atom, relation] }) else {
                continue;
            };
            let is_plain = self.formula(Op::Counted(word), &[image]);
            let varies = self.formula(Op::NOT, &[is_plain]);
            let bindings = self.model.new_bindings(vec![VariableGroup { variables: vec![variable], disjoint: false }]);
            let goal = self.formula(Op::Bind(SOME, bindings), &[range, varies]);
            let goal = self.at_some_time(goal);
            self.add(Kind::Variety, &field.name, field.span, goal);
        }
    }

    /// Says that something which a predicate speaks of differs between its states: this one and the next, or two
    /// neighbouring parameters. `None` if it has no such states.
    pub(super) fn some_change(&mut self, function: &Function) -> Option<ExprId> {
        let model = &self.model;
        let reached = model.reachable([function.body]);
        let primed = model.reachable(reached.iter().copied().filter(|&id| model[id].op == PRIME));
        let mutable: Vec<Op> =
            model.mutable_relations().into_iter().filter(|&op| primed.iter().any(|&id| model[id].op == op)).collect();
        let fields: Vec<Op> =
            model.field_ids().map(Op::Field).filter(|&op| reached.iter().any(|&id| model[id].op == op)).collect();
        let mut pairs = Vec::new();
        for op in mutable {
            let now = self.model.leaf(op);
            pairs.extend(self.apply(PRIME, &[now]).map(|next| [next, now]));
        }
        let is_static = !self.is_temporal;
        for states in function.parameters.windows(2).filter(|_| is_static) {
            if self.model[states[0]].ty != self.model[states[1]].ty {
                continue;
            }
            let [before, after] = [0, 1].map(|index| self.model.leaf(Op::Variable(states[index])));
            for &op in &fields {
                let field = self.model.leaf(op);
                let values = self.apply(Op::JOIN, &[after, field]).zip(self.apply(Op::JOIN, &[before, field]));
                let values = values
                    .or_else(|| self.apply(Op::JOIN, &[field, after]).zip(self.apply(Op::JOIN, &[field, before])));
                pairs.extend(values.map(<[ExprId; 2]>::from));
            }
        }
        let changes: Vec<ExprId> = pairs.iter().map(|pair| self.formula(DIFFERS, pair)).collect();
        (!changes.is_empty()).then(|| self.formula(Op::Or, &changes))
    }

    /// `None` unless the result can have a tuple.
    fn apply(&mut self, op: Op, operands: &[ExprId]) -> Option<ExprId> {
        let types: Vec<_> = operands.iter().map(|&operand| &self.model[operand].ty).collect();
        let ty = self.model.type_of(op, &types).ok().filter(|ty| ty.has_tuples())?;
        Some(self.model.push(op, operands, ty, self.model[operands[0]].span))
    }
}

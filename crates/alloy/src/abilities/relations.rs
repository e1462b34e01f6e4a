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

    /// For each pair of states that a predicate may have, says that something which it speaks of differs between them.
    /// Each pair counts by itself, so that two keys that differ do not pass for a state that changes.
    pub(super) fn changes(&mut self, function: &Function) -> Vec<ExprId> {
        let reached = self.model.reachable([function.body]);
        let pairs_of_states = if self.is_temporal {
            vec![self.values_now_and_next(&reached)]
        } else {
            self.pairs_of_states(function, &reached)
                .into_iter()
                .map(|states| self.values_at(states, &reached))
                .collect()
        };
        let mut changes = Vec::new();
        for values in pairs_of_states.into_iter().filter(|values| !values.is_empty()) {
            let differences: Vec<ExprId> = values.iter().map(|pair| self.formula(DIFFERS, pair)).collect();
            changes.push(self.formula(Op::Or, &differences));
        }
        changes
    }

    /// Of the relations that are read under a prime.
    fn values_now_and_next(&mut self, reached: &[ExprId]) -> Vec<[ExprId; 2]> {
        let model = &self.model;
        let primed = model.reachable(reached.iter().copied().filter(|&id| model[id].op == PRIME));
        let mut mutable = model.mutable_relations();
        mutable.retain(|&op| primed.iter().any(|&id| model[id].op == op));
        let values = |op: Op| {
            let now = self.model.leaf(op);
            self.apply(PRIME, &[now]).map(|next| [next, now])
        };
        mutable.into_iter().filter_map(values).collect()
    }

    /// Without primes: two neighbouring parameters of one type, or a parameter and its `next` in an ordering.
    fn pairs_of_states(&mut self, function: &Function, reached: &[ExprId]) -> Vec<[ExprId; 2]> {
        let model = &self.model;
        let is_next = |id: ExprId| {
            let Op::Call(called) = model[id].op else { return false };
            model[called].name == "next" && model.module_in(model[called].span.file).is_none()
        };
        let step_from = |&state: &VariableId| {
            reached.iter().find_map(|&id| match (model[id].op, &model[id].operands[..]) {
                (Op::JOIN, &[now, next]) if model[now].op == Op::Variable(state) && is_next(next) => Some([now, id]),
                _ => None,
            })
        };
        let mut pairs: Vec<[ExprId; 2]> = function.parameters.iter().filter_map(step_from).collect();
        for states in function.parameters.windows(2) {
            if self.model[states[0]].ty == self.model[states[1]].ty {
                pairs.push([0, 1].map(|index| self.model.leaf(Op::Variable(states[index]))));
            }
        }
        pairs
    }

    /// Of the fields that are read.
    fn values_at(&mut self, [before, after]: [ExprId; 2], reached: &[ExprId]) -> Vec<[ExprId; 2]> {
        let model = &self.model;
        let fields: Vec<Op> =
            model.field_ids().map(Op::Field).filter(|&op| reached.iter().any(|&id| model[id].op == op)).collect();
        let values = |op: Op| {
            let field = self.model.leaf(op);
            let values = self.apply(Op::JOIN, &[after, field]).zip(self.apply(Op::JOIN, &[before, field]));
            values.or_else(|| self.apply(Op::JOIN, &[field, after]).zip(self.apply(Op::JOIN, &[field, before])))
        };
        fields.into_iter().filter_map(values).map(<[ExprId; 2]>::from).collect()
    }

    /// `None` unless the result can have a tuple.
    fn apply(&mut self, op: Op, operands: &[ExprId]) -> Option<ExprId> {
        let types: Vec<_> = operands.iter().map(|&operand| &self.model[operand].ty).collect();
        let ty = self.model.type_of(op, &types).ok().filter(|ty| ty.has_tuples())?;
        Some(self.model.push(op, operands, ty, self.model[operands[0]].span))
    }
}

//! Adding formulas to a model, in order to ask questions of it that no command asks.

use smallscope_alloy_syntax::ast::{Binder, Quantifier, Unary};
use smallscope_core::Span;

use super::{Bindings, BindingsId, ExprId, FunctionId, MarkId, Model, Op, ROOT_FILE, TextId, Type, VariableId};

const NOWHERE: Span = Span { file: ROOT_FILE, start: 0, end: 0 };

impl Model {
    pub fn formula(&mut self, op: Op, operands: &[ExprId]) -> ExprId {
        self.push(op, operands, Type::formula(), NOWHERE)
    }

    pub fn leaf(&mut self, op: Op) -> ExprId {
        self.push(op, &[], self.type_of(op, &[]).unwrap_or_default(), NOWHERE)
    }

    /// `some parameters | body`, with the parameters of a function.
    pub fn for_some_arguments(&mut self, function: FunctionId, body: ExprId) -> ExprId {
        let (bindings, bounds) = self[function].declarations.clone();
        if bounds.is_empty() {
            return body;
        }
        self.formula(Op::Bind(Binder::Quantifier(Quantifier::Some), bindings), &[&bounds[..], &[body]].concat())
    }

    /// The signatures and fields that are declared `var`.
    pub fn mutable_relations(&self) -> Vec<Op> {
        let sigs = self.declared_sigs().filter(|&sig| self[sig].qualifiers.mutable).map(Op::Sig);
        sigs.chain(self.field_ids().filter(|&field| self[field].mutable).map(Op::Field)).collect()
    }

    pub fn has_prime(&self, id: ExprId) -> bool {
        self.reachable([id]).iter().any(|&each| self[each].op == Op::Unary(Unary::Prime))
    }

    /// Copies in the expressions and functions of a model that has the same signatures and fields, so that one formula
    /// can speak of both. Returns what each expression of the other is called here.
    pub fn absorb(&mut self, other: &Self) -> impl Fn(ExprId) -> ExprId + use<> {
        let [exprs, variables, bindings, functions, marks] =
            [self.exprs.len(), self.variables.len(), self.bindings.len(), self.functions.len(), self.marks.len()];
        let expr = move |id: ExprId| ExprId::from_index(id.index() + exprs);
        let variable = |id: &mut VariableId| *id = VariableId::from_index(id.index() + variables);
        let binding = |id: &mut BindingsId| *id = BindingsId::from_index(id.index() + bindings);
        self.variables.extend(other.variables.iter().cloned());
        for mut groups in other.bindings.iter().cloned() {
            groups.iter_mut().flat_map(|group| &mut group.variables).for_each(variable);
            self.bindings.push(groups);
        }
        for mut function in other.functions.iter().cloned() {
            function.parameters.iter_mut().for_each(variable);
            binding(&mut function.declarations.0);
            let parts = function.declarations.1.iter_mut().chain(&mut function.result).chain([&mut function.body]);
            parts.for_each(|part| *part = expr(*part));
            self.functions.push(function);
        }
        for mut mark in other.marks.iter().cloned() {
            mark.body = expr(mark.body);
            mark.scope.iter_mut().for_each(variable);
            self.marks.push(mark);
        }
        for mut copy in other.exprs.iter().cloned() {
            copy.operands.iter_mut().for_each(|operand| *operand = expr(*operand));
            copy.free.iter_mut().for_each(variable);
            match &mut copy.op {
                Op::Variable(id) | Op::Let(id) => variable(id),
                Op::Bind(_, id) => binding(id),
                Op::Call(id) => *id = FunctionId::from_index(id.index() + functions),
                Op::Mark(id) => *id = MarkId::from_index(id.index() + marks),
                Op::Text(id) => *id = self.intern_text(&other[*id]),
                _ => {}
            }
            self.exprs.push(copy);
        }
        expr
    }

    pub(crate) fn new_bindings(&mut self, bindings: Bindings) -> BindingsId {
        self.bindings.push(bindings);
        BindingsId::from_index(self.bindings.len() - 1)
    }

    pub(crate) fn intern_text(&mut self, text: &str) -> TextId {
        TextId::from_index(self.texts.iter().position(|known| known == text).unwrap_or_else(|| {
            self.texts.push(text.to_owned());
            self.texts.len() - 1
        }))
    }
}

//! Between terms and the model's own expressions.

use smallscope_alloy::model::{ExprId, Op, ROOT_FILE, VariableId};
use smallscope_core::Span;

use super::{OpCode, Operands, Term, Terms};

impl Terms {
    pub fn import(&mut self, id: ExprId) -> Term {
        self.import_within(id, &mut Vec::new())
    }

    fn import_within(&mut self, id: ExprId, lets: &mut Vec<(VariableId, Term)>) -> Term {
        let expr = self.model[id].clone();
        self.adopt(expr.op);
        let outer = lets.len();
        let mut operands = Operands::new();
        for &operand in &expr.operands {
            operands.push(self.import_within(operand, lets));
            if let Op::Let(variable) = expr.op {
                lets.push((variable, operands[0]));
            }
        }
        lets.truncate(outer);
        operands.extend(lets.iter().find(|(variable, _)| expr.op == Op::Variable(*variable)).map(|&(_, value)| value));
        let ty = self.intern(expr.ty);
        let term = self.push(expr.op, OpCode::of(expr.op), &operands, ty);
        self.nodes[term.index()].original = Some(id);
        term
    }

    /// Adds a term to the model. What the user wrote keeps its id, and what is new has an empty span.
    pub fn lower(&mut self, term: Term) -> ExprId {
        let node = self[term];
        if let Some(original) = node.original.filter(|_| node.op != Op::Expansion) {
            return original;
        }
        let operands = if matches!(node.op, Op::Variable(_)) { &[] } else { self.operands(term) };
        let operands: Vec<ExprId> = Operands::from_slice(operands).into_iter().map(|each| self.lower(each)).collect();
        let span = node.original.map_or(Span::new(ROOT_FILE, 0..0), |original| self.model[original].span);
        self.model.push(node.op, &operands, self[node.ty].clone(), span)
    }
}

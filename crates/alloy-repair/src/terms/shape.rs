//! Questions about the shape of a term, and copies of it that outlast a rollback.

use smallscope_alloy::model::{ExprId, Op, VariableId};

use super::{OpCode, Operands, Term, Terms, TypeId};

pub(crate) struct Saved {
    op: Op,
    ty: TypeId,
    original: Option<ExprId>,
    operands: Vec<Saved>,
}

impl Terms {
    pub fn save(&self, term: Term) -> Saved {
        let node = &self[term];
        let operands = self.operands(term).iter().map(|&operand| self.save(operand)).collect();
        Saved { op: node.op, ty: node.ty, original: node.original, operands }
    }

    pub fn restore(&mut self, saved: &Saved) -> Term {
        let operands: Operands = saved.operands.iter().map(|operand| self.restore(operand)).collect();
        let term = self.push(saved.op, OpCode::of(saved.op), &operands, saved.ty);
        self.nodes[term.index()].original = saved.original;
        term
    }

    /// Whether all of it is the user's own text.
    pub fn is_written(&self, term: Term) -> bool {
        self[term].original.is_some()
    }

    /// The term and all that stands in its text, parents first.
    pub fn parts(&self, term: Term) -> Vec<Term> {
        let mut parts = vec![term];
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            parts.extend(self.written_operands(part));
            next += 1;
        }
        parts
    }

    /// The members of a conjunction. Any other formula is its own only member.
    pub fn conjuncts(&self, term: Term) -> Operands {
        if self[term].op == Op::And { self.operands(term).into() } else { [term].into_iter().collect() }
    }

    pub fn unused_variables(&self, binder: Term) -> Vec<VariableId> {
        let mut declared = self.declared_by(self[binder].op);
        let is_used = |variable: VariableId| {
            self.operands(binder).iter().any(|&operand| self.any(operand, &|node| node.op == Op::Variable(variable)))
        };
        declared.retain(|&variable| !is_used(variable));
        declared
    }
}

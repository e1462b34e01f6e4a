//! Copies expressions from one model into another that has the same signatures, fields and strings.
//!
//! Ids are given out in the order of a walk, so two expressions that differ only in layout and in the names of their
//! variables and functions become the same.

use smallscope_alloy::Model;
use smallscope_alloy::model::{BindingsId, ExprId, Function, FunctionId, Op, VariableGroup, VariableId};

pub(super) struct Graft<'m> {
    from: &'m Model,
    pub onto: Model,
    /// These three are indexed by the ids of `from`.
    exprs: Vec<Option<ExprId>>,
    variables: Vec<Option<VariableId>>,
    functions: Vec<Option<FunctionId>>,
    /// Functions of `from` whose copies lack their parts. A function may call itself, so it gets its id first.
    unfinished: Vec<FunctionId>,
}

impl<'m> Graft<'m> {
    pub fn new(from: &'m Model, onto: Model) -> Self {
        Self {
            from,
            onto,
            exprs: vec![None; from.exprs.len()],
            variables: vec![None; from.variables.len()],
            functions: vec![None; from.functions.len()],
            unfinished: Vec::new(),
        }
    }

    /// The copy of an expression, with all that it calls.
    pub fn copy(&mut self, root: ExprId) -> ExprId {
        let copy = self.expr(root);
        while let Some(function) = self.unfinished.pop() {
            let original = &self.from[function];
            let (bindings, bounds) = &original.declarations;
            let finished = Function {
                parameters: original.parameters.iter().map(|&parameter| self.variable(parameter)).collect(),
                declarations: (self.bindings(*bindings), bounds.iter().map(|&bound| self.expr(bound)).collect()),
                result: original.result.map(|result| self.expr(result)),
                body: self.expr(original.body),
                ..original.clone()
            };
            let own = self.function(function);
            self.onto.functions[own.index()] = finished;
        }
        copy
    }

    pub fn variable(&mut self, variable: VariableId) -> VariableId {
        *self.variables[variable.index()].get_or_insert_with(|| {
            self.onto.variables.push(self.from[variable].clone());
            VariableId::from_index(self.onto.variables.len() - 1)
        })
    }

    fn expr(&mut self, id: ExprId) -> ExprId {
        if let Some(copy) = self.exprs[id.index()] {
            return copy;
        }
        let expr = &self.from[id];
        let op = match expr.op {
            Op::Variable(variable) => Op::Variable(self.variable(variable)),
            Op::Let(variable) => Op::Let(self.variable(variable)),
            Op::Bind(binder, bindings) => Op::Bind(binder, self.bindings(bindings)),
            Op::Call(function) => Op::Call(self.function(function)),
            Op::Mark(_) => Op::Expansion,
            op => op,
        };
        let operands: Vec<ExprId> = expr.operands.iter().map(|&operand| self.expr(operand)).collect();
        let copy = self.onto.push(op, &operands, expr.ty.clone(), expr.span);
        self.exprs[id.index()] = Some(copy);
        copy
    }

    fn bindings(&mut self, bindings: BindingsId) -> BindingsId {
        let groups = self.from[bindings].iter().map(|group| VariableGroup {
            variables: group.variables.iter().map(|&variable| self.variable(variable)).collect(),
            disjoint: group.disjoint,
        });
        let groups = groups.collect();
        self.onto.bindings.push(groups);
        BindingsId::from_index(self.onto.bindings.len() - 1)
    }

    fn function(&mut self, function: FunctionId) -> FunctionId {
        *self.functions[function.index()].get_or_insert_with(|| {
            self.unfinished.push(function);
            self.onto.functions.push(self.from[function].clone());
            FunctionId::from_index(self.onto.functions.len() - 1)
        })
    }
}

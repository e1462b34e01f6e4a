//! What a term says of the next state. That is what a prime reads, or in a model without primes, the second of two
//! parameters of one type, or an ordering's `next`.

use smallscope_alloy::model::{ExprId, FunctionId, Op};
use smallscope_alloy_syntax::ast::{Binary, Binder, Quantifier, Unary};

use super::{Node, Term, Terms};

/// How many calls deep effects are looked for.
const MOST_CALLS: usize = 3;

impl Terms {
    pub fn reads_next_state(&self, term: Term) -> bool {
        let model = &self.model;
        let is_next = |node: &Node| match node.op {
            Op::Call(_) => self.ordering_function(node.op) == Some("next") && !model.has_mutable_declarations(),
            Op::Variable(variable) => model.functions.iter().any(|function| {
                let mut earlier = function.parameters.iter().take_while(|&&each| each != variable);
                function.parameters.contains(&variable)
                    && earlier.any(|&each| model[each].ty == model[variable].ty)
                    && !model.has_mutable_declarations()
            }),
            op => op == Op::Unary(Unary::Prime),
        };
        let names_next = |&part: &Term| {
            let is_step = |node: &Node| matches!(node.op, Op::Call(_)) && is_next(node);
            matches!(self[part].op, Op::Variable(_))
                && self.operands(part).iter().any(|&value| self.any(value, &is_step))
        };
        self.any(term, &is_next) || self.parts(term).iter().any(names_next)
    }

    /// The side of an equation that says what the next state is. People write it on the left or on the right.
    pub fn next_side(&self, equation: Term) -> Option<Term> {
        self.operands(equation).iter().copied().find(|&side| self.reads_next_state(side))
    }

    /// The fields and signatures whose next value a formula gives, itself or through its calls.
    pub fn assigned(&mut self, formula: Term) -> Vec<Op> {
        let checkpoint = self.checkpoint();
        let mut assigned = Vec::new();
        self.add_assigned(formula, MOST_CALLS, &mut assigned);
        self.rollback(checkpoint);
        assigned
    }

    fn add_assigned(&mut self, formula: Term, calls: usize, assigned: &mut Vec<Op>) {
        for part in self.parts(formula) {
            match self[part].op {
                Op::EQUAL => self.next_side(part).into_iter().for_each(|side| self.add_relations(side, assigned)),
                Op::Call(function) if calls > 0 && self.is_formula(part) && !self.is_of_library(function) => {
                    let body = self.import(self.model[function].body);
                    self.add_assigned(body, calls - 1, assigned);
                }
                _ => {}
            }
        }
    }

    /// Those that can change, also behind the names that a `let` gives.
    fn add_relations(&self, term: Term, relations: &mut Vec<Op>) {
        let can_change = match self[term].op {
            Op::Field(field) => self.model[field].mutable || !self.model.has_mutable_declarations(),
            Op::Sig(sig) => self.model[sig].qualifiers.mutable,
            _ => false,
        };
        relations.extend(can_change.then_some(self[term].op));
        self.operands(term).iter().for_each(|&operand| self.add_relations(operand, relations));
    }

    /// Whether a formula calls a predicate that gives the next state, and says nothing of that state by itself.
    pub fn takes_operation(&mut self, formula: Term) -> bool {
        let is_effect = |&part: &Term| self[part].op == Op::EQUAL && self.next_side(part).is_some();
        !self.any(formula, &|node| node.op.is_temporal())
            && !self.parts(formula).iter().any(is_effect)
            && !self.assigned(formula).is_empty()
    }

    /// Whether a fact says what a relation is in every state, and no predicate what becomes of it.
    pub fn is_derived(&mut self, relation: Op) -> bool {
        let checkpoint = self.checkpoint();
        let is_own = |id: &ExprId| self.model.module_in(self.model[*id].span.file).is_some();
        let is_rule = |id: &ExprId| self.model.fields.iter().all(|field| field.span != self.model[*id].span);
        let facts: Vec<ExprId> = self.model.facts.iter().map(|fact| fact.body).filter(is_own).filter(is_rule).collect();
        let bodies: Vec<ExprId> = self.model.functions.iter().map(|function| function.body).filter(is_own).collect();
        let is_defined = facts.into_iter().any(|fact| {
            let fact = self.import(fact);
            let is_definition = |&part: &Term| {
                matches!(self[part].op, Op::EQUAL | Op::Binary(Binary::Iff))
                    && self.any(self.operands(part)[0], &|node| node.op == relation)
                    && !self.any(self.operands(part)[1], &|node| node.op == relation)
            };
            let is_lasting = |part: &Term| matches!(self[*part].op, Op::Bind(..) | Op::Unary(Unary::Temporal(_)));
            self.parts(fact).into_iter().filter(is_lasting).any(|rule| self.parts(rule).iter().any(is_definition))
        });
        let is_derived = is_defined
            && bodies.into_iter().all(|body| {
                let body = self.import(body);
                !self.assigned(body).contains(&relation)
            });
        self.rollback(checkpoint);
        is_derived
    }

    pub fn is_of_library(&self, function: FunctionId) -> bool {
        self.model.module_in(self.model[function].span.file).is_none()
    }

    /// The name of the function of `util/ordering` that an operator calls.
    pub fn ordering_function(&self, op: Op) -> Option<&str> {
        let Op::Call(function) = op else { return None };
        let function = &self.model[function];
        self.model.sources[function.span.file].name.ends_with("util/ordering.als").then_some(&function.name)
    }

    pub fn is_first(&self, op: Op) -> bool {
        self.ordering_function(op) == Some("first")
    }

    /// Whether a variable is a `let`'s name for the first state, or the parameter of an initial predicate.
    pub fn is_initial_state(&self, variable: Term) -> bool {
        let Op::Variable(own) = self[variable].op else { return false };
        let has_it = |call: &Op| matches!(*call, Op::Call(function) if self.model[function].parameters.contains(&own));
        self.operands(variable).iter().any(|&value| self.is_first(self[value].op))
            || self.initial_predicates().iter().any(has_it)
    }

    /// The predicates that are applied to the first state: by facts, or beside a rule for all steps.
    pub fn initial_predicates(&self) -> Vec<Op> {
        let model = &self.model;
        let is_rule = |id: &ExprId| matches!(model[*id].op, Op::Bind(Binder::Quantifier(Quantifier::All), _));
        let traces = model.exprs.iter().filter(|expr| expr.op == Op::And && expr.operands.iter().any(is_rule));
        let in_facts = model.reachable(model.facts.iter().map(|fact| fact.body));
        let reached = in_facts.iter().chain(traces.flat_map(|trace| &trace.operands)).map(|&id| &model[id]);
        let calls = reached.filter(|expr| matches!(expr.op, Op::Call(_)) && expr.ty.is_formula);
        calls
            .filter(|call| matches!(call.operands[..], [only] if self.is_first(model[only].op)))
            .map(|call| call.op)
            .collect()
    }
}

//! Overloading. Going up the tree, a name is a choice among all that it could mean (a draft); coming down, the type
//! that matters to its parent picks one. A tree with no choice in it is finished on the way up.

use rustc_hash::FxHashMap;
use smallscope_alloy_syntax::ast;
use smallscope_core::{Diagnostic, Span, id_type};
use smallvec::SmallVec;

use super::relevance::{coarse_relevant_types, relevant_types};
use super::{Resolved, Resolver};
use crate::model::*;

id_type!(pub(super) DraftId);

pub(super) type Operands = SmallVec<[DraftId; 4]>;

#[derive(Clone)]
pub(super) enum Form<'a> {
    Finished(ExprId),
    Operation(Op, Operands),
    Choice(Vec<DraftId>),
    /// Still short of arguments.
    Call(FunctionId, Operands),
    Macro(&'a ast::Macro, usize, Operands),
    Builtin(ast::Builtin, Operands),
    /// An alternative that has turned out ill-typed, kept for its message.
    Faulty(Diagnostic),
}

pub(super) struct Draft<'a> {
    pub form: Form<'a>,
    /// Neither a formula nor a relation while the draft is no expression.
    pub ty: Type,
    pub span: Span,
    /// Of alternatives that fit equally well, the lightest wins.
    pub weight: u32,
}

#[derive(Default)]
pub(super) struct Drafts<'a> {
    drafts: Vec<Draft<'a>>,
    /// Alternatives share operands, which would otherwise be finished exponentially often.
    chosen: FxHashMap<(DraftId, Type), Resolved<ExprId>>,
}

impl<'a> Drafts<'a> {
    pub fn clear(&mut self) {
        self.drafts.clear();
        self.chosen.clear();
    }

    pub fn add(&mut self, form: Form<'a>, ty: Type, span: Span, weight: u32) -> DraftId {
        self.drafts.push(Draft { form, ty, span, weight });
        DraftId::from_index(self.drafts.len() - 1)
    }

    pub fn add_weight(&mut self, id: DraftId) {
        self.drafts[id.index()].weight += 1;
    }

    pub fn is_expression(&self, id: DraftId) -> bool {
        self[id].ty.is_formula || self[id].ty.is_relation()
    }
}

impl<'a> std::ops::Index<DraftId> for Drafts<'a> {
    type Output = Draft<'a>;

    fn index(&self, id: DraftId) -> &Draft<'a> {
        &self.drafts[id.index()]
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn finished(&mut self, expr: ExprId) -> DraftId {
        self.drafts.add(Form::Finished(expr), self.model[expr].ty.clone(), self.model[expr].span, 0)
    }

    pub(super) fn pending(&mut self, form: Form<'a>, span: Span) -> DraftId {
        self.drafts.add(form, Type::default(), span, 0)
    }

    pub(super) fn operation(&mut self, op: Op, operands: &[DraftId], span: Span) -> Resolved<DraftId> {
        if let Some(&incomplete) = operands.iter().find(|&&operand| !self.drafts.is_expression(operand)) {
            return Err(self.incomplete(incomplete));
        }
        let weight = operands.iter().map(|&operand| self.drafts[operand].weight).sum();
        let finished = operands.iter().map(|&operand| match self.drafts[operand].form {
            Form::Finished(expr) => Some(expr),
            _ => None,
        });
        if let Some(finished) = finished.collect::<Option<SmallVec<[ExprId; 4]>>>() {
            let expr = self.build(op, &finished, span)?;
            return Ok(self.drafts.add(Form::Finished(expr), self.model[expr].ty.clone(), span, weight));
        }
        let typed: Vec<_> =
            operands.iter().map(|&operand| (&self.drafts[operand].ty, self.drafts[operand].span)).collect();
        let ty = self.check(op, &typed, span)?;
        Ok(self.drafts.add(Form::Operation(op, operands.into()), ty, span, weight))
    }

    pub(super) fn choice(&mut self, alternatives: Vec<DraftId>, span: Span) -> DraftId {
        if let [only] = *alternatives {
            return only;
        }
        let ty = alternatives.iter().fold(Type::default(), |ty, &each| ty.merge(&self.model, &self.drafts[each].ty));
        let typed = alternatives.iter().filter(|&&each| self.drafts.is_expression(each));
        let weight = typed.map(|&each| self.drafts[each].weight).min().unwrap_or(0);
        self.drafts.add(Form::Choice(alternatives), ty, span, weight)
    }

    /// A call once it has all its arguments.
    pub(super) fn call(&mut self, function: FunctionId, arguments: Operands, span: Span) -> Resolved<DraftId> {
        if arguments.len() < self.model[function].parameters.len() {
            return Ok(self.pending(Form::Call(function, arguments), span));
        }
        self.operation(Op::Call(function), &arguments, span).map_err(|error| {
            let parameters = self.model[function].parameters.iter().map(|&each| &self.model[each]);
            let parameters: Vec<_> =
                parameters.map(|each| format!("{}: {}", each.name, each.ty.describe(&self.model))).collect();
            error.with_help(format!("`{}` takes {}", self.model[function].name, parameters.join(", ")))
        })
    }

    /// `argument.target`, which is also `target[argument]`.
    pub(super) fn apply(&mut self, argument: DraftId, target: DraftId, span: Span) -> Resolved<DraftId> {
        let with_argument = |mut arguments: Operands| {
            arguments.push(argument);
            arguments
        };
        match self.drafts[target].form.clone() {
            Form::Macro(syntax, module, arguments) => self.expand(syntax, module, with_argument(arguments), span),
            Form::Call(function, arguments) => {
                let call = self.call(function, with_argument(arguments), span)?;
                (0..self.drafts[target].weight).for_each(|_| self.drafts.add_weight(call));
                Ok(call)
            }
            Form::Builtin(ast::Builtin::Sum, _) => self.operation(Op::Unary(ast::Unary::Sum), &[argument], span),
            Form::Builtin(builtin, arguments) => {
                Ok(self.pending(Form::Builtin(builtin, with_argument(arguments)), span))
            }
            Form::Choice(alternatives) => {
                let applied = alternatives.into_iter().map(|each| {
                    self.apply(argument, each, span).unwrap_or_else(|error| self.pending(Form::Faulty(error), span))
                });
                let applied = applied.collect();
                Ok(self.choice(applied, span))
            }
            // `n.Int` and `Int[n]` are the number itself.
            Form::Finished(expr)
                if self.model[expr].op == Op::Sig(SigId::INT)
                    && self.drafts[argument].ty.arity() == Some(1)
                    && self.model.is_numeric(&self.drafts[argument].ty) =>
            {
                self.operation(Op::Unary(ast::Unary::Sum), &[argument], span)
            }
            _ => self.operation(Op::JOIN, &[argument, target], span),
        }
    }

    /// Why a draft is no expression.
    fn incomplete(&self, id: DraftId) -> Diagnostic {
        let Draft { form, span, .. } = &self.drafts[id];
        let short = |name: &str, wanted: usize, given: usize| {
            Diagnostic::new(*span, format!("`{name}` takes {wanted} argument(s), but is given {given}"))
        };
        match form {
            Form::Call(function, given) => {
                short(&self.model[*function].name, self.model[*function].parameters.len(), given.len())
            }
            Form::Macro(syntax, _, given) => short(&syntax.name.text, syntax.parameters.len(), given.len()),
            Form::Builtin(builtin @ ast::Builtin::TotalOrder, given) => short(&builtin.to_string(), 3, given.len()),
            Form::Builtin(builtin, _) => Diagnostic::new(*span, format!("`{builtin}` needs more arguments")),
            Form::Faulty(error) => error.clone(),
            Form::Choice(alternatives) => self.incomplete(alternatives[0]),
            Form::Finished(_) | Form::Operation(..) => Diagnostic::new(*span, "this is not an expression"),
        }
    }

    /// Makes every choice in a draft, given the part of its type that matters.
    pub(super) fn finish(&mut self, id: DraftId, relevant: &Type) -> Resolved<ExprId> {
        match self.drafts[id].form.clone() {
            Form::Finished(expr) => Ok(expr),
            Form::Operation(op, operands) => {
                let own: Vec<&Type> = operands.iter().map(|&operand| &self.drafts[operand].ty).collect();
                let wanted = if self.is_strict { coarse_relevant_types } else { relevant_types };
                let wanted = wanted(&self.model, op, &own, relevant);
                let operands = operands.iter().zip(&wanted).map(|(&operand, ty)| self.finish(operand, ty));
                let operands = operands.collect::<Resolved<Vec<_>>>()?;
                self.build(op, &operands, self.drafts[id].span)
            }
            Form::Choice(alternatives) if self.drafts.is_expression(id) => {
                let key = (id, relevant.clone());
                if let Some(known) = self.drafts.chosen.get(&key) {
                    return known.clone();
                }
                let chosen = self.choose(&alternatives, relevant, self.drafts[id].span);
                self.drafts.chosen.insert(key, chosen.clone());
                chosen
            }
            _ => Err(self.incomplete(id)),
        }
    }

    /// Finishes a draft that has no context to go by.
    pub(super) fn finish_alone(&mut self, id: DraftId) -> Resolved<ExprId> {
        self.finish(id, &self.drafts[id].ty.clone())
    }

    fn best_fits(&self, alternatives: &[DraftId], relevant: &Type) -> Vec<DraftId> {
        let fitting = |fits: &dyn Fn(&Type) -> bool| -> Vec<DraftId> {
            alternatives.iter().copied().filter(|&each| fits(&self.drafts[each].ty)).collect()
        };
        let mut best = fitting(&|ty| (ty.is_formula && relevant.is_formula) || ty.overlaps(&self.model, relevant));
        if best.is_empty() {
            best = fitting(&|ty| ty.shares_arity(relevant));
        }
        let lightest = best.iter().map(|&each| self.drafts[each].weight).min();
        best.retain(|&each| Some(self.drafts[each].weight) == lightest);
        best
    }

    fn choose(&mut self, alternatives: &[DraftId], relevant: &Type, span: Span) -> Resolved<ExprId> {
        let mut finished = Vec::new();
        let mut first_error = None;
        for alternative in self.best_fits(alternatives, relevant) {
            match self.finish(alternative, relevant) {
                Ok(expr) => finished.push(self.finished(expr)),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        if finished.len() > 1 {
            finished = self.best_fits(&finished, relevant);
        }
        let exprs = finished.iter().map(|&each| self.finish(each, relevant)).collect::<Resolved<Vec<_>>>()?;
        let Some(&first) = exprs.first() else {
            let wanted = relevant.describe(&self.model);
            return Err(first_error.unwrap_or_else(|| Diagnostic::new(span, format!("no meaning of this is {wanted}"))));
        };
        let is_empty_alike = |&each: &ExprId| {
            let ty = &self.model[each].ty;
            !ty.has_tuples() && ty.shares_arity(&self.model[first].ty)
        };
        if exprs.len() == 1 || exprs.iter().all(is_empty_alike) {
            return Ok(first);
        }
        let meanings: Vec<String> = exprs.iter().map(|&each| self.meaning(each)).collect();
        let error = Diagnostic::new(span, format!("this is ambiguous: it could mean {}", meanings.join(" or ")));
        Err(error.with_help("select a field as in `(Sig <: field)`, or qualify a name as in `this/name`"))
    }

    fn meaning(&self, id: ExprId) -> String {
        let model = &self.model;
        match model[id].op {
            Op::Sig(sig) => format!("the signature `{}`", model[sig].label()),
            Op::Field(field) => format!("the field `{}` of `{}`", model[field].name, model[model[field].sig].label()),
            Op::Call(function) => format!("a call of `{}{}`", model[function].path, model[function].name),
            Op::JOIN => self.meaning(model[id].operands[1]),
            _ => model[id].ty.describe(model),
        }
    }
}

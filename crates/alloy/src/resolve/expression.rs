//! Syntax to drafts: names, binders, macros and marks.

use smallscope_alloy_syntax::ast::{self, Binary, Binder, Builtin, ExprKind, List, Unary};
use smallscope_core::{Diagnostic, Span};

use super::choice::{DraftId, Form, Operands};
use super::names::Declaration;
use super::{Context, Resolved, Resolver};
use crate::model::*;

const DEEPEST_MACRO: usize = 20;

impl<'a> Resolver<'a> {
    pub(super) fn formula(&mut self, syntax: &'a ast::Expr) -> Resolved<ExprId> {
        let draft = self.draft(syntax)?;
        self.operation(Op::And, &[draft], syntax.span)?;
        self.finish(draft, &Type::formula())
    }

    /// A fault in one does not hide those in the others, except in a macro, whose recursion would multiply them.
    fn formulas(&mut self, members: &[&'a ast::Expr]) -> Resolved<Vec<ExprId>> {
        let mut formulas = Vec::new();
        let mut first_fault = None;
        let outer_locals = self.context.locals.len();
        for member in members {
            match self.formula(member) {
                Ok(formula) => formulas.push(formula),
                Err(fault) if self.context.macro_depth > 0 => return Err(fault),
                Err(fault) if first_fault.is_some() => self.errors.push(fault),
                Err(fault) => first_fault = Some(fault),
            }
            self.context.locals.truncate(outer_locals);
        }
        first_fault.map_or(Ok(formulas), Err)
    }

    pub(super) fn relation(&mut self, syntax: &'a ast::Expr) -> Resolved<ExprId> {
        let draft = self.draft(syntax)?;
        let relation = self.finish_relation(draft)?;
        // Refuses a multiplicity.
        self.build(Op::Counted(ast::Quantifier::Some), &[relation], syntax.span)?;
        Ok(relation)
    }

    /// A relation that may carry multiplicities.
    pub(super) fn bound(&mut self, syntax: &'a ast::Expr) -> Resolved<ExprId> {
        let draft = self.draft_bound(syntax)?;
        self.finish_relation(draft)
    }

    pub(super) fn finish_relation(&mut self, draft: DraftId) -> Resolved<ExprId> {
        let as_relation = self.operation(Op::Unary(Unary::SetOf), &[draft], self.drafts[draft].span)?;
        self.finish(draft, &self.drafts[as_relation].ty.clone())
    }

    fn draft_bound(&mut self, syntax: &'a ast::Expr) -> Resolved<DraftId> {
        if let Some(mark) = syntax.as_mark().filter(|_| self.context.in_field_bound) {
            return self.draft_bound(&mark.body);
        }
        if let ExprKind::Counted(word, operand) = &syntax.kind
            && let Some(multiplicity) = word.multiplicity()
        {
            let operand = self.draft(operand)?;
            return self.operation(Op::Declared(multiplicity), &[operand], syntax.span);
        }
        self.draft(syntax)
    }

    pub(super) fn bind_local(&mut self, name: &'a str, variable: VariableId) -> Resolved<()> {
        let draft = self.operation(Op::Variable(variable), &[], self.model[variable].span)?;
        self.context.locals.push((name, draft));
        Ok(())
    }

    /// Brings declared variables into scope. Returns them with the bound of each group.
    pub(super) fn bind_decls(&mut self, decls: &'a [ast::Decl]) -> Resolved<(BindingsId, Vec<ExprId>)> {
        let mut groups = Vec::new();
        let mut bounds = Vec::new();
        for decl in decls {
            if decl.defined || (decl.mutable && !self.context.in_header) || decl.private || decl.disjoint_images {
                let message = "only a field can be `var`, `private`, defined with `=` or have `disj` after its colon";
                return Err(Diagnostic::new(decl.names[0].span, message));
            }
            let bound = self.bound(&decl.bound)?;
            let mut variables = Vec::new();
            for name in &decl.names {
                let variable = self.new_variable(&name.text, name.span, self.model[bound].ty.clone());
                self.bind_local(&name.text, variable)?;
                variables.push(variable);
            }
            groups.push(VariableGroup { variables, disjoint: decl.disjoint });
            bounds.push(bound);
        }
        Ok((self.model.new_bindings(groups), bounds))
    }

    fn drafts_of(&mut self, items: impl IntoIterator<Item = &'a ast::Expr>) -> Resolved<Operands> {
        items.into_iter().map(|item| self.draft(item)).collect()
    }

    pub(super) fn draft(&mut self, syntax: &'a ast::Expr) -> Resolved<DraftId> {
        let span = syntax.span;
        let (op, operands) = match &syntax.kind {
            ExprKind::Name(name) => return self.name(name, span),
            ExprKind::GlobalName(name) => return self.global_name(name, span, true),
            ExprKind::Number(value) => (Op::Number(*value), Operands::new()),
            ExprKind::String(text) => (Op::Text(self.model.intern_text(text)), Operands::new()),
            ExprKind::Builtin(Builtin::Iden) => (Op::Iden, Operands::new()),
            ExprKind::Builtin(Builtin::IntMin) => (Op::IntMin, Operands::new()),
            ExprKind::Builtin(Builtin::IntMax) => (Op::IntMax, Operands::new()),
            ExprKind::Builtin(Builtin::IntNext) => (Op::IntNext, Operands::new()),
            ExprKind::Builtin(builtin) => return Ok(self.pending(Form::Builtin(*builtin, Operands::new()), span)),
            ExprKind::Unary(operator, operand) => (Op::Unary(*operator), self.drafts_of([&**operand])?),
            ExprKind::Counted(word, operand) => (Op::Counted(*word), self.drafts_of([&**operand])?),
            ExprKind::Binary(operator, left, right) => return self.binary(*operator, left, right, span),
            ExprKind::List(List::Block, items) if items.len() == 1 => return self.draft(&items[0]),
            ExprKind::List(List::Then, items) => (Op::Then, self.drafts_of(items)?),
            ExprKind::List(list, items) => {
                let mut members = Vec::new();
                flatten(items, *list == List::Or, &mut members);
                let formulas = self.formulas(&members)?;
                let junction = self.build(if *list == List::Or { Op::Or } else { Op::And }, &formulas, span)?;
                return Ok(self.finished(junction));
            }
            ExprKind::IfElse(parts) => {
                let mut operands = self.drafts_of(parts.iter())?;
                // A computed number in the first branch makes the second a number too.
                if self.is_computed_number(operands[1]) {
                    operands[2] = self.operation(Op::Unary(Unary::Sum), &[operands[2]], parts[2].span)?;
                }
                (Op::IfElse, operands)
            }
            ExprKind::Apply(target, arguments) => return self.application(target, arguments, span),
            ExprKind::Bind(binder, decls, body) => return self.binder(*binder, decls, body, span),
            ExprKind::Let(name, value, body) => return self.let_binding(name, value, body, span),
            ExprKind::Mark(mark) => return self.mark(mark),
            ExprKind::Verbatim(_, inner) => return self.draft(inner),
        };
        self.operation(op, &operands, span)
    }

    fn is_computed_number(&self, draft: DraftId) -> bool {
        match self.drafts[draft].form {
            Form::Finished(expr) => self.model[expr].op.is_arithmetic(),
            Form::Operation(op, _) => op.is_arithmetic(),
            _ => false,
        }
    }

    fn binary(&mut self, operator: Binary, left: &'a ast::Expr, right: &'a ast::Expr, span: Span) -> Resolved<DraftId> {
        if let (Binary::Difference, ExprKind::Number(0), ExprKind::Number(value)) = (operator, &left.kind, &right.kind)
        {
            return self.operation(Op::ZeroMinus(*value), &[], span);
        }
        let left = self.draft(left)?;
        let right = if Op::Binary(operator) == Op::IN { self.draft_bound(right) } else { self.draft(right) }?;
        if operator == Binary::Join {
            self.apply(left, right, span)
        } else {
            self.operation(Op::Binary(operator), &[left, right], span)
        }
    }

    fn application(&mut self, target: &'a ast::Expr, arguments: &'a [ast::Expr], span: Span) -> Resolved<DraftId> {
        let mut applied = self.draft(target)?;
        for argument in arguments {
            let argument = self.draft(argument)?;
            applied = self.apply(argument, applied, span)?;
        }
        match self.drafts[applied].form.clone() {
            Form::Builtin(Builtin::Disjoint, operands) if operands.len() > 1 => {
                self.operation(Op::Disjoint, &operands, span)
            }
            Form::Builtin(Builtin::TotalOrder, operands) if operands.len() == 3 => {
                self.operation(Op::TotalOrder, &operands, span)
            }
            _ if arguments.is_empty() => Ok(self.placed_at(applied, span)),
            _ => Ok(applied),
        }
    }

    /// The same draft with another span, so that an expression's span is the text that stands for it.
    fn placed_at(&mut self, id: DraftId, span: Span) -> DraftId {
        let form = match self.drafts[id].form.clone() {
            Form::Finished(expr) => {
                let Expr { op, operands, ty, .. } = self.model[expr].clone();
                Form::Finished(self.model.push(op, &operands, ty, span))
            }
            Form::Choice(alternatives) => {
                Form::Choice(alternatives.into_iter().map(|each| self.placed_at(each, span)).collect())
            }
            other => other,
        };
        self.drafts.add(form, self.drafts[id].ty.clone(), span, self.drafts[id].weight)
    }

    fn name(&mut self, name: &str, span: Span) -> Resolved<DraftId> {
        match self.context.locals.iter().rev().find(|(local, _)| *local == name) {
            Some(&(_, draft)) => Ok(self.placed_at(draft, span)),
            None => self.global_name(name, span, false),
        }
    }

    /// With `whole`, for `@name`, macros are passed over and a field is never joined with `this`.
    fn global_name(&mut self, name: &str, span: Span, whole: bool) -> Resolved<DraftId> {
        let declarations = self.find(self.context.module, name);
        let mut macros = declarations.iter().filter_map(|declaration| match *declaration {
            Declaration::Macro(syntax, module) if !whole => Some((syntax, module)),
            _ => None,
        });
        if let Some((syntax, module)) = macros.next() {
            if macros.next().is_some() {
                return Err(Diagnostic::new(span, format!("more than one macro is called `{name}`")));
            }
            return self.expand(syntax, module, Operands::new(), span);
        }
        let mut alternatives = Vec::new();
        for &declaration in &declarations {
            match declaration {
                Declaration::Sig(sig) => alternatives.push(self.operation(Op::Sig(sig), &[], span)?),
                Declaration::Field(field) => alternatives.extend(self.field(field, span, whole)?),
                Declaration::Function(function) => alternatives.extend(self.function(function, span, whole)?),
                Declaration::Macro(..) | Declaration::Assertion(..) => {}
            }
        }
        if alternatives.is_empty() && name == "disjoint" {
            // Alloy 5's `disjoint[a, b]` is also the syntax of a call in Alloy 6.
            return Ok(self.pending(Form::Builtin(Builtin::Disjoint, Operands::new()), span));
        }
        if alternatives.is_empty() {
            let is_value = |each: Declaration<'_>| !matches!(each, Declaration::Assertion(..));
            let error = self.not_found(self.context.module, "name", name, span, is_value);
            let is_out_of_reach = (self.context.in_field_bound || self.context.in_header) && error.help.is_none();
            let rule = match self.context.in_header {
                true => "a parameter or a result is declared with signatures and fields, and no functions",
                false => {
                    "a field's bound may mention only signatures and earlier or inherited fields of its own signature"
                }
            };
            return Err(if is_out_of_reach { error.with_help(rule) } else { error });
        }
        Ok(self.choice(alternatives, span))
    }

    fn field(&mut self, field: FieldId, span: Span, whole: bool) -> Resolved<Option<DraftId>> {
        let relation = self.operation(Op::Field(field), &[], span)?;
        let Some((sig, this)) = self.context.sig else { return Ok(Some(relation)) };
        if !self.model.is_within(sig, self.model[field].sig) {
            self.drafts.add_weight(relation);
            return Ok(Some(relation).filter(|_| !self.context.in_field_bound));
        }
        if whole {
            return Ok(Some(relation));
        }
        let this = self.operation(Op::Variable(this), &[], span)?;
        self.operation(Op::JOIN, &[this, relation], span).map(Some)
    }

    fn function(&mut self, function: FunctionId, span: Span, whole: bool) -> Resolved<Vec<DraftId>> {
        let mut alternatives = vec![self.call(function, Operands::new(), span)?];
        if let (Some((sig, this)), Some(&first)) = (self.context.sig, self.model[function].parameters.first())
            && !whole
            && self.model[sig].ty.overlaps(&self.model, &self.model[first].ty)
        {
            let this = self.operation(Op::Variable(this), &[], span)?;
            let call = self.call(function, smallvec::smallvec![this], span)?;
            self.drafts.add_weight(call);
            alternatives.push(call);
        }
        Ok(alternatives)
    }

    /// A macro's body once it has all its arguments.
    pub(super) fn expand(
        &mut self,
        syntax: &'a ast::Macro,
        module: usize,
        arguments: Operands,
        span: Span,
    ) -> Resolved<DraftId> {
        if arguments.len() < syntax.parameters.len() {
            return Ok(self.pending(Form::Macro(syntax, module, arguments), span));
        }
        if self.context.macro_depth >= DEEPEST_MACRO {
            return Err(Diagnostic::new(span, format!("macros are nested more than {DEEPEST_MACRO} deep")));
        }
        let mut locals = Vec::new();
        for (parameter, &argument) in syntax.parameters.iter().zip(&arguments) {
            // The name of a function stays open, to be applied inside.
            let is_open = !self.drafts.is_expression(argument) || matches!(self.drafts[argument].form, Form::Choice(_));
            let value = if is_open { argument } else { self.finish_alone(argument).map(|expr| self.finished(expr))? };
            locals.push((parameter.text.as_str(), value));
        }
        let inner = Context { module, locals, macro_depth: self.context.macro_depth + 1, ..Context::default() };
        let outer = std::mem::replace(&mut self.context, inner);
        let body = self.draft(&syntax.body);
        self.context = outer;
        let body = body?;
        if self.drafts.is_expression(body) { self.operation(Op::Expansion, &[body], span) } else { Ok(body) }
    }

    fn let_binding(
        &mut self,
        name: &'a ast::Name,
        value: &'a ast::Expr,
        body: &'a ast::Expr,
        span: Span,
    ) -> Resolved<DraftId> {
        let value = self.draft(value)?;
        let value = self.finish_alone(value)?;
        let variable = self.new_variable(&name.text, name.span, self.model[value].ty.clone());
        self.bind_local(&name.text, variable)?;
        let operands = [self.finished(value), self.draft(body)?];
        self.context.locals.pop();
        self.operation(Op::Let(variable), &operands, span)
    }

    fn binder(&mut self, binder: Binder, decls: &'a [ast::Decl], body: &'a ast::Expr, span: Span) -> Resolved<DraftId> {
        let outer_locals = self.context.locals.len();
        let (bindings, mut operands) = self.bind_decls(decls)?;
        if let Some(&bound) = operands.iter().find(|&&bound| !self.model.binds_one_atom(bound))
            && !matches!(binder, Binder::Quantifier(_))
        {
            let message = "a variable of a comprehension or a sum must stand for one atom";
            return Err(Diagnostic::new(self.model[bound].span, message));
        }
        let expr = if let ([decl], [bound]) = (decls, operands.as_slice())
            && let [name] = decl.names.as_slice()
            && let Some(atoms) = self.meta_atoms(binder, *bound)
        {
            self.unroll(binder, name, *bound, &atoms, body, span)?
        } else {
            operands.push(match binder {
                Binder::Sum => self.draft(body).and_then(|body| self.finish(body, &Type::int()))?,
                _ => self.formula(body)?,
            });
            self.build(Op::Bind(binder, bindings), &operands, span)?
        };
        self.context.locals.truncate(outer_locals);
        Ok(self.finished(expr))
    }

    fn mark(&mut self, mark: &'a ast::Mark) -> Resolved<DraftId> {
        let locals = || self.context.locals.iter().map(|(name, _)| *name);
        if let Some(unknown) = mark.variables.iter().find(|name| !locals().any(|local| local == name.text)) {
            let error = Diagnostic::new(unknown.span, format!("`{unknown}` is not a variable in scope at this mark"));
            return Err(error.suggesting(&unknown.text, locals()));
        }
        let is_repairable = self.model.module_in(mark.header.file).is_some() && !self.context.in_mark;
        let Some(paragraph) = self.context.paragraph.clone().filter(|_| is_repairable) else {
            return self.draft(&mark.body);
        };
        let scope = self.context.locals.iter().filter_map(|&(_, draft)| match self.drafts[draft].form {
            Form::Finished(expr) => self.model[expr].free.first().copied(),
            _ => None,
        });
        let scope = scope.collect();
        let in_sig = self.context.sig.map(|(sig, _)| sig);
        self.context.in_mark = true;
        let body = self.draft(&mark.body)?;
        self.context.in_mark = false;
        let id = MarkId::from_index(self.model.marks.len());
        let unlinked = self.build(Op::And, &[], mark.header)?;
        self.model.marks.push(Mark { header: mark.header, body: unlinked, scope, paragraph, in_sig });
        self.operation(Op::Mark(id), &[body], mark.header.to(mark.extent))
    }
}

/// The members of a conjunction or a disjunction, with those of the same kind opened up.
fn flatten<'a>(items: &'a [ast::Expr], is_or: bool, members: &mut Vec<&'a ast::Expr>) {
    for item in items {
        match &item.kind {
            ExprKind::List(List::Or, inner) if is_or => flatten(inner, is_or, members),
            ExprKind::List(List::And | List::Block, inner) if !is_or => flatten(inner, is_or, members),
            _ => members.push(item),
        }
    }
}

//! Functions, facts and assertions.

use smallscope_alloy_syntax::ast;
use smallscope_core::Diagnostic;

use super::assist::Loss;
use super::names::Declaration;
use super::{Resolved, Resolver};
use crate::model::*;

pub(super) fn refuse_repeats<'n>(parameters: impl IntoIterator<Item = &'n ast::Name>) -> Resolved<()> {
    let mut seen = rustc_hash::FxHashSet::default();
    match parameters.into_iter().find(|name| !seen.insert(&name.text)) {
        Some(name) => Err(Diagnostic::new(name.span, format!("there is already a parameter `{name}`"))),
        None => Ok(()),
    }
}

impl<'a> Resolver<'a> {
    /// Resolves every function's parameters and result. Returns each function's module and syntax, by id.
    pub(super) fn declare_functions(&mut self) -> Resolved<Vec<(usize, &'a ast::Function)>> {
        let mut functions = Vec::new();
        for module in (0..self.modules.len()).rev() {
            for syntax in &self.modules[module].syntax.functions {
                let function = self.header(module, syntax);
                let Some(function) = self.tolerate(function, Loss::Name(&syntax.name))? else { continue };
                self.model.functions.push(function);
                functions.push((module, syntax));
            }
        }
        // Only now, as a header sees no function: there, `next` is the field of that name.
        for (index, &(module, syntax)) in functions.iter().enumerate() {
            self.declare(
                module,
                syntax.name.text.as_str(),
                Declaration::Function(FunctionId::from_index(index)),
                syntax.private,
            );
        }
        Ok(functions)
    }

    fn header(&mut self, module: usize, syntax: &'a ast::Function) -> Resolved<Function> {
        self.enter(module);
        self.context.in_header = true;
        refuse_repeats(syntax.parameters.iter().flat_map(|decl| &decl.names))?;
        let (bindings, bounds) = self.bind_decls(&syntax.parameters)?;
        let result = syntax.result.as_ref().map(|result| self.bound(result)).transpose()?;
        if let Some(&bound) = bounds.iter().chain(&result).find(|&&bound| self.has_temporal_operator(bound)) {
            return Err(Diagnostic::new(
                self.model[bound].span,
                "a parameter or a result cannot be declared with a temporal operator",
            ));
        }
        Ok(Function {
            name: syntax.name.text.clone(),
            path: self.modules[module].path.clone(),
            span: syntax.name.span,
            private: syntax.private,
            parameters: self.model[bindings].iter().flat_map(|group| group.variables.iter().copied()).collect(),
            declarations: (bindings, bounds),
            result,
            body: self.build(Op::And, &[], syntax.body.span)?,
        })
    }

    fn has_temporal_operator(&self, id: ExprId) -> bool {
        self.model[id].height > 1
            && self.model.reachable([id]).into_iter().any(|each| self.model[each].op.is_temporal())
    }

    /// Alloy lets a function's body have multiplicities, and ignores them.
    fn without_multiplicities(&mut self, id: ExprId) -> Resolved<ExprId> {
        let Expr { op, operands, span, .. } = self.model[id].clone();
        match op {
            _ if !self.model.has_multiplicity(id) => Ok(id),
            Op::Unary(ast::Unary::SetOf) => self.without_multiplicities(operands[0]),
            Op::Binary(ast::Binary::Product(..)) => {
                let operands = [self.without_multiplicities(operands[0])?, self.without_multiplicities(operands[1])?];
                self.build(Op::Binary(ast::Binary::PRODUCT), &operands, span)
            }
            _ => Err(Diagnostic::new(span, "a multiplicity is allowed only in a declaration or on the right of `in`")),
        }
    }

    pub(super) fn resolve_bodies(&mut self, functions: &[(usize, &'a ast::Function)]) {
        for (index, &(module, syntax)) in functions.iter().enumerate() {
            match self.function_body(FunctionId::from_index(index), module, syntax) {
                Ok(body) => self.model.functions[index].body = body,
                Err(error) => self.errors.push(error),
            }
        }
        for (sig, module, syntax) in self.sigs.clone() {
            if let Some(Err(error)) = syntax.fact.as_ref().map(|fact| self.sig_fact(sig, module, fact)) {
                self.errors.push(error);
            }
        }
        for module in 0..self.modules.len() {
            let syntax = self.modules[module].syntax;
            for (index, fact) in syntax.facts.iter().enumerate() {
                let fact = self.named_formula(module, fact, || format!("fact${}", index + 1));
                self.model.facts.push(fact);
            }
            for (index, syntax) in syntax.assertions.iter().enumerate() {
                let number = self.model.assertions.len();
                let assertion = self.named_formula(module, syntax, || format!("assert${}", index + 1));
                self.model.assertions.push(assertion);
                let declared = syntax
                    .name
                    .as_ref()
                    .map(|name| self.declare_once(module, name, Declaration::Assertion(number, name), false));
                self.errors.extend(declared.and_then(Result::err));
            }
        }
    }

    fn function_body(&mut self, id: FunctionId, module: usize, syntax: &'a ast::Function) -> Resolved<ExprId> {
        self.enter(module);
        self.context.paragraph = Some(syntax.name.text.clone());
        let names = syntax.parameters.iter().flat_map(|decl| &decl.names);
        for (name, variable) in names.zip(self.model[id].parameters.clone()) {
            self.bind_local(&name.text, variable)?;
        }
        let Some(result) = self.model[id].result else { return self.formula(&syntax.body) };
        let body = self.draft(&syntax.body).and_then(|draft| self.finish_relation(draft))?;
        let body = self.without_multiplicities(body)?;
        let found = &self.model[body].ty;
        let declared = &self.model[result].ty;
        if !found.shares_arity(declared) {
            let found = found.describe(&self.model);
            let declared = declared.describe(&self.model);
            let message = format!("the body of `{}` is {found}, but its result is declared as {declared}", syntax.name);
            return Err(Diagnostic::new(self.model[body].span, message));
        }
        Ok(body)
    }

    fn sig_fact(&mut self, sig: SigId, module: usize, fact: &'a ast::Expr) -> Resolved<()> {
        let this = self.enter_sig(module, sig, fact.span)?;
        let name = self.model[sig].name.clone();
        self.context.paragraph = Some(name.clone());
        let each = self.formula(fact)?;
        let body = self.for_all(VariableGroup { variables: vec![this], disjoint: false }, sig, each, fact.span)?;
        self.model.facts.push(Formula { name, body, invariant: true });
        Ok(())
    }

    /// A faulty body is recorded and stands as true, so that commands can still find the name.
    fn named_formula(&mut self, module: usize, syntax: &'a ast::Formula, unnamed: impl Fn() -> String) -> Formula {
        self.enter(module);
        let name = syntax.name.as_ref().map_or_else(unnamed, |name| name.text.clone());
        self.context.paragraph = Some(name.clone());
        let body = self.formula(&syntax.body).unwrap_or_else(|error| {
            self.errors.push(error);
            self.model.push(Op::And, &[], Type::formula(), syntax.body.span)
        });
        Formula { name, body, invariant: false }
    }
}

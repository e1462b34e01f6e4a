//! Checks terms against their expected types, and moves function calls and concretions out of them.

use smallscope_core::{Diagnostic, MAX_NESTING, Span};

use super::inference::{Checked, Inference};
use super::signature::is_variable;
use crate::program::{Goal, Local, Role, Sort, Symbol, Term, Type, TypeId};
use crate::syntax::{Expression, Identifier, Kind};

/// The goals that must run before a term is used, each with the variable that it gives a value.
pub(super) type Calls = Vec<(Local, Goal)>;

impl Inference<'_> {
    pub fn term(&mut self, written: &Expression, expected: &Type, calls: &mut Calls) -> Checked<Term> {
        let depth = self.depth;
        self.deepen(written.span)?;
        if let Some(typed) = &mut self.typed {
            typed.push((written.span, expected.clone()));
        }
        let term = self.term_within(written, expected, calls);
        self.depth = depth;
        term
    }

    fn deepen(&mut self, span: Span) -> Checked<()> {
        self.depth += 1;
        if self.depth > 2 * MAX_NESTING {
            return Err(Diagnostic::new(span, "this tuple is too long for the depth at which it is nested"));
        }
        Ok(())
    }

    fn term_within(&mut self, written: &Expression, expected: &Type, calls: &mut Calls) -> Checked<Term> {
        let span = written.span;
        let (id, term) = match &written.kind {
            Kind::Int(number) => (TypeId::INT, Term::Int(*number)),
            Kind::Char(character) => (TypeId::CHAR, Term::Char(*character)),
            Kind::Bool(truth) => (TypeId::BOOL, Term::constant(if *truth { Symbol::TRUE } else { Symbol::FALSE })),
            Kind::Unit => (TypeId::UNIT, Term::constant(Symbol::UNIT)),
            Kind::Wildcard => return Ok(Term::Local(self.scope.add("_", expected.clone(), Sort::Unnamed))),
            Kind::Apply(name, arguments) => return self.application(name, arguments, span, expected, calls),
            Kind::Commas(components) => return self.tuple(components, span, expected, calls),
            Kind::List(elements, tail) => return self.list(elements, tail.as_deref(), span, expected, calls),
            _ => return self.nominal(written, expected, calls),
        };
        self.expect(expected, &Type::simple(id), "this", span)?;
        Ok(term)
    }

    fn tuple(&mut self, components: &[Expression], span: Span, expected: &Type, calls: &mut Calls) -> Checked<Term> {
        let mut types = Vec::new();
        for component in components {
            self.deepen(component.span)?;
            types.push(self.unknown());
        }
        let whole = types.iter().cloned().rev().reduce(|rest, first| Type::pair(first, rest));
        self.expect(expected, &whole.unwrap_or(Type::simple(TypeId::UNIT)), "this tuple", span)?;
        self.depth -= components.len();
        let mut terms = Vec::new();
        for (component, ty) in components.iter().zip(&types) {
            terms.push(self.term(component, ty, calls)?);
            self.depth += 1;
        }
        let whole = terms.into_iter().rev().reduce(|rest, first| Term::pair(first, rest));
        Ok(whole.unwrap_or(Term::constant(Symbol::UNIT)))
    }

    fn list(
        &mut self,
        written: &[Expression],
        tail: Option<&Expression>,
        span: Span,
        expected: &Type,
        calls: &mut Calls,
    ) -> Checked<Term> {
        let element = self.unknown();
        self.expect(expected, &Type::list(element.clone()), "this list", span)?;
        let elements =
            written.iter().map(|written| self.term(written, &element, calls)).collect::<Checked<Vec<_>>>()?;
        let tail = tail.map_or(Ok(Term::constant(Symbol::NIL)), |tail| self.term(tail, expected, calls))?;
        Ok(if elements.is_empty() { tail } else { Term::List(elements, Box::new(tail)) })
    }

    fn nominal(&mut self, written: &Expression, expected: &Type, calls: &mut Calls) -> Checked<Term> {
        match &written.kind {
            Kind::Abstract(name, body) => {
                let name = self.name(name)?;
                let body_type = self.unknown();
                let whole = Type::abstraction(self.scope[name].ty.clone(), body_type.clone());
                self.expect(expected, &whole, "this abstraction", written.span)?;
                Ok(Term::abstraction(name, self.term(body, &body_type, calls)?))
            }
            Kind::Concrete(abstraction, name) => {
                let name = self.name(name)?;
                let whole = Type::abstraction(self.scope[name].ty.clone(), expected.clone());
                let abstraction = self.term(abstraction, &whole, calls)?;
                let body = self.scope.add("_", expected.clone(), Sort::Unnamed);
                calls.push((body, Goal::Equal([abstraction, Term::abstraction(name, Term::Local(body))], whole)));
                Ok(Term::Local(body))
            }
            Kind::Swap(first, written_second, term) => {
                let first = self.name(first)?;
                let second = self.name(written_second)?;
                let types = [first, second].map(|name| self.scope[name].ty.clone());
                self.expect(&types[0], &types[1], &format!("`{}`", written_second.text), written_second.span)?;
                let term = self.term(term, expected, calls)?;
                Ok(Term::Apply(Symbol::SWAP, vec![Term::Local(first), Term::Local(second), term]))
            }
            Kind::Substitute(parts) => {
                let part = self.unknown();
                let terms = parts.iter().zip([expected, &part, &part]).map(|(term, ty)| self.term(term, ty, calls));
                Ok(Term::Apply(Symbol::SUBSTITUTE, terms.collect::<Checked<_>>()?))
            }
            _ => {
                let message = format!("expected a term of type `{}`, found a goal", self.show(expected)?);
                Err(Diagnostic::new(written.span, message))
            }
        }
    }

    /// The identifier before `\`, after `@` or beside `~`.
    fn name(&mut self, name: &Identifier) -> Checked<Local> {
        let what = match self.local(&name.text) {
            _ if self.signature.symbol(&name.text).is_some() => "declared as a symbol",
            Some(local) if self.scope.is_name(local) => return Ok(local),
            None if !is_variable(&name.text) => {
                let ty = self.unknown();
                return Ok(self.add_local(name, ty, Sort::Name));
            }
            _ => "a variable",
        };
        let fault = Diagnostic::new(name.span, format!("expected a name, but `{}` is {what}", name.text));
        Err(fault.with_help("a name is a lower-case identifier that has no declaration"))
    }

    pub fn undeclared(&self, name: &Identifier) -> Diagnostic {
        let fault = Diagnostic::new(name.span, format!("`{}` is not declared", name.text));
        self.signature.suggest_symbol(fault, &name.text)
    }

    fn application(
        &mut self,
        name: &Identifier,
        written: &[Expression],
        span: Span,
        expected: &Type,
        calls: &mut Calls,
    ) -> Checked<Term> {
        let Some(symbol) = self.signature.symbol(&name.text) else {
            if !written.is_empty() || name.text.contains('.') {
                let substitution = self.substitution(name, written, (span, expected), calls);
                return substitution.unwrap_or_else(|| Err(self.undeclared(name)));
            }
            return self.variable_or_name(name, expected).map(Term::Local);
        };
        let instance = self.instance(symbol);
        self.apply(symbol, instance, (name, written), (span, expected), calls)
    }

    /// `instance` has the types for the symbol's parameters.
    pub fn apply(
        &mut self,
        symbol: Symbol,
        instance: Vec<Type>,
        (name, written): (&Identifier, &[Expression]),
        (span, expected): (Span, &Type),
        calls: &mut Calls,
    ) -> Checked<Term> {
        let info = &self.signature.definitions[symbol];
        let role = info.role;
        let result = info.result.instantiate(&instance);
        if role == Role::Predicate {
            let message =
                format!("expected a term of type `{}`, but `{}` is a predicate", self.show(expected)?, name.text);
            return Err(Diagnostic::new(span, message));
        }
        self.expect(expected, &result, &format!("`{}`", name.text), span)?;
        let mut arguments = self.arguments(symbol, &instance, written, span, calls)?;
        if role != Role::Function {
            return Ok(Term::Apply(symbol, arguments));
        }
        let value = self.scope.add("_", result, Sort::Unnamed);
        arguments.push(Term::Local(value));
        calls.push((value, Goal::Call(symbol, arguments, instance)));
        Ok(Term::Local(value))
    }

    fn variable_or_name(&mut self, name: &Identifier, expected: &Type) -> Checked<Local> {
        if let Some(local) = self.local(&name.text) {
            self.expect(expected, &self.scope[local].ty.clone(), &format!("`{}`", name.text), name.span)?;
            return Ok(local);
        }
        if is_variable(&name.text) {
            return Ok(self.add_local(name, expected.clone(), Sort::Variable));
        }
        self.check_name(&name.text, expected, name.span)?;
        Ok(self.add_local(name, expected.clone(), Sort::Name))
    }

    pub fn arguments(
        &mut self,
        symbol: Symbol,
        instance: &[Type],
        written: &[Expression],
        span: Span,
        calls: &mut Calls,
    ) -> Checked<Vec<Term>> {
        let info = &self.signature.definitions[symbol];
        let types: Vec<Type> = info.arguments.iter().map(|ty| ty.instantiate(instance)).collect();
        if types.len() != written.len() {
            let message = format!("`{}` takes {} argument(s), but has {}", info.name, types.len(), written.len());
            let shown = info.arguments.iter().map(|ty| self.signature.definitions.show_type(ty, &info.parameters));
            let expected = shown.map(|ty| format!("`{ty}`")).collect::<Vec<_>>().join(", then ");
            let fault = Diagnostic::new(span, message);
            return Err(if types.is_empty() { fault } else { fault.with_help(format!("it expects {expected}")) });
        }
        written.iter().zip(&types).map(|(argument, ty)| self.term(argument, ty, calls)).collect()
    }
}

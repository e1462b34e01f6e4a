//! The state of type inference within one clause, query or check.

use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, Span};

use super::signature::{LARGEST_TYPE, Signature, too_large};
use crate::program::{Goal, Local, Scope, Sort, Symbol, Type};
use crate::syntax::{Identifier, Quantifier, TypeExpression};

pub(super) type Checked<T> = Result<T, Diagnostic>;

pub(super) struct Inference<'a> {
    pub signature: &'a mut Signature,
    pub scope: Scope,
    /// The type parameters of the symbol being defined. They stand for any type, so nothing else equals them.
    pub parameters: Vec<String>,
    /// The depth of the term being read, in which each further component of a tuple lies one deeper.
    pub depth: usize,
    /// The types at which each substitution is used.
    pub substitutions: Vec<Vec<Type>>,
    /// The type of each term, if that is asked for.
    pub typed: Option<Vec<(Span, Type)>>,
    span: Span,
    solutions: Vec<Option<Type>>,
    visible: FxHashMap<String, Local>,
    type_variables: FxHashMap<String, Type>,
    /// Each name, where it first appears.
    names: Vec<(Local, Span)>,
}

impl<'a> Inference<'a> {
    pub fn new(signature: &'a mut Signature, span: Span) -> Self {
        Self {
            signature,
            scope: Scope::default(),
            parameters: Vec::new(),
            depth: 0,
            substitutions: Vec::new(),
            typed: None,
            span,
            solutions: Vec::new(),
            visible: FxHashMap::default(),
            type_variables: FxHashMap::default(),
            names: Vec::new(),
        }
    }

    pub fn unknown(&mut self) -> Type {
        self.solutions.push(None);
        Type::Unknown(self.solutions.len() as u32 - 1)
    }

    /// Types for the parameters of a symbol, for one use of it.
    pub fn instance(&mut self, symbol: Symbol) -> Vec<Type> {
        (0..self.signature.definitions[symbol].parameters.len()).map(|_| self.unknown()).collect()
    }

    pub fn shallow(&self, ty: &Type) -> Type {
        let mut ty = ty;
        while let Type::Unknown(index) = ty
            && let Some(solution) = &self.solutions[*index as usize]
        {
            ty = solution;
        }
        ty.clone()
    }

    /// The type with all that is known filled in.
    pub fn known(&self, ty: &Type) -> Checked<Type> {
        self.fill(ty, &mut { LARGEST_TYPE }).ok_or_else(|| too_large(self.span))
    }

    fn fill(&self, ty: &Type, room: &mut usize) -> Option<Type> {
        *room = room.checked_sub(1)?;
        Some(match self.shallow(ty) {
            Type::Apply(id, arguments) if !arguments.is_empty() => {
                Type::Apply(id, arguments.iter().map(|argument| self.fill(argument, room)).collect::<Option<_>>()?)
            }
            simple => simple,
        })
    }

    pub fn show(&self, ty: &Type) -> Checked<String> {
        Ok(self.signature.definitions.show_type(&self.known(ty)?, &self.parameters))
    }

    pub fn unify(&mut self, first: &Type, second: &Type) -> Checked<bool> {
        let mut pending = vec![(first.clone(), second.clone())];
        for _ in 0..LARGEST_TYPE {
            let Some((first, second)) = pending.pop() else { return Ok(true) };
            match (self.shallow(&first), self.shallow(&second)) {
                (Type::Apply(id, these), Type::Apply(other, those)) if id == other => {
                    pending.extend(these.iter().cloned().zip(those.iter().cloned()));
                }
                (first, second) if first == second => {}
                (Type::Unknown(one), Type::Unknown(other)) => {
                    self.solutions[one.max(other) as usize] = Some(Type::Unknown(one.min(other)));
                }
                (Type::Unknown(index), ty) | (ty, Type::Unknown(index)) if !occurs(index, &self.known(&ty)?) => {
                    self.solutions[index as usize] = Some(ty);
                }
                _ => return Ok(false),
            }
        }
        Err(too_large(self.span))
    }

    /// `what` is how the message names the thing that has the type `found`.
    pub fn expect(&mut self, expected: &Type, found: &Type, what: &str, span: Span) -> Checked<()> {
        if self.unify(expected, found)? {
            return Ok(());
        }
        let message = format!("expected type `{}`, but {what} has type `{}`", self.show(expected)?, self.show(found)?);
        Err(Diagnostic::new(span, message))
    }

    pub fn add_local(&mut self, name: &Identifier, ty: Type, sort: Sort) -> Local {
        let local = self.scope.add(&name.text, ty, sort);
        self.visible.insert(name.text.clone(), local);
        if sort == Sort::Name {
            self.names.push((local, name.span));
        }
        local
    }

    pub fn local(&self, name: &str) -> Option<Local> {
        self.visible.get(name).copied()
    }

    /// Reads the body of a quantifier with its variable in scope.
    pub fn bind<T>(
        &mut self,
        (quantifier, name, annotation): (Quantifier, &Identifier, &Option<TypeExpression>),
        body: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(Local, T)> {
        let Self { signature, solutions, type_variables, .. } = self;
        let mut variable = |name: Option<&str>| {
            solutions.push(None);
            let new = Type::Unknown(solutions.len() as u32 - 1);
            name.map_or(new.clone(), |name| type_variables.entry(name.to_owned()).or_insert(new).clone())
        };
        let ty = match annotation {
            Some(written) => signature.resolve(written, &mut variable)?,
            None => variable(None),
        };
        let hidden = self.local(&name.text);
        let local = self.add_local(name, ty, if quantifier == Quantifier::New { Sort::Name } else { Sort::Variable });
        let body = body(self)?;
        match hidden {
            Some(hidden) => self.visible.insert(name.text.clone(), hidden),
            None => self.visible.remove(&name.text),
        };
        Ok((local, body))
    }

    /// Fails if an identifier that is a name has a type that is not one of names.
    pub fn check_name(&self, name: &str, ty: &Type, span: Span) -> Checked<()> {
        let ty = self.shallow(ty);
        if ty.id().is_none() || self.signature.definitions.is_name_type(&ty) {
            return Ok(());
        }
        let message = format!("expected type `{}`, but `{name}` is not declared, and so is a name", self.show(&ty)?);
        Err(self.signature.suggest_symbol(Diagnostic::new(span, message), name))
    }

    /// Fills the inferred types into the goals and the scope.
    pub fn finish<'g>(&mut self, goals: impl IntoIterator<Item = &'g mut Goal>) -> Checked<Scope> {
        self.default_substitutions()?;
        for &(name, span) in &self.names {
            self.check_name(&self.scope[name].text, &self.scope[name].ty, span)?;
        }
        let mut scope = self.scope.clone();
        let mut outcome = Ok(());
        let mut fill = |ty: &mut Type| match self.known(ty) {
            Ok(known) => *ty = known,
            Err(fault) => outcome = Err(fault),
        };
        scope.0.iter_mut().for_each(|local| fill(&mut local.ty));
        goals.into_iter().for_each(|goal| goal.rewrite_types(&mut fill));
        outcome.map(|()| scope)
    }
}

fn occurs(index: u32, ty: &Type) -> bool {
    match ty {
        Type::Apply(_, arguments) => arguments.iter().any(|argument| occurs(index, argument)),
        other => *other == Type::Unknown(index),
    }
}

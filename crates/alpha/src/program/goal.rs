use rustc_hash::FxHashSet;
use smallscope_core::Span;

use super::{Local, Symbol, Type};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    Local(Local),
    Int(i64),
    Char(char),
    Apply(Symbol, Vec<Term>),
    /// Some elements and a tail. A long list is flat, so that walking it needs no stack.
    List(Vec<Term>, Box<Term>),
}

#[derive(Clone, Debug)]
pub(crate) enum Goal {
    And(Vec<Goal>),
    Or(Vec<Goal>),
    /// With the types at which a polymorphic predicate is used.
    Call(Symbol, Vec<Term>, Vec<Type>),
    Equal([Term; 2], Type),
    Fresh([Term; 2], [Type; 2]),
    /// Two numbers or two characters differ. Chooses values for those that have none.
    Differ([Term; 2], Type),
    Is([Term; 2], Type, Span),
    Cut(Span),
    /// `~=`, which has a type but cannot be run.
    Equivariant(Span),
    Not(Box<Goal>),
    If(Box<[Goal; 3]>),
    Exists(Local, Box<Goal>),
    New(Local, Box<Goal>),
    /// Holds of a value about which nothing is known.
    Forall(Local, Box<Goal>),
    /// As `Forall`, or else by cases on the constructors of the variable's type.
    Cases(Local, Box<Goal>),
    /// Function calls and concretions, each with the variable that it defines, and the goal that uses them.
    Let(Vec<(Local, Goal)>, Box<Goal>),
}

impl Term {
    pub fn constant(symbol: Symbol) -> Self {
        Self::Apply(symbol, Vec::new())
    }

    pub fn pair(first: Self, second: Self) -> Self {
        Self::Apply(Symbol::PAIR, vec![first, second])
    }

    pub fn abstraction(name: Local, body: Self) -> Self {
        Self::Apply(Symbol::ABSTRACT, vec![Self::Local(name), body])
    }

    pub fn visit(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        match self {
            Self::Apply(_, arguments) => arguments.iter().for_each(|argument| argument.visit(visit)),
            Self::List(elements, tail) => elements.iter().chain([&**tail]).for_each(|part| part.visit(visit)),
            _ => {}
        }
    }

    pub fn each_local(&self, visit: &mut impl FnMut(Local)) {
        self.visit(&mut |term| {
            if let Self::Local(local) = term {
                visit(*local);
            }
        });
    }

    pub fn substitute(&mut self, replacement: &impl Fn(Local) -> Self) {
        match self {
            Self::Local(local) => *self = replacement(*local),
            Self::Apply(_, arguments) => arguments.iter_mut().for_each(|argument| argument.substitute(replacement)),
            Self::List(elements, tail) => {
                elements.iter_mut().chain([&mut **tail]).for_each(|part| part.substitute(replacement));
            }
            _ => {}
        }
    }
}

impl Goal {
    pub const TRUE: Self = Self::And(Vec::new());
    pub const FALSE: Self = Self::Or(Vec::new());

    pub fn is_true(&self) -> bool {
        matches!(self, Self::And(goals) if goals.is_empty())
    }

    pub fn is_false(&self) -> bool {
        matches!(self, Self::Or(goals) if goals.is_empty())
    }

    pub fn all(goals: impl IntoIterator<Item = Self>) -> Self {
        let flat = goals.into_iter().flat_map(|goal| if let Self::And(goals) = goal { goals } else { vec![goal] });
        <[Self; 1]>::try_from(flat.collect::<Vec<_>>()).map_or_else(Self::And, |[only]| only)
    }

    pub fn any(goals: impl IntoIterator<Item = Self>) -> Self {
        let flat = goals.into_iter().flat_map(|goal| if let Self::Or(goals) = goal { goals } else { vec![goal] });
        <[Self; 1]>::try_from(flat.collect::<Vec<_>>()).map_or_else(Self::Or, |[only]| only)
    }

    pub fn defining(definitions: Vec<(Local, Self)>, goal: Self) -> Self {
        if definitions.is_empty() { goal } else { Self::Let(definitions, Box::new(goal)) }
    }

    /// Its own terms, not those of its parts.
    pub fn terms(&self) -> &[Term] {
        match self {
            Self::Call(_, terms, _) => terms,
            Self::Equal(terms, _) | Self::Fresh(terms, _) | Self::Differ(terms, _) | Self::Is(terms, ..) => terms,
            _ => &[],
        }
    }

    /// Visits it and all its parts, each before its own parts.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::And(goals) | Self::Or(goals) => goals.iter().for_each(|goal| goal.visit(visit)),
            Self::If(goals) => goals.iter().for_each(|goal| goal.visit(visit)),
            Self::Let(definitions, goal) => {
                definitions.iter().for_each(|(_, goal)| goal.visit(visit));
                goal.visit(visit);
            }
            Self::Not(goal) | Self::Exists(_, goal) | Self::New(_, goal) => goal.visit(visit),
            Self::Forall(_, goal) | Self::Cases(_, goal) => goal.visit(visit),
            _ => {}
        }
    }

    /// Changes every term, type and bound variable in it.
    pub fn rewrite(&mut self, term: &impl Fn(&mut Term), ty: &mut impl FnMut(&mut Type), binder: &impl Fn(&mut Local)) {
        match self {
            Self::And(goals) | Self::Or(goals) => goals.iter_mut().for_each(|goal| goal.rewrite(term, ty, binder)),
            Self::If(goals) => goals.iter_mut().for_each(|goal| goal.rewrite(term, ty, binder)),
            Self::Not(goal) => goal.rewrite(term, ty, binder),
            Self::Call(_, terms, types) => {
                terms.iter_mut().for_each(term);
                types.iter_mut().for_each(ty);
            }
            Self::Fresh(terms, types) => {
                terms.iter_mut().for_each(term);
                types.iter_mut().for_each(ty);
            }
            Self::Equal(terms, of) | Self::Differ(terms, of) | Self::Is(terms, of, _) => {
                terms.iter_mut().for_each(term);
                ty(of);
            }
            Self::Exists(local, goal)
            | Self::New(local, goal)
            | Self::Forall(local, goal)
            | Self::Cases(local, goal) => {
                binder(local);
                goal.rewrite(term, ty, binder);
            }
            Self::Let(definitions, goal) => {
                for (local, definition) in definitions {
                    binder(local);
                    definition.rewrite(term, ty, binder);
                }
                goal.rewrite(term, ty, binder);
            }
            Self::Cut(_) | Self::Equivariant(_) => {}
        }
    }

    /// Changes the predicate and the types of every call in it.
    pub fn rewrite_calls(&mut self, change: &mut impl FnMut(&mut Symbol, &mut Vec<Type>)) {
        match self {
            Self::Call(symbol, _, types) => change(symbol, types),
            Self::And(goals) | Self::Or(goals) => goals.iter_mut().for_each(|goal| goal.rewrite_calls(change)),
            Self::If(goals) => goals.iter_mut().for_each(|goal| goal.rewrite_calls(change)),
            Self::Let(definitions, goal) => {
                definitions.iter_mut().for_each(|(_, goal)| goal.rewrite_calls(change));
                goal.rewrite_calls(change);
            }
            Self::Not(goal) | Self::Exists(_, goal) | Self::New(_, goal) => goal.rewrite_calls(change),
            Self::Forall(_, goal) | Self::Cases(_, goal) => goal.rewrite_calls(change),
            _ => {}
        }
    }

    pub fn rewrite_types(&mut self, mut change: impl FnMut(&mut Type)) {
        self.rewrite(&|_| {}, &mut change, &|_| {});
    }

    /// The variables and names that it does not bind, in order of appearance.
    pub fn free_locals(&self) -> Vec<Local> {
        let mut seen = FxHashSet::default();
        let mut free = Vec::new();
        self.visit(&mut |goal| match goal {
            Self::Exists(local, _) | Self::New(local, _) | Self::Forall(local, _) | Self::Cases(local, _) => {
                seen.insert(*local);
            }
            Self::Let(definitions, _) => seen.extend(definitions.iter().map(|(local, _)| *local)),
            _ => goal.terms().iter().for_each(|term| {
                term.each_local(&mut |local| free.extend(seen.insert(local).then_some(local)));
            }),
        });
        free
    }

    pub fn has_cut(&self) -> bool {
        let mut found = false;
        self.visit(&mut |goal| found |= matches!(goal, Self::Cut(_)));
        found
    }
}

//! Terms as plain trees: what the interpreter works on, and what the compiled engine hands out.

mod evaluate;
mod print;
mod spelling;

use std::sync::Arc;

pub(crate) use evaluate::{Builtin, Evaluator};
pub(crate) use print::Printer;
pub(crate) use spelling::{has_free_new_name, has_new_name};

use crate::program::{Symbol, Term};

/// The deepest value that code which recurses will take on. Printing and dropping take any.
pub(crate) const DEEPEST_VALUE: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Name {
    /// 0 for a name that its text identifies; otherwise it grows with the time at which the name was made.
    pub stamp: u32,
    pub text: Arc<str>,
}

/// `==` tells bound names apart. A swap stands only around a variable or another swap.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Variable(u32),
    Name(Name),
    Int(i64),
    Char(char),
    Node(Arc<Node>),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Node {
    pub symbol: Symbol,
    pub arguments: Vec<Value>,
    depth: u32,
    is_ground: bool,
}

impl Drop for Node {
    /// Without recursion, since a list may be millions long.
    fn drop(&mut self) {
        while let Some(argument) = self.arguments.pop() {
            if let Value::Node(node) = argument
                && let Some(mut node) = Arc::into_inner(node)
            {
                self.arguments.append(&mut node.arguments);
            }
        }
    }
}

impl Value {
    pub fn node(symbol: Symbol, arguments: Vec<Self>) -> Self {
        let depth = 1 + arguments.iter().map(Self::depth).max().unwrap_or(0);
        let is_ground = arguments.iter().all(Self::is_ground);
        Self::Node(Arc::new(Node { symbol, arguments, depth, is_ground }))
    }

    pub fn constant(symbol: Symbol) -> Self {
        Self::node(symbol, Vec::new())
    }

    pub fn global(text: &str) -> Self {
        Self::Name(Name { stamp: 0, text: text.into() })
    }

    pub fn list(elements: impl DoubleEndedIterator<Item = Self>, tail: Self) -> Self {
        elements.rev().fold(tail, |rest, element| Self::node(Symbol::CONS, vec![element, rest]))
    }

    /// `locals` has a value for each variable and name of the term.
    pub fn of_term(term: &Term, locals: &[Self]) -> Self {
        let of = |term| Self::of_term(term, locals);
        match term {
            Term::Local(local) => locals[local.index()].clone(),
            Term::Int(number) => Self::Int(*number),
            Term::Char(character) => Self::Char(*character),
            Term::Apply(Symbol::SWAP, parts) => of(&parts[2]).swap(&of(&parts[0]), &of(&parts[1])),
            Term::Apply(symbol, arguments) => Self::node(*symbol, arguments.iter().map(of).collect()),
            Term::List(elements, tail) => Self::list(elements.iter().map(of), of(tail)),
        }
    }

    pub fn depth(&self) -> u32 {
        if let Self::Node(node) = self { node.depth } else { 0 }
    }

    /// Whether it has no variable.
    pub fn is_ground(&self) -> bool {
        match self {
            Self::Node(node) => node.is_ground,
            leaf => !matches!(leaf, Self::Variable(_)),
        }
    }

    pub fn parts(&self) -> Option<(Symbol, &[Self])> {
        if let Self::Node(node) = self { Some((node.symbol, &node.arguments)) } else { None }
    }

    /// The same node with each argument changed.
    pub fn map(&self, change: impl FnMut(&Self) -> Self) -> Self {
        self.parts()
            .map_or_else(|| self.clone(), |(symbol, parts)| Self::node(symbol, parts.iter().map(change).collect()))
    }

    /// It and all that is in it, from left to right.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.parts().into_iter().flat_map(|(_, parts)| parts.iter().rev()));
            Some(next)
        })
    }

    /// Exchanges two names, free or bound.
    pub fn swap(&self, a: &Self, b: &Self) -> Self {
        match (self, self.parts()) {
            _ if a == b => self.clone(),
            (Self::Name(_), _) if self == a => b.clone(),
            (Self::Name(_), _) if self == b => a.clone(),
            (Self::Variable(_), _) | (_, Some((Symbol::SWAP, _))) => {
                Self::node(Symbol::SWAP, vec![a.clone(), b.clone(), self.clone()])
            }
            _ => self.map(|argument| argument.swap(a, b)),
        }
    }

    /// The variable that this is, perhaps under swaps.
    pub fn variable(&self) -> Option<u32> {
        match (self, self.parts()) {
            (Self::Variable(variable), _) => Some(*variable),
            (_, Some((Symbol::SWAP, parts))) => parts[2].variable(),
            _ => None,
        }
    }

    /// The elements at the start of a list, and what follows them.
    pub fn elements(&self) -> (Vec<&Self>, &Self) {
        let mut elements = Vec::new();
        let mut rest = self;
        while let Some((Symbol::CONS, [element, tail])) = rest.parts() {
            elements.push(element);
            rest = tail;
        }
        (elements, rest)
    }

    /// The text of a complete list of characters.
    pub fn text(&self) -> Option<String> {
        let (elements, rest) = self.elements();
        rest.parts().filter(|(symbol, _)| *symbol == Symbol::NIL)?;
        elements
            .iter()
            .map(|element| if let Self::Char(character) = element { Some(character) } else { None })
            .collect()
    }
}

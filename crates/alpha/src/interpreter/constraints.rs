//! A substitution with freshness constraints, straight from the definitions.

use crate::program::Symbol;
use crate::value::{DEEPEST_VALUE, Name, Value};

#[derive(Clone)]
enum Cell {
    Free,
    Bound(Value),
    /// Bound by `forall`, and so equal only to itself.
    Universal,
}

#[derive(Clone, Default)]
pub(crate) struct Constraints {
    /// One for each variable and each generated name, in order of age.
    cells: Vec<Cell>,
    /// Freshness that cannot be decided until a variable has a value.
    delayed: Vec<[Value; 2]>,
    /// The bound names of each two abstractions that were made equal. They matter only to how names are spelt.
    pub matched_binders: Vec<[Name; 2]>,
    /// A term has grown too deep to go on with.
    pub is_too_deep: bool,
}

impl Constraints {
    /// The number that the next variable or name will have.
    pub fn time(&self) -> u32 {
        self.cells.len() as u32 + 1
    }

    fn add(&mut self, cell: Cell) -> u32 {
        self.cells.push(cell);
        self.cells.len() as u32
    }

    pub fn variable(&mut self) -> Value {
        Value::Variable(self.add(Cell::Free))
    }

    pub fn universal(&mut self) -> Value {
        Value::Variable(self.add(Cell::Universal))
    }

    pub fn name(&mut self, text: &str) -> Value {
        Value::Name(Name { stamp: self.add(Cell::Free), text: text.into() })
    }

    pub fn is_universal(&self, variable: u32) -> bool {
        matches!(self.cells[variable as usize - 1], Cell::Universal)
    }

    /// The value with every bound variable replaced. No bound variable occurs in a binding.
    pub fn apply(&self, value: &Value) -> Value {
        match (value, value.parts()) {
            _ if value.is_ground() => value.clone(),
            (Value::Variable(variable), _) => match &self.cells[*variable as usize - 1] {
                Cell::Bound(value) => value.clone(),
                _ => value.clone(),
            },
            (_, Some((Symbol::SWAP, [a, b, term]))) => self.apply(term).swap(a, b),
            _ => value.map(|argument| self.apply(argument)),
        }
    }

    /// Whether the value is shallow enough to work on.
    pub fn accepts(&mut self, value: &Value) -> bool {
        self.is_too_deep |= value.depth() > DEEPEST_VALUE / 2;
        !self.is_too_deep
    }

    pub fn unify(&mut self, left: &Value, right: &Value) -> bool {
        if !self.accepts(left) || !self.accepts(right) {
            return false;
        }
        let left = self.apply(left);
        let right = self.apply(right);
        match (left.variable(), right.variable(), left.parts(), right.parts()) {
            (Some(this), Some(that), ..) if this == that => {
                moved_apart(&left, &right).iter().all(|name| self.fresh(name, &Value::Variable(this)))
            }
            (Some(this), ..) if !self.is_universal(this) => self.bind(&left, right),
            (_, Some(that), ..) if !self.is_universal(that) => self.bind(&right, left),
            (None, None, Some((Symbol::ABSTRACT, [a, this])), Some((Symbol::ABSTRACT, [b, that]))) => {
                if let (Value::Name(a), Value::Name(b), true) = (a, b, a != b) {
                    self.matched_binders.push([a.clone(), b.clone()]);
                }
                (a == b || self.fresh(a, that)) && self.unify(this, &that.swap(a, b))
            }
            (None, None, Some((this, these)), Some((that, those))) => {
                this == that && these.iter().zip(those).all(|(this, that)| self.unify(this, that))
            }
            _ => left == right,
        }
    }

    fn bind(&mut self, open: &Value, value: Value) -> bool {
        if let Some((_, [a, b, inner])) = open.parts() {
            return self.bind(inner, value.swap(a, b));
        }
        let (Some(variable), false) = (open.variable(), occurs(open, &value)) else { return false };
        self.cells[variable as usize - 1] = Cell::Bound(value);
        for index in 0..self.cells.len() {
            if let Cell::Bound(value) = &self.cells[index]
                && occurs(open, value)
            {
                let value = self.apply(value);
                self.accepts(&value);
                self.cells[index] = Cell::Bound(value);
            }
        }
        let mentions = |sides: &[Value; 2]| sides.iter().any(|side| side.variable() == Some(variable));
        let woken: Vec<_> = self.delayed.extract_if(.., |sides| mentions(sides)).collect();
        !self.is_too_deep && woken.iter().all(|[name, term]| self.fresh(name, term))
    }

    pub fn fresh(&mut self, name: &Value, term: &Value) -> bool {
        if !self.accepts(term) {
            return false;
        }
        let name = self.apply(name);
        let term = self.apply(term);
        match (&name, &term, term.parts()) {
            (Value::Name(_), _, Some((Symbol::SWAP, [a, b, inner]))) => self.fresh(&name.swap(a, b), inner),
            (Value::Name(known), Value::Variable(variable), _) if self.is_universal(*variable) => {
                known.stamp > *variable
            }
            (Value::Name(_), Value::Name(_), _) => name != term,
            (_, Value::Name(_), _) => name.variable().is_some() && self.fresh(&term, &name),
            _ if term.variable().is_some() => {
                let is_universal =
                    [&name, &term].iter().filter_map(|side| side.variable()).any(|v| self.is_universal(v));
                let is_same = name.variable() == term.variable() && moved_apart(&name, &term).is_empty();
                self.delayed.push([name, term]);
                !is_universal && !is_same
            }
            (_, _, Some((Symbol::ABSTRACT, [bound, body]))) => {
                let other = self.name("");
                *bound == name || self.fresh(&name, &body.swap(bound, &other))
            }
            (_, _, Some((_, arguments))) => arguments.iter().all(|argument| self.fresh(&name, argument)),
            _ => true,
        }
    }
}

fn occurs(variable: &Value, value: &Value) -> bool {
    match value.parts() {
        Some((_, parts)) => !value.is_ground() && parts.iter().any(|part| occurs(variable, part)),
        None => value == variable,
    }
}

/// The names that the swaps around two variables take to different places.
fn moved_apart(left: &Value, right: &Value) -> Vec<Value> {
    fn image(open: &Value, name: &Value) -> Value {
        if let Some((_, [a, b, inner])) = open.parts() { image(inner, name).swap(a, b) } else { name.clone() }
    }
    let names = left.walk().chain(right.walk()).filter(|part| matches!(part, Value::Name(_)));
    names.filter(|name| image(left, name) != image(right, name)).cloned().collect()
}

//! Initialisers, flattened to values at offsets.

use smallscope_core::Diagnostic;

use super::{Parsed, Parser};
use crate::syntax::ast::{Expr, ExprKind, Item, Storage, VariableId};
use crate::syntax::types::{Bits, Length, Type, TypeId};

/// The most values that a designator such as `[0 ... 9]` may stand for.
const MOST_REPEATED_ITEMS: u64 = 1 << 17;

#[derive(Clone, Copy)]
struct Part {
    ty: TypeId,
    offset: u64,
    bits: Option<Bits>,
}

/// An aggregate, and which of its parts is next.
struct Cursor {
    whole: Part,
    index: u64,
}

impl Parser<'_> {
    /// Whether a list in braces comes next, or a macro that stands for one.
    pub(super) fn sees_list(&self) -> bool {
        matches!(
            self.peek().text,
            "{" | "PTHREAD_MUTEX_INITIALIZER" | "PTHREAD_COND_INITIALIZER" | "PTHREAD_RWLOCK_INITIALIZER"
        )
    }

    /// Gives an array its length, if it has none.
    pub(super) fn initializer_of(&mut self, variable: VariableId) -> Parsed<Vec<Item>> {
        let ty = self.unit[variable].ty;
        let whole = Part { ty, offset: 0, bits: None };
        let mut items = Vec::new();
        let length = if self.sees_list() {
            self.list(whole, &mut items)?
        } else {
            let value = self.assignment()?;
            self.put(whole, value, &mut items)?
        };
        if let Type::Array(element, Length::Open) = self.unit.types[ty] {
            self.variable_mut(variable).ty = self.unit.types.of(Type::Array(element, Length::Fixed(length)));
        }
        Ok(items)
    }

    /// Gives the number of elements that it has values for.
    fn list(&mut self, whole: Part, items: &mut Vec<Item>) -> Parsed<u64> {
        if self.advance().text != "{" {
            return Ok(0);
        }
        if self.unit.types.record(whole.ty).is_some() {
            self.size_of(whole.ty, self.peek().span)?;
        }
        let mut cursors = vec![Cursor { whole, index: 0 }];
        let mut length = 0;
        while !self.eat("}") {
            let repeats = if self.sees(".") || self.sees("[") { self.designators(&mut cursors)? } else { 0 };
            while cursors.len() > 1 && self.part(&cursors).is_none() {
                cursors.pop();
                self.step(&mut cursors);
            }
            let Some(part) = self.part(&cursors) else {
                self.excess_value()?;
                continue;
            };
            let first = items.len();
            let designated = cursors.len() - 1;
            if self.sees_list() {
                self.nested(|parser| parser.list(part, items))?;
            } else {
                let value = self.assignment()?;
                if cursors[0].index == 0 && self.is_filled_by(whole.ty, &value) {
                    length = self.put(whole, value, items)?;
                } else {
                    self.descend(&mut cursors, value, items)?;
                }
            }
            let stride = self.unit.types.size(part.ty).unwrap_or(0);
            let made = first..items.len();
            if repeats.saturating_mul(made.len().max(1) as u64).saturating_add(first as u64) > MOST_REPEATED_ITEMS
                && repeats > 0
            {
                return Err(self.unsupported(self.peek().span, "so long a range in an initialiser"));
            }
            for copy in 1..=repeats {
                items.extend_from_within(made.clone());
                let start = items.len() - made.len();
                items[start..]
                    .iter_mut()
                    .for_each(|item| item.offset = item.offset.saturating_add(stride.saturating_mul(copy)));
            }
            cursors[designated].index += repeats;
            length = length.max(cursors[0].index + 1);
            self.step(&mut cursors);
            if !self.sees("}") {
                self.expect(",")?;
            }
        }
        Ok(length)
    }

    /// gcc warns of a value for which there is no room, and drops it.
    fn excess_value(&mut self) -> Parsed<()> {
        if self.sees_list() {
            return Err(Diagnostic::new(self.peek().span, "there are too many values"));
        }
        self.assignment()?;
        if self.sees("}") { Ok(()) } else { self.expect(",").map(drop) }
    }

    /// Gives the value to the first part that it fits, as if braces had been left out.
    fn descend(&mut self, cursors: &mut Vec<Cursor>, value: Expr, items: &mut Vec<Item>) -> Parsed<()> {
        loop {
            let part =
                self.part(cursors).ok_or_else(|| Diagnostic::new(value.span, "there is no room for this value"))?;
            let types = &self.unit.types;
            let is_same = types.record(part.ty).is_some() && types.plain(part.ty) == types.plain(value.ty);
            if types.scalar(part.ty).is_some() || is_same || self.is_filled_by(part.ty, &value) {
                return self.put(part, value, items).map(drop);
            }
            cursors.push(Cursor { whole: part, index: 0 });
        }
    }

    /// Whether the value is a string, and the type an array of characters.
    fn is_filled_by(&self, ty: TypeId, value: &Expr) -> bool {
        let types = &self.unit.types;
        matches!(value.kind, ExprKind::Variable(variable) if self.unit[variable].storage == Storage::Text)
            && matches!(types[ty], Type::Array(element, _) if types.integer(element).is_some_and(|int| int.bits == 8))
    }

    /// Gives the length of a string.
    fn put(&mut self, part: Part, value: Expr, items: &mut Vec<Item>) -> Parsed<u64> {
        let length = self.unit.types.size(value.ty).unwrap_or(0);
        let value = if self.is_filled_by(part.ty, &value) {
            let room = self.unit.types.size(part.ty).unwrap_or(length);
            Expr { ty: self.unit.types.of(Type::Array(TypeId::CHAR, Length::Fixed(length.min(room)))), ..value }
        } else {
            self.convert(value, part.ty)?
        };
        items.push(Item { offset: part.offset, bits: part.bits, value });
        Ok(length)
    }

    /// The part that the innermost cursor is at, unless it is past the end.
    fn part(&self, cursors: &[Cursor]) -> Option<Part> {
        let &Cursor { whole, index } = cursors.last()?;
        let types = &self.unit.types;
        match types[types.plain(whole.ty)] {
            Type::Array(_, Length::Fixed(length)) if index >= length => None,
            Type::Array(ty, _) => {
                Some(Part { ty, offset: whole.offset.checked_add(types.size(ty)?.checked_mul(index)?)?, bits: None })
            }
            Type::Record(_) => {
                let field = types.record(whole.ty)?.fields.get(usize::try_from(index).ok()?)?;
                Some(Part { ty: field.ty, offset: whole.offset.checked_add(field.offset)?, bits: field.bits })
            }
            _ => Some(whole).filter(|_| index == 0 && types.scalar(whole.ty).is_some()),
        }
    }

    fn step(&self, cursors: &mut [Cursor]) {
        let cursor = cursors.last_mut().expect("the outermost cursor stays");
        match self.unit.types.record(cursor.whole.ty) {
            Some(record) if record.is_union => cursor.index = record.fields.len() as u64,
            _ => cursor.index += 1,
        }
    }

    /// Moves the cursors to the part that is named. Gives how many elements after it are named too.
    fn designators(&mut self, cursors: &mut Vec<Cursor>) -> Parsed<u64> {
        let start = self.peek().span;
        let mut whole = cursors[0].whole;
        let mut repeats = 0;
        cursors.clear();
        while self.sees(".") || self.sees("[") {
            let path = if self.advance().text == "." {
                let name = self.name()?;
                self.path_to(whole.ty, name)?.into_iter().map(|position| position as i64).collect()
            } else {
                let index = self.constant()?;
                if self.eat("...") {
                    repeats = self.constant()?.saturating_sub(index).max(0) as u64;
                }
                self.expect("]")?;
                vec![index]
            };
            for index in path {
                cursors.push(Cursor { whole, index: index as u64 });
                let part = self.part(cursors).filter(|_| index >= 0);
                whole = part.ok_or_else(|| Diagnostic::new(self.since(start), "there is no such element"))?;
            }
            if repeats > 0 && !self.sees("=") {
                return Err(self.unsupported(self.since(start), "a range before another designator"));
            }
        }
        self.expect("=").map(|()| repeats)
    }
}

//! Spells bound names as the user did, wherever that captures nothing.

use std::sync::Arc;

use super::{DEEPEST_VALUE, Name, Value};
use crate::program::Symbol;

/// Each binder looks through its body, so larger terms keep the spellings that they have.
const MOST_NODES: usize = 2000;

/// The names that are free in some values, in order.
fn free_names<'v>(values: impl IntoIterator<Item = &'v Value>) -> Vec<&'v Name> {
    fn collect<'v>(value: &'v Value, bound: &mut Vec<&'v Name>, free: &mut Vec<&'v Name>) {
        match (value, value.parts()) {
            (Value::Name(name), _) if !bound.contains(&name) && !free.contains(&name) => free.push(name),
            (_, Some((Symbol::ABSTRACT, [Value::Name(name), body]))) => {
                bound.push(name);
                collect(body, bound, free);
                bound.pop();
            }
            (_, Some((_, parts))) => parts.iter().for_each(|part| collect(part, bound, free)),
            _ => {}
        }
    }
    let mut free = Vec::new();
    values.into_iter().for_each(|value| collect(value, &mut Vec::new(), &mut free));
    free
}

fn is_tractable(values: &[Value]) -> bool {
    let is_swap = |value: &Value| matches!(value.parts(), Some((Symbol::SWAP, _)));
    let nodes = || values.iter().flat_map(Value::walk);
    values.iter().all(|it| it.depth() <= DEEPEST_VALUE / 2)
        && nodes().nth(MOST_NODES).is_none()
        && !nodes().any(is_swap)
}

/// Whether it has a name that was made while running.
pub(crate) fn has_new_name(value: &Value) -> bool {
    value.walk().any(|part| matches!(part, Value::Name(name) if name.stamp != 0))
}

/// False only if every name that was made while running is bound.
pub(crate) fn has_free_new_name(values: &[Value]) -> bool {
    !is_tractable(values) || free_names(values).iter().any(|name| name.stamp != 0)
}

struct Speller<'a> {
    wanted: &'a mut dyn FnMut(&Name) -> Arc<str>,
    is_reserved: &'a dyn Fn(&str) -> bool,
    /// The free names, then the binders around the current place.
    scope: Vec<(Name, Arc<str>)>,
}

impl Speller<'_> {
    fn spelling(&self, name: &Name) -> Arc<str> {
        let known = self.scope.iter().rfind(|(known, _)| known == name);
        known.map_or_else(|| name.text.clone(), |(_, text)| text.clone())
    }

    fn introduce(&mut self, name: &Name, taken: &[Arc<str>]) -> Arc<str> {
        let wanted = (self.wanted)(name);
        let stem = wanted.trim_end_matches(|character: char| character.is_ascii_digit());
        let numbered = (1..).map(|number| format!("{stem}{number}").into());
        let mut spellings = std::iter::once(wanted.clone()).chain(numbered);
        let text = spellings.find(|text| !taken.contains(text) && !(self.is_reserved)(text)).expect("there is no end");
        self.scope.push((name.clone(), text.clone()));
        text
    }

    fn respell(&mut self, value: &Value) -> Value {
        match (value, value.parts()) {
            (Value::Name(name), _) => Value::global(&self.spelling(name)),
            (_, Some((Symbol::ABSTRACT, [Value::Name(name), body]))) => {
                let taken: Vec<_> = free_names([value]).into_iter().map(|free| self.spelling(free)).collect();
                let binder = Value::global(&self.introduce(name, &taken));
                let body = self.respell(body);
                self.scope.pop();
                Value::node(Symbol::ABSTRACT, vec![binder, body])
            }
            _ => value.map(|part| self.respell(part)),
        }
    }
}

/// The same values up to α-equivalence and a renaming of the free names that have a stamp, with each name spelt as it
/// is `wanted` if that tells it from the others. Absent if there is a swap, or the values are too large.
pub(super) fn respell(
    values: &[Value],
    wanted: &mut dyn FnMut(&Name) -> Arc<str>,
    is_reserved: &dyn Fn(&str) -> bool,
) -> Option<Vec<Value>> {
    if !is_tractable(values) {
        return None;
    }
    let free = free_names(values);
    let mut taken: Vec<_> = free.iter().filter(|name| name.stamp == 0).map(|name| name.text.clone()).collect();
    let mut speller = Speller { wanted, is_reserved, scope: Vec::new() };
    for name in free.into_iter().filter(|name| name.stamp != 0) {
        taken.push(speller.introduce(name, &taken));
    }
    Some(values.iter().map(|value| speller.respell(value)).collect())
}

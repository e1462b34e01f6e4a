//! The order in which a program is initialised.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::names::depends_on_itself;
use crate::compile::tree::{Body, Item};
use crate::fault::Result;
use crate::syntax::ast::Name;

impl<'a> Checker<'a> {
    pub(super) fn checked_body(&self, item: Item) -> Option<&Body> {
        match item {
            Item::Function(function) => self.functions[function.index()].body.as_deref(),
            Item::Initialiser(initialiser) => self.variables[initialiser.index()].body(),
        }
    }

    fn name_of(&self, item: Item) -> Name<'a> {
        match item {
            Item::Function(function) => self.functions[function.index()].written.name,
            Item::Initialiser(initialiser) => self.variables[initialiser.index()].names[0],
        }
    }

    /// The library's variables first. Then package by package its variables and its `init` functions. The next variable
    /// is always the first declared among those that depend on none that is still to come.
    pub fn initialisation_order(&self, items: &[Item]) -> Result<Vec<Item>> {
        let stage = |item: Item| {
            let package = self.files[&self.name_of(item).span.file].package;
            (self.package_order.iter().position(|other| *other == package), matches!(item, Item::Function(_)))
        };
        let mut items = items.to_vec();
        items.sort_by_cached_key(|item| (stage(*item), self.name_of(*item).span.file, self.name_of(*item).span.start));
        let positions: FxHashMap<Item, usize> = items.iter().copied().zip(0..).collect();
        let needs: Vec<Vec<usize>> = items.iter().map(|item| self.needed_by(*item, &positions)).collect();
        let mut missing: Vec<usize> = needs.iter().map(Vec::len).collect();
        let mut dependants = vec![Vec::new(); items.len()];
        for (position, needed) in needs.iter().enumerate() {
            needed.iter().for_each(|needed| dependants[*needed].push(position));
        }
        let mut ready: BTreeSet<usize> = (0..items.len()).filter(|position| missing[*position] == 0).collect();
        let mut order = Vec::new();
        while let Some(next) = ready.pop_first() {
            order.push(items[next]);
            for &dependant in &dependants[next] {
                missing[dependant] -= 1;
                ready.extend((missing[dependant] == 0).then_some(dependant));
            }
        }
        // What is left is in a cycle, or needs something that is.
        let Some(mut stuck) = missing.iter().position(|count| *count > 0) else { return Ok(order) };
        let mut seen = FxHashSet::default();
        while seen.insert(stuck) {
            stuck = needs[stuck].iter().copied().find(|needed| missing[*needed] > 0).unwrap_or(stuck);
        }
        Err(self.excused(depends_on_itself(self.name_of(items[stuck]))))
    }

    /// The positions of the initialisers that an item refers to, itself or through functions.
    fn needed_by(&self, item: Item, positions: &FxHashMap<Item, usize>) -> Vec<usize> {
        let mut needed = Vec::new();
        let mut seen = FxHashSet::default();
        let mut open = vec![item];
        while let Some(user) = open.pop() {
            let references = self.checked_body(user).map_or(&[][..], |body| &body.references);
            for &reference in references.iter().filter(|reference| seen.insert(**reference)) {
                match reference {
                    Item::Initialiser(_) => needed.extend(positions.get(&reference)),
                    Item::Function(_) => open.push(reference),
                }
            }
        }
        needed
    }
}

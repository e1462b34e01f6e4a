//! The order in which a program is initialised.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::Span;

use super::Compiler;
use crate::program::FunctionId;

impl Compiler<'_> {
    /// The library's variables first. Then package by package its variables and its `init` functions. The next variable
    /// is always the first declared among those that depend on none that is still to come.
    pub(super) fn initialisation_order(&self, inits: &[(Span, FunctionId)]) -> Vec<FunctionId> {
        let rank =
            |span: Span| self.package_order.iter().position(|package| *package == self.files[&span.file].package);
        let variables = self.initialisers.iter().map(|&(span, id)| ((rank(span), false), span.file, span.start, id));
        let functions = inits.iter().map(|&(span, id)| ((rank(span), true), span.file, span.start, id));
        let mut all: Vec<_> = variables.chain(functions).collect();
        all.sort();
        let positions: FxHashMap<FunctionId, usize> = all.iter().map(|(.., id)| *id).zip(0..).collect();
        let mut dependants = vec![Vec::new(); all.len()];
        let mut missing = vec![0; all.len()];
        for (position, &(.., id)) in all.iter().enumerate() {
            for needed in self.needed_by(id, &positions) {
                dependants[needed].push(position);
                missing[position] += 1;
            }
        }
        let mut left: BTreeSet<usize> = (0..all.len()).collect();
        let mut ready: BTreeSet<usize> = left.iter().copied().filter(|position| missing[*position] == 0).collect();
        let mut order = Vec::new();
        while let Some(&first) = left.first() {
            // Only in a cycle, which Go refuses, is none of the package's variables ready.
            let next = ready.first().copied().filter(|next| all[*next].0 == all[first].0).unwrap_or(first);
            left.remove(&next);
            ready.remove(&next);
            order.push(all[next].3);
            for &dependant in &dependants[next] {
                missing[dependant] -= 1;
                if missing[dependant] == 0 && left.contains(&dependant) {
                    ready.insert(dependant);
                }
            }
        }
        order
    }

    /// The positions of the initialisers that one mentions, itself or through functions.
    fn needed_by(&self, initialiser: FunctionId, positions: &FxHashMap<FunctionId, usize>) -> Vec<usize> {
        let mut needed = Vec::new();
        let mut seen = FxHashSet::from_iter([initialiser]);
        let mut open = vec![initialiser];
        while let Some(user) = open.pop() {
            for mentioned in self.mentions.get(&user).into_iter().flatten().filter(|id| seen.insert(**id)) {
                match positions.get(mentioned) {
                    Some(position) => needed.push(*position),
                    None => open.push(*mentioned),
                }
            }
        }
        needed
    }
}

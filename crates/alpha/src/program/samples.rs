//! The integers and characters that a check tries for a variable, in order.

use rustc_hash::FxHashSet;

use super::{Definitions, Goal, Reach, Term};

/// No variable is given more values than this.
pub(crate) const MOST_SAMPLES: u32 = 2048;

#[derive(Default)]
pub(crate) struct Samples {
    pub numbers: Vec<i64>,
    pub characters: Vec<char>,
}

impl Samples {
    /// A program can tell values apart at its literals, so those and their neighbours follow the very smallest.
    pub fn of(definitions: &Definitions, goals: &[&Goal]) -> Self {
        let mut numbers = vec![0, 1, -1, 2];
        let mut characters = vec!['a', 'b'];
        let mut note = |term: &Term| match *term {
            Term::Int(number) => numbers.extend([number, number.saturating_add(1), number.saturating_sub(1)]),
            Term::Char(character) => characters.push(character),
            _ => {}
        };
        let reached = Reach::of(definitions, goals.iter().copied()).clauses(definitions);
        let clauses = reached.iter().map(|&clause| (&definitions[clause].head[..], &definitions[clause].body));
        for (head, body) in goals.iter().map(|goal| (&[][..], *goal)).chain(clauses) {
            head.iter().for_each(|term| term.visit(&mut note));
            body.visit(&mut |goal| goal.terms().iter().for_each(|term| term.visit(&mut note)));
        }
        let by_size = (2..).flat_map(|number: i64| [number, -number]);
        Self {
            numbers: first_distinct(numbers.into_iter().chain(by_size)),
            characters: first_distinct(characters.into_iter().chain('c'..='z')),
        }
    }
}

fn first_distinct<T: Copy + Eq + std::hash::Hash>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    values.filter(|value| seen.insert(*value)).take(MOST_SAMPLES as usize).collect()
}

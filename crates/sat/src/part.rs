//! One of several parts of a search, for processes that cannot talk to each other.
//!
//! All parts begin alike, since the solver is deterministic. Whenever a call lasts, those that are still together pick the
//! same literal, and half of them go on with it and half with its negation.

use std::ops::Range;

use crate::Lit;

#[derive(Clone, Debug)]
pub struct Part {
    /// From 0.
    index: u32,
    /// The parts that have searched just as this one has.
    together: Range<u32>,
    /// The literals that this part has been confined to, numbered as in DIMACS.
    pub cube: Vec<i64>,
}

impl Part {
    pub fn new(index: u32, count: u32) -> Self {
        Self { index, together: 0..count, cube: Vec::new() }
    }

    pub(crate) fn is_alone(&self) -> bool {
        self.together.len() <= 1
    }

    /// Returns this part's side of `divider`.
    pub(crate) fn divide(&mut self, divider: Lit) -> Lit {
        let Range { start, end } = self.together;
        let middle = start.midpoint(end);
        self.together = if self.index < middle { start..middle } else { middle..end };
        let side = divider.negated_if(self.index >= middle);
        self.cube.push(side.dimacs());
        side
    }
}

/// Whether every assignment lies in one of the cubes, which must be paths of one tree.
pub fn are_exhaustive(cubes: &[&[i64]]) -> bool {
    let side = |lit: i64| cubes.iter().filter_map(|cube| cube.strip_prefix(&[lit])).collect::<Vec<_>>();
    cubes.iter().any(|cube| cube.is_empty())
        || cubes.first().is_some_and(|cube| are_exhaustive(&side(cube[0])) && are_exhaustive(&side(-cube[0])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_parts_are_exhaustive_and_no_fewer() {
        for count in 1..10 {
            let cube = |index| {
                let mut part = Part::new(index, count);
                while !part.is_alone() {
                    part.divide(Lit::positive((part.together.start * 10 + part.together.end) as usize));
                }
                part.cube
            };
            let cubes: Vec<Vec<i64>> = (0..count).map(cube).collect();
            let mut cubes: Vec<&[i64]> = cubes.iter().map(Vec::as_slice).collect();
            assert!(are_exhaustive(&cubes));
            for _ in 0..count {
                cubes.rotate_left(1);
                assert!(!are_exhaustive(&cubes[1..]));
            }
        }
        assert!(!are_exhaustive(&[&[1], &[-2]]));
    }
}

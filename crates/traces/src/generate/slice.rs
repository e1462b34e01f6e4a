//! Cuts each log of a multi-trace at its own ends.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{below, random};
use crate::model::{Component, MultiTrace};

/// Where logs may lose events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ends {
    #[default]
    Both,
    /// What is left is a prefix.
    End,
    /// What is left is a suffix.
    Start,
}

#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Slicing {
    pub ends: Ends,
    /// Draw this many cuts, and drop the repeats. Without it, every cut is made.
    pub sample: Option<u32>,
    /// A log loses at most a third at each end.
    pub is_wide: bool,
}

/// The stretch of each log that is kept. Two cuts may keep the same events.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cut(Vec<Range<usize>>);

impl Cut {
    pub fn apply(&self, trace: &MultiTrace) -> MultiTrace {
        let cut = |(component, kept): (&Component, &Range<usize>)| Component {
            lifelines: component.lifelines,
            events: component.events[kept.clone()].to_vec(),
        };
        MultiTrace { components: trace.components.iter().zip(&self.0).map(cut).collect(), ..*trace }
    }

    /// The number of events kept.
    pub fn kept(&self) -> usize {
        self.0.iter().map(Range::len).sum()
    }
}

impl Slicing {
    /// `None` if there would be more than `limit`. `number` tells apart the multi-traces that share a seed.
    pub fn cuts(&self, trace: &MultiTrace, seed: u64, number: usize, limit: usize) -> Option<Vec<Cut>> {
        let lengths = trace.components.iter().map(|component| component.events.len());
        if let Some(count) = self.sample {
            let mut rng = random(seed, [1, number]);
            let mut seen = FxHashSet::default();
            let drawn = (0..count).map(|_| Cut(lengths.clone().map(|length| self.draw(length, &mut rng)).collect()));
            return (count as usize <= limit).then(|| drawn.filter(|cut| seen.insert(cut.clone())).collect());
        }
        lengths.into_iter().try_fold(vec![Cut(Vec::new())], |cuts, length| {
            let stretches: Vec<_> = self.stretches(length).take(limit / cuts.len() + 1).collect();
            let longer = |cut: &Cut, kept: &Range<usize>| Cut([&cut.0[..], std::slice::from_ref(kept)].concat());
            let all = cuts.iter().flat_map(|cut| stretches.iter().map(move |kept| longer(cut, kept)));
            (cuts.len() * stretches.len() <= limit).then(|| all.collect())
        })
    }

    /// The most events that a log may lose at its start, and at its end.
    fn losses(&self, length: usize) -> (usize, usize) {
        let most = if self.is_wide { length / 3 } else { length };
        (if self.ends == Ends::End { 0 } else { most }, if self.ends == Ends::Start { 0 } else { most })
    }

    /// The empty stretch counts once.
    fn stretches(&self, length: usize) -> impl Iterator<Item = Range<usize>> {
        let (early, late) = self.losses(length);
        let from = move |start: usize| ((length - late).max(start + 1)..=length).rev().map(move |end| start..end);
        (0..=early).flat_map(from).chain((early + late >= length).then_some(0..0))
    }

    fn draw(&self, length: usize, rng: &mut fastrand::Rng) -> Range<usize> {
        let (early, late) = self.losses(length);
        let start = below(rng, early + 1);
        let end = length - below(rng, late + 1);
        if start == end { 0..0 } else { start.min(end)..start.max(end) }
    }
}

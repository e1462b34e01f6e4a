//! Small random changes, which may or may not take a multi-trace out of its model.

use fastrand::Rng;

use super::{below, random};
use crate::model::{Action, Component, Event, MultiTrace, Signature};

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Mutation<'a> {
    /// Exchanges two different events of one log.
    SwapActions,
    /// Takes one log from another multi-trace, in which the same lifelines have a different one.
    SwapComponents(&'a MultiTrace),
    /// Adds an action of the signature to a log.
    Insert,
    /// The same, at the log's end.
    Append,
    Remove,
}

/// Makes the change up to `times` times. `None` if it cannot be made once. `number` tells apart the mutants of a seed.
pub fn mutate(
    trace: &MultiTrace,
    mutation: Mutation<'_>,
    times: u32,
    signature: &Signature,
    (seed, number): (u64, usize),
) -> Option<MultiTrace> {
    let mut mutant = trace.clone();
    let mut rng = random(seed, [2, number]);
    let made = (0..times).take_while(|_| change(&mut mutant, mutation, signature, &mut rng).is_some()).count();
    (made > 0).then_some(mutant)
}

fn pick<T>(rng: &mut Rng, items: impl Iterator<Item = T>) -> Option<T> {
    let mut items: Vec<T> = items.collect();
    (!items.is_empty()).then(|| items.swap_remove(below(rng, items.len())))
}

fn change(trace: &mut MultiTrace, mutation: Mutation<'_>, signature: &Signature, rng: &mut Rng) -> Option<()> {
    let components = trace.components.iter_mut();
    match mutation {
        Mutation::SwapActions => {
            let is_varied = |component: &&mut Component| component.events.windows(2).any(|pair| pair[0] != pair[1]);
            let events = &mut pick(rng, components.filter(is_varied))?.events;
            let first = below(rng, events.len());
            let second = pick(rng, (0..events.len()).filter(|&other| events[other] != events[first]))?;
            events.swap(first, second);
        }
        Mutation::SwapComponents(donor) => {
            let rivals = components.filter_map(|own| {
                let rival = donor.components.iter().find(|other| other.lifelines == own.lifelines && *other != own)?;
                Some((own, rival))
            });
            let (own, rival) = pick(rng, rivals)?;
            own.clone_from(rival);
        }
        Mutation::Insert | Mutation::Append => {
            let Component { lifelines, events } = pick(rng, components)?;
            let lifeline = pick(rng, lifelines.iter())?;
            let message = pick(rng, 0..signature.messages.len())?;
            let place = if matches!(mutation, Mutation::Append) { events.len() } else { below(rng, events.len() + 1) };
            events.insert(place, Event::single(Action::new(lifeline, rng.bool(), message)));
        }
        Mutation::Remove => {
            let events = &mut pick(rng, components.filter(|component| !component.events.is_empty()))?.events;
            events.remove(below(rng, events.len()));
        }
    }
    Some(())
}

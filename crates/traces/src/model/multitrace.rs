use smallvec::SmallVec;

use super::{Action, Lifelines, Signature};

/// Actions that happen at once: a sorted set that is never empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Event(SmallVec<[Action; 2]>);

impl Event {
    pub(crate) fn single(action: Action) -> Self {
        Self(SmallVec::from_slice(&[action]))
    }

    /// `None` if there are no actions.
    pub(crate) fn of(actions: impl IntoIterator<Item = Action>) -> Option<Self> {
        let mut actions: SmallVec<_> = actions.into_iter().collect();
        actions.sort_unstable();
        actions.dedup();
        (!actions.is_empty()).then_some(Self(actions))
    }

    pub(crate) fn actions(&self) -> &[Action] {
        &self.0
    }

    pub(crate) fn lifelines(&self) -> Lifelines {
        self.0.iter().map(|action| action.lifeline()).collect()
    }

    /// The part that an observer of `lifelines` sees.
    pub(crate) fn on(&self, lifelines: Lifelines) -> Option<Self> {
        Self::of(self.0.iter().copied().filter(|action| lifelines.contains(action.lifeline())))
    }

    pub(crate) fn with(&self, other: &Self) -> Self {
        Self::of(self.0.iter().chain(&other.0).copied()).expect("events are not empty")
    }
}

/// The log of lifelines that share a clock.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Component {
    pub lifelines: Lifelines,
    pub events: Vec<Event>,
}

/// One log per component. The components' lifelines partition those of the signature.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MultiTrace {
    pub(crate) components: Vec<Component>,
    /// The lifelines that keep no log, each in an empty component. No class needs their steps to be seen.
    pub(crate) unlogged: Lifelines,
}

impl MultiTrace {
    /// Gives each lifeline that is in no component an empty one of its own.
    pub(crate) fn completed(mut components: Vec<Component>, signature: &Signature) -> Self {
        let unlisted = components.iter().fold(signature.all_lifelines(), |rest, listed| rest - listed.lifelines);
        let empty = |lifeline| Component { lifelines: Lifelines::only(lifeline), events: Vec::new() };
        components.extend(unlisted.iter().map(empty));
        Self { components, unlogged: Lifelines::NONE }
    }

    /// The number of events in all logs.
    pub fn len(&self) -> usize {
        self.components.iter().map(|component| component.events.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each component's lifelines, as in `a,b`, and its events.
    pub fn logs<'a>(&'a self, signature: &'a Signature) -> impl Iterator<Item = (String, &'a [Event])> {
        self.components.iter().map(|component| (signature.show_lifelines(component.lifelines), &component.events[..]))
    }

    /// The text of a `.htf` file.
    pub fn to_text(&self, signature: &Signature) -> String {
        let mut text = "{".to_owned();
        for (number, (lifelines, events)) in self.logs(signature).enumerate() {
            text += &format!("{}\n  [{lifelines}]", if number > 0 { ";" } else { "" });
            for (index, event) in events.iter().enumerate() {
                text.push(if index > 0 { '.' } else { ' ' });
                signature.write(event, &mut text);
            }
        }
        text + "\n}\n"
    }
}

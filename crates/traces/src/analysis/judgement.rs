//! What an analysis is asked, and what it answers.

use std::ops::Range;

use crate::model::{Analysis, Event, Kind, Lifelines, MultiTrace};

/// The first of these that a multi-trace is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesClass"))]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// The projection of a complete trace.
    Accepted,
    /// The projection of a prefix of one.
    Prefix,
    /// An accepted multi-trace with each log cut at its own end.
    Multiprefix,
    /// An accepted multi-trace with each log cut at both ends.
    Slice,
    None,
}

impl Class {
    pub const ALL: [Self; 5] = [Self::Accepted, Self::Prefix, Self::Multiprefix, Self::Slice, Self::None];

    pub fn name(self) -> &'static str {
        ["accepted", "prefix", "multiprefix", "slice", "none"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    WeakPass,
    Inconc,
    WeakFail,
    Fail,
}

impl Verdict {
    pub const ALL: [Self; 5] = [Self::Pass, Self::WeakPass, Self::Inconc, Self::WeakFail, Self::Fail];

    pub fn name(self) -> &'static str {
        ["Pass", "WeakPass", "Inconc", "WeakFail", "Fail"][self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Method {
    /// The class is exact, and passes if this kind of analysis admits it.
    Exact(Kind),
    /// As HIBOU defines it, with the bounds of its simulation.
    Configured(Analysis),
    /// Nothing was cut off: only an accepted multi-trace passes, and a failure comes with its gap.
    Whole,
}

impl Default for Method {
    fn default() -> Self {
        Self::Exact(Kind::SimulateSlice)
    }
}

impl Method {
    pub fn kind(self) -> Kind {
        match self {
            Self::Exact(kind) => kind,
            Self::Configured(analysis) => analysis.kind,
            Self::Whole => Kind::Accept,
        }
    }

    /// The last class that passes.
    pub fn admits(self) -> Class {
        match self.kind() {
            Kind::Accept => Class::Accepted,
            Kind::Prefix => Class::Prefix,
            Kind::Eliminate | Kind::Simulate => Class::Multiprefix,
            Kind::SimulateSlice => Class::Slice,
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Judgement {
    pub verdict: Verdict,
    /// Absent if the verdict did not need it, or if `sync` left it open.
    pub class: Option<Class>,
    /// Why the verdict is not simply that of the class.
    pub doubt: Option<Doubt>,
    pub explanation: Explanation,
    /// How many states the verdict took.
    pub states: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// Under `sync`, a run may need more unobserved steps than were tried.
    Sync,
    /// The prefix analysis got stuck after the end of a log.
    LackOfObservation,
    /// The multi-trace is of a class that passes, but not within the simulation's bounds.
    SimulationBound,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Explanation {
    /// None was asked for, or it was too much work.
    None,
    /// A complete run of the model, of which the multi-trace is what was seen. It has been replayed.
    Run(Vec<RunStep>),
    Conflict(Conflict),
    Gap(Gap),
    /// The run that was found did not replay, so the verdict is not to be trusted.
    Unconfirmed,
}

#[derive(Clone, Debug)]
pub struct RunStep {
    pub(super) event: Event,
    pub(super) seen: Lifelines,
}

impl RunStep {
    /// Each component of `trace` that the step is on, its part of the step, and whether its log shows that.
    pub fn parts<'a>(&'a self, trace: &'a MultiTrace) -> impl Iterator<Item = (usize, Event, bool)> + 'a {
        let components = trace.components.iter().map(|component| component.lifelines).enumerate();
        components.filter_map(|(index, own)| Some((index, self.event.on(own)?, own.meets(self.seen))))
    }

    /// Whether some log shows it.
    pub fn is_observed(&self) -> bool {
        !self.seen.is_empty()
    }
}

/// Stretches of the logs that no run has together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Conflict {
    /// Components and ranges of their events.
    pub stretches: Vec<(usize, Range<usize>)>,
    /// Events that the model allows in the place of the last one of the last stretch.
    pub allowed: Vec<Event>,
    /// Without the first or the last event of any stretch, some run has them all.
    pub is_minimal: bool,
}

/// Where logs that are whole part from every complete run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gap {
    /// The logs are a prefix. Otherwise they cannot be read to their ends.
    pub is_unfinished: bool,
    /// The component and the place of the event after which the missing ones are due, or at which reading stops.
    pub event: Option<(usize, usize)>,
    /// Events that no log has: a shortest way to end the run, or what the event would have to come after.
    pub missing: Vec<Event>,
    /// If nothing could lead to the event, those that could take its place.
    pub allowed: Vec<Event>,
}

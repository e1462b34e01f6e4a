//! Judges multi-traces: the class, the verdict, and the explanation.

mod classify;
mod conflict;
mod gap;
mod judgement;
mod local;
mod logs;
mod portfolio;
mod search;
mod states;
mod stepwise;
mod successors;
mod witness;

use smallscope_core::{Budget, Stop};

use self::classify::Classification;
pub use self::judgement::{Class, Conflict, Doubt, Explanation, Gap, Judgement, Method, RunStep, Verdict};
use self::logs::{Clocks, Log, Move};
use crate::model::{ActionBound, Analysis, Kind, LoopBound, Model, MultiTrace};
use crate::semantics::{Lowered, Step, Term, Terms};

/// The automaton is forgotten between two multi-traces once it takes this share of the memory budget.
const KEPT_SHARE: usize = 8;
const FORGETFUL_BYTES: usize = 24 << 20;
/// Work that the verdict does not need may take this many states, and this many times those of the verdict.
const EXTRA_STATES: (u64, u64) = (200_000, 8);
/// How often the search for what an event lacks may poll its budget.
const GAP_POLLS: u64 = 500;

/// Judges multi-traces against one model. It gets faster as it learns the model's automaton.
pub struct Analyser<'a> {
    model: &'a Model,
    engine: Engine,
    /// The automaton is forgotten between two multi-traces once it takes more than this.
    kept_bytes: usize,
}

/// What all the searches share.
struct Engine {
    terms: Terms,
    model: Lowered,
    clocks: Clocks,
    /// The states that this multi-trace has taken, and may take.
    states: u64,
    state_limit: u64,
    /// That of the first turn of a search.
    patience: u64,
}

/// A run that puts some logs in a class. Unless the model has `sync`, only the observed moves.
struct Found {
    class: Class,
    /// Each with the term that it leads to, or `IMPOSSIBLE` where that is not known.
    path: Vec<(Move, Term)>,
}

impl<'a> Analyser<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, engine: Engine::new(model), kept_bytes: usize::MAX }
    }

    /// For multi-traces with data, whose states seldom come again: it keeps little of what it learns.
    pub(crate) fn forgetful(model: &'a Model) -> Self {
        let analyser = Self::new(model);
        Self { kept_bytes: FORGETFUL_BYTES + KEPT_SHARE * analyser.engine.terms.bytes(), ..analyser }
    }

    /// Lets each search take only so many states without progress before the next has its turn. No class depends on it.
    pub fn with_patience(mut self, states: u64) -> Self {
        self.engine.patience = states.max(1);
        self
    }

    /// The verdict alone.
    pub fn judge(&mut self, trace: &MultiTrace, method: Method, budget: &Budget) -> Result<Judgement, Stop> {
        let events = self.prepare(trace, budget);
        Ok(self.engine.judge(&logs_of(trace, &events), method)?.0)
    }

    /// The verdict, the class, and the run or the conflict behind them.
    pub fn explain(&mut self, trace: &MultiTrace, method: Method, budget: &Budget) -> Result<Judgement, Stop> {
        let events = self.prepare(trace, budget);
        let logs = logs_of(trace, &events);
        let engine = &mut self.engine;
        let (mut judgement, mut classification) = engine.judge(&logs, method)?;
        if matches!(method, Method::Whole) && judgement.verdict == Verdict::Fail && !engine.model.has_sync {
            let gap = match &classification.found {
                Some(prefix) => engine.unfinished(&logs, &prefix.path).map(Some),
                None => engine.longest_reading(&logs).and_then(|state| {
                    engine.terms.set_budget(&budget.at_most(GAP_POLLS));
                    engine.impasse(&logs, &state)
                }),
            };
            judgement.explanation = gap.ok().flatten().map_or(Explanation::None, Explanation::Gap);
            return Ok(judgement);
        }
        let extra = EXTRA_STATES.0 + EXTRA_STATES.1 * (engine.states + trace.len() as u64);
        if judgement.class.is_none() && classification.found.is_none() && classification.undecided.is_none() {
            engine.state_limit = if matches!(method, Method::Exact(_)) { u64::MAX } else { engine.states + extra };
            let Ok(rest) = engine.classify(&logs, Class::ALL[method.admits() as usize + 1], Class::Slice) else {
                return Ok(judgement);
            };
            judgement.class = rest.class(Class::Slice);
            classification = rest;
        }
        engine.state_limit = engine.states + extra;
        if let Some(found) = classification.found {
            let spelt = |made: Move, terms: &Terms| RunStep { event: terms[made.step].event.clone(), seen: made.seen };
            judgement.explanation = match engine.witness(&logs, found) {
                Ok(Some(run)) => Explanation::Run(run.into_iter().map(|made| spelt(made, &engine.terms)).collect()),
                Ok(None) => Explanation::Unconfirmed,
                Err(_) => Explanation::None,
            };
        } else if judgement.class == Some(Class::None) {
            judgement.explanation = Explanation::Conflict(engine.conflict(&logs, classification.suspect));
        }
        Ok(judgement)
    }

    /// Readies the engine for `trace`, and returns the events of its components.
    fn prepare(&mut self, trace: &MultiTrace, budget: &Budget) -> Vec<Vec<Step>> {
        let bytes = self.engine.terms.bytes();
        if bytes > self.kept_bytes
            || budget.hold(bytes.saturating_mul(KEPT_SHARE)).is_err()
            || self.engine.terms.is_too_deep()
        {
            self.engine = Engine { patience: self.engine.patience, ..Engine::new(self.model) };
        }
        let Engine { terms, model, clocks, states, state_limit, .. } = &mut self.engine;
        *states = 0;
        *state_limit = u64::MAX;
        terms.set_budget(budget);
        let partition = trace.components.iter().map(|component| component.lifelines);
        if !partition.clone().eq(clocks.partition.iter().copied()) {
            *clocks = Clocks::new(partition.collect());
        }
        let logs = trace.components.iter().map(|component| &component.events);
        logs.map(|events| events.iter().map(|event| clocks.learn_event(event, terms, model)).collect()).collect()
    }
}

fn logs_of<'a>(trace: &MultiTrace, events: &'a [Vec<Step>]) -> Vec<Log<'a>> {
    trace
        .components
        .iter()
        .zip(events)
        .map(|(component, events)| Log {
            lifelines: component.lifelines,
            events,
            is_absent: component.lifelines.meets(trace.unlogged),
        })
        .collect()
}

impl Classification {
    /// The class, if trying those up to `last` has settled it.
    fn class(&self, last: Class) -> Option<Class> {
        match &self.found {
            _ if self.undecided.is_some() => None,
            Some(found) => Some(found.class),
            None => (last == Class::Slice || self.suspect.is_some()).then_some(Class::None),
        }
    }
}

impl Engine {
    fn new(model: &Model) -> Self {
        let mut terms = Terms::new();
        let model = Lowered::new(model, &mut terms);
        Self {
            terms,
            model,
            clocks: Clocks::default(),
            states: 0,
            state_limit: u64::MAX,
            patience: portfolio::PATIENCE,
        }
    }

    /// Counts a state, of a search that holds `held` bytes.
    fn spend(&mut self, held: usize) -> Result<(), Stop> {
        self.states += 1;
        if self.states > self.state_limit { Err(Stop::Timeout) } else { self.terms.tick(held) }
    }

    fn judge(&mut self, logs: &[Log<'_>], method: Method) -> Result<(Judgement, Classification), Stop> {
        let classification = self.classify(logs, Class::Accepted, method.admits())?;
        let passing = classification.found.as_ref().map(|found| found.class).filter(|&class| class <= method.admits());
        let (verdict, doubt) = match (passing, method) {
            (Some(Class::Accepted), _) => (Verdict::Pass, None),
            (None, _) if classification.undecided.is_some() => (Verdict::Inconc, Some(Doubt::Sync)),
            (_, Method::Configured(analysis)) => self.configured(logs, passing, analysis, method.admits())?,
            (Some(_), Method::Exact(_) | Method::Whole) => (Verdict::WeakPass, None),
            (None, Method::Exact(_) | Method::Whole) => (Verdict::Fail, None),
        };
        let doubt = doubt.or(classification.undecided.map(|_| Doubt::Sync));
        let class = classification.class(method.admits());
        Ok((Judgement { verdict, class, doubt, explanation: Explanation::None, states: self.states }, classification))
    }

    /// HIBOU's verdict on logs that are not accepted. Its passes are sound, so only a class that passes can get one.
    fn configured(
        &mut self,
        logs: &[Log<'_>],
        passing: Option<Class>,
        analysis: Analysis,
        admitted: Class,
    ) -> Result<(Verdict, Option<Doubt>), Stop> {
        let bounds = analysis.simulation;
        let is_unbounded = matches!((bounds.loops, bounds.actions), (LoopBound::Unbounded, ActionBound::Unbounded));
        Ok(match (analysis.kind, passing) {
            (Kind::Simulate | Kind::SimulateSlice, None) => (Verdict::WeakFail, None),
            (Kind::Simulate | Kind::SimulateSlice, Some(Class::Multiprefix | Class::Slice))
                if !is_unbounded && !self.simulate(logs, admitted, bounds)? =>
            {
                (Verdict::WeakFail, Some(Doubt::SimulationBound))
            }
            (_, Some(_)) => (Verdict::WeakPass, None),
            (Kind::Prefix, None)
                if logs.len() > 1 && self.lacks_observation(logs, analysis.is_local_analysis_on)? =>
            {
                (Verdict::Inconc, Some(Doubt::LackOfObservation))
            }
            (_, None) => (Verdict::Fail, None),
        })
    }
}

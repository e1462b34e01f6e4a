//! The multi-traces of a model's runs, within bounds.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{Budget, Stop};
use smallvec::SmallVec;

use super::{below, random};
use crate::model::{Component, Event, Exploration, Generation, Model, MultiTrace};
use crate::semantics::{Lowered, Step, Term, Terms, Transition};

/// The loop instances in a run, where no bound is given.
pub const DEFAULT_LOOPS: u32 = 2;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explored {
    /// No two are the same.
    pub traces: Vec<MultiTrace>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// These are all, within the bounds on depth and loops.
    Exhausted,
    /// The random runs were made, or the nodes used up.
    Sampled,
    /// There are more than the caller takes.
    Limit,
    Stopped(Stop),
}

/// The last event of a log in the tree of all logs, or `EMPTY_LOG`.
type LogId = u32;
const EMPTY_LOG: LogId = u32::MAX;
type Logs = SmallVec<[LogId; 6]>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Run {
    term: Term,
    depth: u32,
    loops: u32,
    logs: Logs,
}

struct Explorer<'a> {
    options: &'a Exploration,
    max_loops: u32,
    terms: Terms,
    blank: MultiTrace,
    /// Each log is a shorter one and an event.
    tree: Vec<(LogId, Step)>,
    branches: FxHashMap<(LogId, Step), LogId>,
    emitted: FxHashSet<Logs>,
    traces: Vec<MultiTrace>,
    events: usize,
    limit: usize,
}

/// Gives at most `limit` multi-traces.
pub fn explore(model: &Model, options: &Exploration, seed: u64, limit: usize, budget: &Budget) -> Explored {
    let mut terms = Terms::new();
    terms.set_budget(budget);
    let term = Lowered::new(model, &mut terms).start;
    let components = options.partition.0.iter().map(|&lifelines| Component { lifelines, events: Vec::new() });
    let blank = MultiTrace::completed(components.collect(), &model.signature);
    let start = Run { term, depth: 0, loops: 0, logs: SmallVec::from_elem(EMPTY_LOG, blank.components.len()) };
    let mut explorer = Explorer {
        options,
        max_loops: options.loop_bound().unwrap_or(u32::MAX),
        terms,
        blank,
        tree: Vec::new(),
        branches: FxHashMap::default(),
        emitted: FxHashSet::default(),
        traces: Vec::new(),
        events: 0,
        limit,
    };
    let is_sample = options.walks.is_some() || (options.is_random && options.max_nodes.is_some());
    let (Ok(ending) | Err(ending)) = if is_sample { explorer.sample(&start, seed) } else { explorer.enumerate(start) };
    Explored { traces: explorer.traces, ending }
}

impl Exploration {
    /// The loop instances that a run may have: `max_loops`, or the default if nothing else would end it.
    pub fn loop_bound(&self) -> Option<u32> {
        self.max_loops.or((self.max_depth.is_none() && self.max_nodes.is_none()).then_some(DEFAULT_LOOPS))
    }
}

impl Explorer<'_> {
    fn enumerate(&mut self, start: Run) -> Result<Ending, Ending> {
        let mut pending = VecDeque::from([start]);
        let mut visited = FxHashSet::default();
        for _ in 0..self.options.max_nodes.map_or(u64::MAX, u64::from) {
            let next = if self.options.is_breadth_first { pending.pop_front() } else { pending.pop_back() };
            let Some(run) = next else { break };
            let held = (visited.capacity() + pending.capacity()) * size_of::<Run>();
            let mut transitions = self.visit(&run, held)?;
            if !self.options.is_breadth_first {
                transitions.reverse();
            }
            for transition in transitions {
                let next = self.extended(&run, transition);
                pending.extend(visited.insert(next.clone()).then_some(next));
            }
        }
        Ok(if pending.is_empty() { Ending::Exhausted } else { Ending::Sampled })
    }

    fn sample(&mut self, start: &Run, seed: u64) -> Result<Ending, Ending> {
        let mut rng = random(seed, [0, 0]);
        let mut run = start.clone();
        let mut walks = 0;
        for _ in 0..self.options.max_nodes.map_or(u64::MAX, u64::from) {
            if Some(walks) == self.options.walks {
                break;
            }
            run = match &self.visit(&run, 0)?[..] {
                [] => {
                    walks += 1;
                    start.clone()
                }
                transitions => self.extended(&run, transitions[below(&mut rng, transitions.len())]),
            };
        }
        Ok(Ending::Sampled)
    }

    /// Emits the run if it is of the kind wanted, and returns its ways to go on within the bounds.
    fn visit(&mut self, run: &Run, held: usize) -> Result<Vec<Transition>, Ending> {
        let held = held + self.events * size_of::<Event>() + self.tree.capacity() * 3 * size_of::<(LogId, Step)>();
        let all = self.terms.tick(held).and_then(|()| self.terms.transitions(run.term)).map_err(Ending::Stopped)?;
        let is_within = |transition: &Transition| {
            Some(run.depth) != self.options.max_depth && transition.loops <= self.max_loops - run.loops
        };
        let transitions: Vec<_> = all.iter().copied().filter(is_within).collect();
        let is_wanted = match self.options.generation {
            Generation::Accepted => self.terms[run.term].can_end(),
            Generation::Terminal => transitions.is_empty(),
            Generation::Prefixes => run.depth > 0,
            Generation::AtDepth(depth) => run.depth == depth,
            Generation::EveryDepth(period) => run.depth > 0 && run.depth.is_multiple_of(period),
        };
        if is_wanted && self.emitted.insert(run.logs.clone()) {
            if self.traces.len() == self.limit {
                return Err(Ending::Limit);
            }
            let trace = self.spelt(&run.logs);
            self.events += trace.len();
            self.traces.push(trace);
        }
        Ok(transitions)
    }

    fn extended(&mut self, run: &Run, Transition { step, next, loops }: Transition) -> Run {
        let mut logs = run.logs.clone();
        for (log, component) in logs.iter_mut().zip(&self.blank.components) {
            if let Some(seen) = self.terms[step].event.on(component.lifelines) {
                let branch = (*log, self.terms.step(&seen));
                *log = *self.branches.entry(branch).or_insert_with(|| {
                    self.tree.push(branch);
                    self.tree.len() as LogId - 1
                });
            }
        }
        Run { term: next, depth: run.depth + 1, loops: run.loops + loops, logs }
    }

    fn spelt(&self, logs: &Logs) -> MultiTrace {
        let mut trace = self.blank.clone();
        for (component, &last) in trace.components.iter_mut().zip(logs) {
            let link = |log: LogId| self.tree.get(log as usize);
            let backwards = std::iter::successors(link(last), |&&(shorter, _)| link(shorter));
            component.events = backwards.map(|&(_, step)| self.terms[step].event.clone()).collect();
            component.events.reverse();
        }
        trace
    }
}

//! What passing runs rely on. An assertion that holds because of a write needs that write to come first, and one
//! that a later write would break needs that write to come later. If program order and a wait or test on another
//! write enforce that, a repair should keep those orders. If nothing does, a signal and a wait could.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{Budget, Stop};

use super::blocks::{Blocks, block_of};
use super::lesson::Fact;
use crate::analyse::Model;
use crate::code::{Action, Code, Expr, Memory, SiteId, SlotId};
use crate::syntax::ast::Unit;
use crate::verify::interpreter::{Event, Interpreter};

pub(super) const RUNS: u64 = 24;
const MOST_TURNS: usize = 400;

#[derive(Default)]
pub(super) struct Reliances {
    /// Each a [`Fact::Before`] of the program as written.
    pub orders: BTreeSet<Fact>,
    /// Pairs of statements in different threads, of which the first should run first.
    pub unenforced: BTreeSet<(SiteId, SiteId)>,
}

pub(super) fn learn(unit: &Unit, blocks: &Blocks, model: &Model, budget: &Budget) -> Result<Reliances, Stop> {
    let mut reliances = Reliances::default();
    for seed in 0..RUNS {
        budget.poll()?;
        let events = passing_run(model, seed, budget)?;
        let mut run = Run { model, events: &events, sources: Vec::new() };
        for (first, second) in run.needs() {
            let Some(chain) = run.enforcement(first, second) else {
                reliances.unenforced.insert((run.site(first), run.site(second)));
                continue;
            };
            let orders =
                chain.into_iter().map(|(early, late)| order(unit, blocks, model, run.site(early), run.site(late)));
            reliances.orders.extend(orders.flatten());
        }
    }
    Ok(reliances)
}

/// A random schedule in which a step that would fail is not taken.
fn passing_run(model: &Model, seed: u64, budget: &Budget) -> Result<Vec<Event>, Stop> {
    let mut random = Rng::with_seed(seed);
    let mut interpreter = Interpreter::new(model);
    let mut events = Vec::new();
    let threads = model.code.threads.len() as u32;
    let mut last = 0;
    for _ in 0..MOST_TURNS {
        let first = if random.u32(0..1 << (seed % 4)) == 0 { random.u32(0..threads) } else { last };
        let mover = (first..threads).chain(0..first).find(|&thread| {
            let mut pick = |options: &[i64]| options.get(random.u32(0..options.len() as u32) as usize).copied();
            let length = events.len();
            interpreter.turn(thread as usize, &mut pick, &mut events).inspect_err(|_| events.truncate(length)).is_ok()
        });
        let Some(mover) = mover.filter(|_| events.len() < 20 * MOST_TURNS) else { break };
        last = mover;
        budget.poll()?;
    }
    Ok(events)
}

/// The order of the two statements of one block that contain the two sites, if a repair could change it.
fn order(unit: &Unit, blocks: &Blocks, model: &Model, early: SiteId, late: SiteId) -> Option<Fact> {
    let code = &model.code;
    let [early, late] = [early, late].map(|site| code.ancestry(site).collect::<Vec<_>>());
    let (&early, &late) = early.iter().rev().zip(late.iter().rev()).find(|(early, late)| early != late)?;
    let id = block_of(unit, code, code[early].parent?)?;
    let block = blocks.editable.get(&id)?;
    let [early, late] = [early, late].map(|site| block.statements.iter().position(|&id| id == code[site].statement));
    let (early, late) = early.zip(late)?;
    (early < late && block.can_swap(early, late)).then_some(Fact::Before(id, early, late))
}

struct Run<'r> {
    model: &'r Model,
    events: &'r [Event],
    /// For each event, the events whose writes it reads.
    sources: Vec<Vec<usize>>,
}

/// The values that an assertion saw, with one replaced.
struct Variation<'v> {
    model: &'v Model,
    seen: &'v [(SlotId, i64)],
    replaced: (SlotId, i64),
}

impl Memory for Variation<'_> {
    fn load(&mut self, slot: SlotId) -> i64 {
        let known = std::iter::once(&self.replaced).chain(self.seen).find(|pair| pair.0 == slot);
        known.map_or(self.model.code[slot].initial, |pair| pair.1)
    }

    fn code(&self) -> &Code {
        &self.model.code
    }
}

/// An assertion as it passed.
#[derive(Clone)]
struct Passed<'p> {
    event: usize,
    condition: &'p Expr,
    seen: Vec<(SlotId, i64)>,
}

impl<'r> Run<'r> {
    fn action(&self, event: usize) -> &'r Action {
        self.events[event].action(self.model)
    }

    fn site(&self, event: usize) -> SiteId {
        self.model.code.threads[self.events[event].thread].ops[self.events[event].at].site
    }

    /// Pairs of events in different threads whose order decides an assertion.
    fn needs(&mut self) -> Vec<(usize, usize)> {
        let model = self.model;
        let events = self.events;
        let would_fail = |passed: &Passed<'_>, replaced| {
            passed
                .condition
                .evaluate(&mut Variation { model, seen: &passed.seen, replaced })
                .is_ok_and(|value| value == 0)
        };
        let mut writers: FxHashMap<SlotId, usize> = FxHashMap::default();
        let mut watchers: FxHashMap<SlotId, Vec<Passed<'_>>> = FxHashMap::default();
        let mut needs = Vec::new();
        for (index, event) in events.iter().enumerate() {
            self.sources.push(event.reads.iter().filter_map(|slot| writers.get(slot).copied()).collect());
            if let Action::Check(condition, _) = self.action(index) {
                let value = |slot| {
                    writers
                        .get(&slot)
                        .and_then(|&at| events[at].write)
                        .map_or(model.code[slot].initial, |write| write.new)
                };
                let passed = Passed {
                    event: index,
                    condition,
                    seen: event.reads.iter().map(|&slot| (slot, value(slot))).collect(),
                };
                let decides = |&&source: &&usize| {
                    events[source].write.is_some_and(|write| would_fail(&passed, (write.slot, write.old)))
                };
                needs.extend(self.sources[index].iter().filter(decides).map(|&source| (source, index)));
                event.reads.iter().for_each(|&slot| watchers.entry(slot).or_default().push(passed.clone()));
            }
            let Some(write) = event.write else { continue };
            writers.insert(write.slot, index);
            let broken = watchers
                .entry(write.slot)
                .or_default()
                .extract_if(.., |passed| would_fail(passed, (write.slot, write.new)));
            needs.extend(broken.map(|passed| (passed.event, index)));
        }
        let has_company = |event: &Event| model.plans[event.thread].has_company[event.at];
        needs.retain(|&(first, second)| events[first].thread != events[second].thread && has_company(&events[first]));
        needs
    }

    /// A chain from `first` to `second` through waits and tests on other threads' writes, as its stretches within
    /// threads. Of several, one that involves few threads.
    fn enforcement(&self, first: usize, second: usize) -> Option<Vec<(usize, usize)>> {
        let thread = |event: usize| self.events[event].thread;
        let mut open = VecDeque::from([(second, Vec::new())]);
        let mut seen = FxHashSet::default();
        while let Some((late, chain)) = open.pop_front() {
            let is_guard = |&guard: &usize| {
                thread(guard) == thread(late) && matches!(self.action(guard), Action::Wait(_) | Action::Unless(..))
            };
            for guard in (first..late).rev().filter(is_guard) {
                for &signal in
                    self.sources[guard].iter().filter(|&&signal| signal >= first && thread(signal) != thread(guard))
                {
                    let longer = || [&chain[..], &[(guard, late)]].concat();
                    if thread(signal) == thread(first) {
                        return Some([longer(), vec![(first, signal)]].concat());
                    }
                    open.extend(seen.insert(signal).then(|| (signal, longer())));
                }
            }
        }
        None
    }
}

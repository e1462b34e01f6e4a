//! A schedule that the interpreter has confirmed, cut down to what its fault depends on, with few context switches.

use rustc_hash::FxHashMap;

use super::interpreter::{Event, Interpreter, Interruption};
use crate::analyse::Model;
use crate::code::{Action, Fault, SlotId};
use crate::machine::Ending;

/// One step, with the values of its choices.
#[derive(Clone, Debug)]
pub(crate) struct Turn {
    pub thread: usize,
    pub picks: Vec<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    /// The last event fails.
    Fails(Fault),
    Stuck(Ending),
}

pub(crate) struct Trace {
    pub flaw: Flaw,
    pub events: Vec<Event>,
    /// For each thread that is left waiting, the events of its attempt at another step, up to where it does.
    pub attempts: Vec<Vec<Event>>,
    /// Where each thread is at the end.
    pub positions: Vec<usize>,
    /// Where each turn ends in `events`.
    turn_ends: Vec<usize>,
}

impl Trace {
    /// `None` if the turns do not lead to the flaw.
    pub fn confirm(model: &Model, turns: &[Turn], flaw: Flaw) -> Option<Self> {
        let untidy = Self::replay(model, turns, flaw)?;
        let order = untidy.tidy_order(model, turns).into_iter();
        Self::replay(model, &order.map(|turn| turns[turn].clone()).collect::<Vec<_>>(), flaw)
    }

    pub fn switches(&self) -> usize {
        self.events.windows(2).filter(|pair| pair[0].thread != pair[1].thread).count()
    }

    /// Whether its threads are stuck only because no choice that they have gets them out, which the trace does not show.
    pub fn rests_on_choices(&self, model: &Model) -> bool {
        let has_choice = || self.attempts.iter().flatten().any(|event| event.is_choice(model));
        matches!(self.flaw, Flaw::Stuck(ending) if ending.spins || has_choice())
    }

    pub fn turns(&self) -> usize {
        self.turn_ends.len()
    }

    fn replay(model: &Model, turns: &[Turn], flaw: Flaw) -> Option<Self> {
        let mut interpreter = Interpreter::new(model);
        let mut trace =
            Self { flaw, events: Vec::new(), attempts: Vec::new(), positions: Vec::new(), turn_ends: Vec::new() };
        for (index, turn) in turns.iter().enumerate() {
            let mut picks = turn.picks.iter().copied();
            let expected = match flaw {
                Flaw::Fails(fault) if index + 1 == turns.len() => Err(Interruption::Fails(fault)),
                _ => Ok(()),
            };
            (interpreter.turn(turn.thread, &mut |_| picks.next(), &mut trace.events) == expected).then_some(())?;
            trace.turn_ends.push(trace.events.len());
        }
        trace.positions.clone_from(&interpreter.positions);
        let Flaw::Stuck(ending) = flaw else { return Some(trace) };
        for thread in (0..model.code.threads.len()).filter(|thread| ending.waiting >> thread & 1 == 1) {
            let mut attempt = Vec::new();
            match interpreter.clone().turn(thread, &mut |options| options.first().copied(), &mut attempt) {
                Err(Interruption::Waits) => {}
                // It is busy in a loop that it never leaves.
                Ok(()) if ending.spins => attempt.truncate(1),
                Err(Interruption::Impossible) => attempt.truncate(1),
                _ => return None,
            }
            trace.attempts.push(attempt);
        }
        Some(trace)
    }

    fn events_of(&self, turn: usize) -> &[Event] {
        &self.events[turn.checked_sub(1).map_or(0, |before| self.turn_ends[before])..self.turn_ends[turn]]
    }

    /// For each turn, the turns without which it could not be what it is.
    fn causes(&self, model: &Model, turns: &[Turn]) -> Vec<Vec<usize>> {
        let mut writers: FxHashMap<SlotId, usize> = FxHashMap::default();
        let mut latest: Vec<Option<usize>> = vec![None; model.code.threads.len()];
        let causes = turns.iter().enumerate().map(|(turn, &Turn { thread, .. })| {
            let mut causes = Vec::from_iter(latest[thread].replace(turn));
            for event in self.events_of(turn) {
                match model.code.threads[thread].ops[event.at].action {
                    Action::Start(started) => latest[started] = Some(turn),
                    _ if model.plans[thread].is_idle[event.at] => continue,
                    _ => {}
                }
                causes.extend(event.reads.iter().filter_map(|slot| writers.get(slot)));
                writers.extend(event.write.map(|write| (write.slot, turn)));
            }
            causes.retain(|&cause| cause != turn);
            causes
        });
        causes.collect()
    }

    /// The turns to keep, in an order in which each reads what it did.
    fn tidy_order(&self, model: &Model, turns: &[Turn]) -> Vec<usize> {
        let mut before = self.causes(model, turns);
        let mut is_kept = vec![matches!(self.flaw, Flaw::Stuck(_)); turns.len()];
        for turn in (0..turns.len()).rev() {
            is_kept[turn] |= turn + 1 == turns.len();
            if is_kept[turn] {
                before[turn].iter().for_each(|&cause| is_kept[cause] = true);
            }
        }
        // A write also stays after the accesses that it followed.
        let mut accessors: FxHashMap<SlotId, Vec<usize>> = FxHashMap::default();
        let mut queues = vec![Vec::new(); model.code.threads.len()];
        for turn in (0..self.turns()).filter(|&turn| is_kept[turn]) {
            queues[turns[turn].thread].push(turn);
            for event in self.events_of(turn).iter().filter(|event| !model.plans[event.thread].is_idle[event.at]) {
                event.reads.iter().for_each(|&slot| accessors.entry(slot).or_default().push(turn));
                let earlier = event.write.and_then(|write| accessors.insert(write.slot, vec![turn]));
                before[turn].extend(earlier.into_iter().flatten().filter(|&earlier| earlier != turn));
            }
        }
        longest_runs_first(queues.iter().map(Vec::as_slice).collect(), &before)
    }
}

/// Merges the threads' queues. A thread that can finish goes first, and failing that the one that can run longest.
fn longest_runs_first(mut queues: Vec<&[usize]>, before: &[Vec<usize>]) -> Vec<usize> {
    let mut order = Vec::new();
    let mut is_done = vec![false; before.len()];
    loop {
        let runs = queues.iter().enumerate().map(|(thread, queue)| {
            let is_met = |earlier: &usize| is_done[*earlier] || queue.binary_search(earlier).is_ok();
            let length = queue.iter().take_while(|&&turn| before[turn].iter().all(is_met)).count();
            (length > 0 && length == queue.len(), length, std::cmp::Reverse(thread))
        });
        let Some((_, length @ 1.., std::cmp::Reverse(thread))) = runs.max() else { return order };
        let run;
        (run, queues[thread]) = queues[thread].split_at(length);
        run.iter().for_each(|&turn| is_done[turn] = true);
        order.extend(run);
    }
}

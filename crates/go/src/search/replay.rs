//! Runs a schedule again from the start, with each goroutine told from its twins, and says what went wrong in it.

use smallscope_core::{Budget, Span, Stop};
use smallscope_explore::Move;
use smallscope_verb::schedule::Event;

use super::Path;
use super::race::{Racer, racers};
use super::stuck::{Manner, stuck_groups};
use super::walk::WORK_PER_PROOF;
use crate::machine::{Encoder, FailureKind, Halt, Machine, Role, Trace};
use crate::program::Site;
use crate::verbs::GoBugKind;

const WORK_PER_POLL: u64 = 1 << 14;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bug {
    pub kind: GoBugKind,
    /// The function that the run starts in, then those of the other goroutines in the order they start.
    pub lanes: Vec<String>,
    pub steps: Vec<Step>,
    /// For a panic or a failed test.
    pub failure: Option<Failure>,
    /// The entry goroutine first.
    pub stuck: Vec<Stuck>,
    /// For a race, the accesses that come next.
    pub racers: Option<[Racer; 2]>,
    /// The inputs of the run, such as `len(os.Args)`, with their values.
    pub inputs: Vec<(String, i64)>,
    /// For how many nanoseconds the schedule holds up goroutines that could run.
    pub delay: i64,
    pub(super) has_used_timer: bool,
    /// What it printed.
    pub output: String,
}

impl Bug {
    /// Of the failure, the first access of the race, or the first goroutine that is stuck.
    pub fn place(&self) -> Option<Span> {
        let failure = self.failure.iter().map(|failure| failure.span);
        let racers = self.racers.iter().map(|racers| racers[0].span);
        failure.chain(racers).chain(self.stuck.iter().map(|stuck| stuck.span)).next()
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    pub lane: usize,
    pub span: Span,
    pub event: Option<Event>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    pub kind: FailureKind,
    pub lane: usize,
    /// Of a panic, where it was raised.
    pub span: Span,
    pub message: String,
}

/// Identical goroutines that wait for ever.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stuck {
    /// The first of them.
    pub lane: usize,
    pub count: usize,
    pub span: Span,
    /// The calls that led there, innermost first.
    pub callers: Vec<Span>,
    /// The library function that they wait in, unless it is a channel operation.
    pub call: Option<String>,
    pub manner: Manner,
}

/// Polls the budget and collects garbage during a long run.
pub(super) struct Pacer {
    next_poll: u64,
    next_collection: usize,
}

impl Pacer {
    pub fn new(machine: &Machine) -> Self {
        Self { next_poll: machine.work, next_collection: 1 << 16 }
    }

    pub fn after_step(&mut self, machine: &mut Machine, budget: &Budget) -> Result<(), Stop> {
        if machine.state.heap_size() > self.next_collection {
            Encoder::default().collect(machine.program, &mut machine.state);
            self.next_collection = self.next_collection.max(2 * machine.state.heap_size());
        }
        if machine.work >= self.next_poll {
            self.next_poll = machine.work + WORK_PER_POLL;
            budget.poll()?;
        }
        Ok(())
    }
}

pub(super) enum Followed {
    /// The machine is in the state that the moves lead to.
    ToEnd,
    Crashed(FailureKind, Option<Site>, String),
    Impossible,
}

pub(super) fn follow(
    machine: &mut Machine,
    moves: &[Move],
    is_encoded: bool,
    budget: &Budget,
) -> Result<Followed, Stop> {
    let mut actions = Vec::new();
    let mut bytes = Vec::new();
    let mut encoder = Encoder::default();
    let mut pacer = Pacer::new(machine);
    for &Move { thread, choice } in moves {
        actions.clear();
        if (thread as usize) < machine.state.groups.len() {
            machine.state.actions(machine.program, thread as usize, &mut actions);
        }
        match actions.get(choice as usize).map(|action| machine.step(thread as usize, *action)) {
            Some(Ok(_)) => {}
            Some(Err(Halt::Crash(kind, site, message))) => return Ok(Followed::Crashed(kind, site, message)),
            _ => return Ok(Followed::Impossible),
        }
        if is_encoded {
            bytes.clear();
            encoder.encode(machine.program, &mut machine.state, &mut bytes);
        }
        pacer.after_step(machine, budget)?;
    }
    Ok(Followed::ToEnd)
}

/// `None` if the path does not lead to a bug.
pub(super) fn explain(machine: &mut Machine, path: &Path, budget: &Budget) -> Result<Option<Box<Bug>>, Stop> {
    let program = machine.program;
    machine.restart_tracing();
    let followed = follow(machine, &path.moves, path.is_encoded, budget)?;
    let Some(trace) = machine.trace.take() else { return Ok(None) };
    let entry = machine.entry();
    let span = |site: Option<Site>, lane: usize| {
        site.or(trace.lanes[lane].origin).map_or(entry.span, |site| program.sites[site.index()])
    };
    let mut stuck = Vec::new();
    let mut failure = None;
    let mut racing = None;
    let mut kind = GoBugKind::Leak;
    match followed {
        Followed::Impossible => return Ok(None),
        Followed::Crashed(cause, site, message) => {
            let lane = trace.crashed.unwrap_or_default() as usize;
            kind = if cause == FailureKind::Test { GoBugKind::Test } else { GoBugKind::Panic };
            failure = Some(Failure { kind: cause, lane, span: span(site, lane), message });
        }
        Followed::ToEnd if path.ends_in_race => {
            kind = GoBugKind::Race;
            racing = racers(machine, &trace);
        }
        Followed::ToEnd => {
            machine.writes.forget_unexpected();
            let state = std::mem::take(&mut machine.state);
            let most_work = (!path.is_encoded).then_some(2 * WORK_PER_PROOF);
            let all = stuck_groups(machine, &state, most_work, budget)?;
            for &(index, manner) in &all {
                let group = &state.groups[index];
                let lane = group.lanes.iter().min().map_or(0, |lane| *lane as usize);
                let callers = group.callers(program).map(|site| span(Some(site), lane)).collect();
                let count = group.count as usize;
                let call = group.library_call(program).map(str::to_owned);
                // The runner of all tests has no place in the file: it is stuck where one of them is.
                if lane != 0 || group.site(program).or(trace.lanes[0].origin).is_some() || all.len() == 1 {
                    stuck.push(Stuck { lane, count, span: span(group.site(program), lane), callers, call, manner });
                }
                kind = if group.role == Role::Entry { GoBugKind::Deadlock } else { kind };
            }
            stuck.sort_by_key(|stuck| stuck.lane);
        }
    }
    let delay = if trace.delay > 0 { trace.delay } else { trace.longest_doubtful_wait };
    let Trace { lanes, events, output, inputs, has_used_timer, .. } = trace;
    let lanes = lanes.iter().map(|lane| program.functions[lane.function.index()].name.clone()).collect();
    let steps = events.into_iter().map(|event| Step {
        lane: event.lane as usize,
        span: program.sites[event.site.index()],
        event: event.event,
    });
    let bug = Bug {
        kind,
        lanes,
        steps: steps.collect(),
        failure,
        stuck,
        racers: racing,
        inputs,
        delay,
        has_used_timer,
        output,
    };
    Ok((bug.failure.is_some() || !bug.stuck.is_empty() || bug.racers.is_some()).then(|| Box::new(bug)))
}

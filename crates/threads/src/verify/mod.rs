//! From searches to a verdict.

pub(crate) mod interpreter;
pub(crate) mod schedule;
pub(crate) mod search;
pub(crate) mod trace;

use smallscope_core::{Budget, Diagnostic, Stop};

use crate::analyse::{Assertions, Focus, Model};
use crate::arrangement::Arrangement;
use crate::code::{Action, Bound, Fault, MOST_THREADS, SlotId};
use crate::machine::{Ending, Gap, MOST_ITERATIONS};
use crate::syntax::ast::hash_token;
use crate::{Line, Program, Semantics, Subject};
use schedule::narrate;
use search::{Answer, Halt, Question, Searcher};
use smallscope_verb::schedule::{AccessKind, Schedule, ScheduleStepKind};
use trace::{Flaw, Trace};

/// The states that a breadth-first search may spend on a shorter schedule.
const POLISH: usize = 100_000;

const UNCONFIRMED: &str = "a result did not pass its own check, which is a defect in smallscope";

const NOTHING_SOUGHT: &str = "races are looked for only in programs that use pthreads";

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verification {
    pub verdict: Verdict,
    /// What was looked for.
    pub properties: Properties,
    /// The program's own functions that are named like assertions, and so check only what they say.
    pub own_assertions: Vec<String>,
    /// States stored, by all the searches that it took.
    pub states: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Properties {
    /// Of assertions, and the other faults of a single step.
    pub failures: bool,
    pub deadlocks: bool,
    /// ConRepair's dialect is racy by design, so these are looked for only with pthreads.
    pub races: bool,
}

impl Properties {
    pub const ALL: Self = Self { failures: true, deadlocks: true, races: true };
    pub const NONE: Self = Self { failures: false, deadlocks: false, races: false };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// With each set of threads that can be left waiting.
    Safe(Vec<Vec<Waiter>>),
    Fails {
        fault: Fault,
        line: Line,
        /// The one that has no value, if that is the fault.
        variable: Option<String>,
        schedule: Schedule,
    },
    Deadlock {
        waiters: Vec<Waiter>,
        schedule: Schedule,
        no_run_finishes: bool,
    },
    Race {
        variable: String,
        accesses: [Racer; 2],
        schedule: Schedule,
        /// Whether the search for other faults, which would outrank it, left out some runs.
        may_hide_faults: bool,
    },
    Undecided(Undecided),
}

/// One side of a race.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Racer {
    pub thread: String,
    pub line: Line,
    pub writes: bool,
    /// As in "the thread … the variable".
    pub verb: AccessKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undecided {
    /// The budget ran out. There may be a remark on why.
    Stopped(Stop, Option<String>),
    /// Some runs were left out, for this reason.
    Incomplete(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Waiter {
    pub thread: String,
    pub line: Line,
}

/// Tries every schedule. `on_progress` is told now and then how many states have been stored.
pub fn verify(
    program: &Program,
    semantics: Semantics,
    properties: Properties,
    budget: &Budget,
    on_progress: &dyn Fn(usize),
) -> Result<Verification, Diagnostic> {
    verify_subject(&Subject::read(program, semantics)?, properties, budget, on_progress)
}

pub(crate) fn verify_subject(
    subject: &Subject<'_>,
    properties: Properties,
    budget: &Budget,
    on_progress: &dyn Fn(usize),
) -> Result<Verification, Diagnostic> {
    let unit = &subject.unit;
    let properties = Properties { races: properties.races && unit.uses_pthreads, ..properties };
    let mut searcher = Searcher::new(subject, budget, on_progress);
    let mut verdict = searcher.gravest(properties)?;
    // These come second, since a schedule that needs none is more convincing.
    if matches!(verdict, Verdict::Safe(_)) && unit.tokens.contains(&hash_token("pthread_cond_wait")) {
        searcher.reading.wakes_spuriously = true;
        verdict = searcher.gravest(properties)?;
    }
    let names = unit.functions.iter().map(|function| function.name.clone());
    let own_assertions = names.filter(|name| matches!(&**name, "assert" | "asserta" | "assertd")).collect();
    Ok(Verification { verdict, properties, own_assertions, states: searcher.states })
}

impl Halt {
    pub fn undecided(self) -> Result<Undecided, Diagnostic> {
        match self {
            Self::Invalid(diagnostic) => Err(diagnostic),
            Self::Stopped(stop, counter) => {
                let remark = counter.map(|(name, value)| format!("`{name}` had reached {value}; it may be unbounded"));
                Ok(Undecided::Stopped(stop, remark))
            }
            Self::Unconfirmed => Ok(Undecided::Incomplete(UNCONFIRMED.to_owned())),
        }
    }
}

impl Searcher<'_> {
    /// One search looks for everything. If it meets a race, another looks for the faults that outrank that, in a model
    /// that need not keep every access.
    fn gravest(&mut self, properties: Properties) -> Result<Verdict, Diagnostic> {
        let others = Properties { races: false, ..properties };
        // Faults are judged by the steps that the user has chosen, and races never are.
        let is_apart = properties.races && !self.reading.is_fine;
        let first =
            self.first_of(if is_apart { Properties { races: true, ..Properties::NONE } } else { properties }, true)?;
        let is_open = matches!(first, Verdict::Race { .. } | Verdict::Undecided(Undecided::Stopped(Stop::Memory, _)));
        if !properties.races || others == Properties::NONE || !(is_open || is_apart) {
            return Ok(first);
        }
        let may_be_safe = matches!(first, Verdict::Safe(_));
        Ok(match (first, self.first_of(others, may_be_safe)?) {
            (_, second @ (Verdict::Fails { .. } | Verdict::Deadlock { .. })) | (Verdict::Safe(_), second) => second,
            (Verdict::Race { variable, accesses, schedule, .. }, Verdict::Undecided(_)) => {
                Verdict::Race { variable, accesses, schedule, may_hide_faults: true }
            }
            (first, _) => first,
        })
    }

    fn first_of(&mut self, properties: Properties, may_be_safe: bool) -> Result<Verdict, Diagnostic> {
        if properties == Properties::NONE {
            self.model(&Arrangement::new(), Focus::FAULTS)?;
            return Ok(Verdict::Undecided(Undecided::Incomplete(NOTHING_SOUGHT.to_owned())));
        }
        self.verdict(properties, may_be_safe).or_else(|halt| halt.undecided().map(Verdict::Undecided))
    }

    fn verdict(&mut self, properties: Properties, may_be_safe: bool) -> Result<Verdict, Halt> {
        let original = &Arrangement::new();
        let assertions = if properties.failures { Assertions::Checked } else { Assertions::Final };
        let focus = Focus { assertions, watches_races: false, keeps_counters: may_be_safe };
        let question = Question { focus, rejects: &|_| false, may_quit: false, polish: POLISH };
        let until_stuck = Question { rejects: &|ending| ending.is_stuck, ..question };
        let first = if properties.deadlocks && self.subject.is_stuck_an_error { until_stuck } else { question };
        let answer =
            self.ask(original, Question { focus: Focus { watches_races: properties.races, ..focus }, ..first })?;
        if let Some(trace) = &answer.trace {
            // A failure outranks a deadlock, but a limit that strikes while looking for one leaves the deadlock real.
            let may_be_outranked = properties.failures && matches!(trace.flaw, Flaw::Stuck(_));
            let full = may_be_outranked.then(|| self.ask(original, question));
            let full = full.and_then(Result::ok).filter(|full| full.trace.is_some());
            return Ok(self.verdict_of(full.as_ref().unwrap_or(&answer), false));
        }
        let is_always_stuck = properties.deadlocks
            && answer.gap.is_none()
            && !answer.endings.is_empty()
            && answer.endings.keys().all(|ending| ending.is_stuck);
        if is_always_stuck && !self.can_finish(original, &answer, assertions)? {
            let stuck = self.ask(original, until_stuck)?;
            return Ok(self.verdict_of(&stuck, true));
        }
        if let Some(gap) = answer.gap {
            return Ok(Verdict::Undecided(Undecided::Incomplete(self.explain(gap))));
        }
        let mut sets: Vec<_> =
            answer.endings.iter().map(|(ending, at)| self.waiters(&answer.model, ending.waiting, at)).collect();
        sets.retain(|set| !set.is_empty());
        sets.dedup();
        Ok(Verdict::Safe(sets))
    }

    /// Of an answer that should have a trace.
    fn verdict_of(&self, answer: &Answer, no_run_finishes: bool) -> Verdict {
        let reason = match (&answer.trace, answer.gap) {
            // A value that was not tried might let a thread go on.
            (Some(trace), Some(gap @ Gap::Sampled(_))) if trace.rests_on_choices(&answer.model) => self.explain(gap),
            (Some(trace), _) => return self.flawed(&answer.model, trace, no_run_finishes),
            (None, _) => UNCONFIRMED.to_owned(),
        };
        Verdict::Undecided(Undecided::Incomplete(reason))
    }

    /// Whether some run ends every thread, or brings it to the top of an endless loop. `answer` is a complete one.
    pub fn can_finish(
        &mut self,
        arrangement: &Arrangement,
        answer: &Answer,
        assertions: Assertions,
    ) -> Result<bool, Halt> {
        let finishes = |ending: Ending| !ending.is_stuck;
        if answer.endings.keys().any(|&ending| finishes(ending) && !ending.spins) {
            return Ok(true);
        }
        let question =
            Question { focus: Focus { assertions, ..Focus::FAULTS }, rejects: &finishes, may_quit: true, polish: 0 };
        Ok(answer.model.has_endless_loops() && self.ask(arrangement, question)?.endings.into_keys().any(finishes))
    }

    pub fn flawed(&self, model: &Model, trace: &Trace, no_run_finishes: bool) -> Verdict {
        let schedule = narrate(self.subject, model, trace);
        match trace.flaw {
            Flaw::Fails(fault) => {
                let last = trace.events.last().expect("a failure is an event");
                let line = self.subject.line(model.code.threads[last.thread].ops[last.at].span);
                let names = last.reads.last().map(|&slot| model.code[slot].name.clone());
                let variable = names.filter(|name| fault == Fault::Unset && !name.is_empty());
                Verdict::Fails { fault, line, variable, schedule }
            }
            Flaw::Races(race) => {
                let accesses = [0, 1].map(|side| {
                    let thread = &model.code.threads[race.threads[side]];
                    let access = race.accesses[side];
                    let op = &thread.ops[access.label as usize];
                    let line = self.subject.line(op.span);
                    Racer {
                        thread: thread.name.clone(),
                        line,
                        writes: access.writes,
                        verb: schedule::access_kind(op, access),
                    }
                });
                let variable = model.code[SlotId::from_index(race.accesses[0].start as usize)].name.clone();
                Verdict::Race { variable, accesses, schedule, may_hide_faults: false }
            }
            Flaw::Stuck(_) => {
                let waits = schedule.steps.iter().filter(|step| step.kind == ScheduleStepKind::Waits);
                let waiters = waits.map(|step| Waiter {
                    thread: schedule.threads[step.thread as usize].clone(),
                    line: Line { number: step.line, header: step.file.clone() },
                });
                Verdict::Deadlock { waiters: waiters.collect(), schedule, no_run_finishes }
            }
        }
    }

    fn waiters(&self, model: &Model, waiting: u64, positions: &[usize]) -> Vec<Waiter> {
        let threads = model.code.threads.iter().zip(&model.plans).zip(positions).enumerate();
        let left = threads.filter(|(number, ((thread, _), _))| waiting >> number & 1 == 1 && !thread.only_watches);
        let waiters = left.map(|(_, ((thread, plan), &at))| {
            let mut step = (at..thread.end()).take_while(|&next| next == at || !plan.stops[next]);
            let wait = step.find(|&next| matches!(thread.ops[next].action, Action::Wait(_) | Action::Join(_)));
            Waiter { thread: thread.name.clone(), line: self.subject.line(thread.ops[wait.unwrap_or(at)].span) }
        });
        waiters.collect()
    }

    pub fn explain(&self, gap: Gap) -> String {
        let line = |span| self.subject.line(span);
        match gap {
            Gap::Sampled(span) => format!(
                "the arbitrary value at {} was only sampled, because it is used for more than comparing with constants",
                line(span)
            ),
            Gap::Outgrown(Bound::Recursion, span) => {
                format!("the recursion at {} goes past the limit of {} calls", line(span), self.recursion())
            }
            Gap::Outgrown(Bound::Starts(_), span) => {
                format!("{} starts threads past the limit of {MOST_THREADS}", line(span))
            }
            Gap::Fault(fault, span) if fault.is_unmodelled() => format!("{} {}", line(span), fault.predicate()),
            Gap::Fault(fault, span) => format!("{} {}, and C does not say what follows", line(span), fault.predicate()),
            Gap::LongStep(span) => format!(
                "the atomic step at {} goes past the limit of {MOST_ITERATIONS} iterations or its limit of choices",
                line(span)
            ),
        }
    }
}

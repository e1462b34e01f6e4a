//! From searches to a verdict.

pub(crate) mod interpreter;
pub(crate) mod schedule;
pub(crate) mod search;
pub(crate) mod trace;

use smallscope_core::{Budget, Diagnostic};

use crate::analyse::{Assertions, Model};
use crate::arrangement::Arrangement;
use crate::code::{Action, Bound, Fault, MOST_THREADS};
use crate::machine::{Ending, Gap, MOST_ITERATIONS};
use crate::syntax::ast::hash_token;
use crate::{Line, Properties, Subject, Undecided, Verdict, Verification, Waiter};
use schedule::narrate;
use search::{Answer, Halt, Question, Searcher};
use smallscope_verb::schedule::ScheduleStepKind;
use trace::{Flaw, Trace};

/// The states that a breadth-first search may spend on a shorter schedule.
const POLISH: usize = 100_000;

const NOTHING_SOUGHT: &str = "races are not looked for in ConRepair's dialect";

pub(crate) fn verify_subject(
    subject: &Subject<'_>,
    properties: Properties,
    budget: &Budget,
    on_progress: &dyn Fn(usize),
) -> Result<Verification, Diagnostic> {
    let unit = &subject.unit;
    // The dialect is racy by design.
    let properties = Properties { races: false, ..properties };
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
            Self::Unconfirmed => Ok(Undecided::unconfirmed()),
        }
    }
}

impl Searcher<'_> {
    fn gravest(&mut self, properties: Properties) -> Result<Verdict, Diagnostic> {
        if properties == Properties::NONE {
            self.model(&Arrangement::new(), Assertions::Checked)?;
            return Ok(Verdict::Undecided(Undecided::Incomplete(NOTHING_SOUGHT.to_owned())));
        }
        self.verdict(properties).or_else(|halt| halt.undecided().map(Verdict::Undecided))
    }

    fn verdict(&mut self, properties: Properties) -> Result<Verdict, Halt> {
        let original = &Arrangement::new();
        let assertions = if properties.failures { Assertions::Checked } else { Assertions::Final };
        let question = Question { assertions, rejects: &|_| false, may_quit: false, polish: POLISH };
        let until_stuck = Question { rejects: &|ending| ending.is_stuck, ..question };
        let first = if properties.deadlocks && self.subject.is_stuck_an_error { until_stuck } else { question };
        let answer = self.ask(original, first)?;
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
            (None, _) => return Verdict::Undecided(Undecided::unconfirmed()),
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
        let question = Question { assertions, rejects: &finishes, may_quit: true, polish: 0 };
        Ok(answer.model.has_endless_loops() && self.ask(arrangement, question)?.endings.into_keys().any(finishes))
    }

    pub fn flawed(&self, model: &Model, trace: &Trace, no_run_finishes: bool) -> Verdict {
        let schedule = narrate(self.subject, model, trace);
        match trace.flaw {
            Flaw::Fails(fault) => {
                let last = trace.events.last().expect("a failure is an event");
                let line = self.subject.program.line(model.code.threads[last.thread].ops[last.at].span);
                let names = last.reads.last().map(|&slot| model.code[slot].name.clone());
                let variable = names.filter(|name| fault == Fault::Unset && !name.is_empty());
                let unset = variable
                    .map(|name| format!("can use `{name}` while it is uninitialised, destroyed or out of scope"));
                let predicate = unset.unwrap_or_else(|| fault.predicate().to_owned());
                Verdict::Fails { severity: fault.severity(), predicate, line, schedule }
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
            let wait = step.find(|&next| matches!(thread.ops[next].action, Action::Wait(_)));
            Waiter { thread: thread.name.clone(), line: self.subject.program.line(thread.ops[wait.unwrap_or(at)].span) }
        });
        waiters.collect()
    }

    pub fn explain(&self, gap: Gap) -> String {
        let line = |span| self.subject.program.line(span);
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

//! From searches to a verdict.

mod bounded;
mod ending;
mod explorer;
mod hunt;
mod passes;
mod symmetry;
mod usage;

pub(crate) use ending::Stuck;

use smallscope_core::{Budget, Diagnostic, Stop};
use smallscope_explore::Reduction;
use smallscope_verb::counted;

use crate::code::Code;
use crate::explain::{Evidence, Explainer, Flaw};
use crate::lower::lower;
use crate::machine::{Fault, Gap, Rules};
use crate::syntax::ast::{ExprKind, Unit};
use crate::syntax::{LIBRARY, parse};
use crate::{Outline, Program, Properties, Undecided, Verdict, Verification, Waiter};
use explorer::Waiting;
use passes::{Conclusion, Searcher};

/// The work of a search that can only better an answer. A unit is about one op.
const EFFORT_TO_IMPROVE: u64 = 20_000_000;

#[derive(Clone, Debug)]
pub struct Question {
    pub properties: Properties,
    /// Those after the program's name. Without them `argc` is arbitrary.
    pub arguments: Option<Vec<String>>,
    /// If not, a statement is one step even if its accesses race.
    pub is_fine: bool,
    /// Whether a thread that can be left waiting is a deadlock even if other runs finish. By default it is, with
    /// threads.
    pub is_stuck_an_error: Option<bool>,
}

impl Default for Question {
    fn default() -> Self {
        Self { properties: Properties::ALL, arguments: None, is_fine: true, is_stuck_an_error: None }
    }
}

/// A program that has been read.
pub(crate) struct Subject<'p> {
    pub program: &'p Program,
    pub unit: Unit,
    pub code: Code,
}

impl<'p> Subject<'p> {
    pub fn read(program: &'p Program, question: &Question) -> Result<Self, Diagnostic> {
        let unit = parse(program)?;
        let code = lower(&unit, question.arguments.as_deref())?;
        Ok(Self { program, unit, code })
    }

    pub fn routine_name(&self, routine: u32) -> &str {
        self.code.routines[routine as usize].function.map_or("", |function| &self.unit[function].name)
    }

    fn starts_threads(&self) -> bool {
        (0..self.code.routines.len() as u32).any(|routine| self.routine_name(routine) == "pthread_create")
    }

    pub fn rules(&self, question: &Question) -> Rules {
        Rules {
            seeks_faults: question.properties.failures,
            seeks_races: question.properties.races,
            seeks_unset_locals: question.properties == Properties::ALL && !self.unit.follows_sv_comp,
            is_fine: question.is_fine,
            wakes_spuriously: true,
            samples: false,
            is_single_run: false,
            racy: vec![false; self.code.sites],
            watched: vec![false; self.code.sites],
        }
    }
}

pub fn outline(program: &Program) -> Result<Outline, Diagnostic> {
    let subject = Subject::read(program, &Question::default())?;
    let unit = &subject.unit;
    let mut threads = vec!["main".to_owned()];
    for expr in
        unit.statements.iter().filter(|statement| statement.span.file != LIBRARY).flat_map(|it| it.subexpressions())
    {
        if let Some(("pthread_create", [_, _, routine, _]) | ("thrd_create", [_, routine, _])) = unit.library_call(expr)
            && let ExprKind::Function(function) = routine.bare().kind
        {
            threads.push(unit[function].name.clone());
        }
    }
    Ok(Outline { uses_pthreads: subject.starts_threads(), threads })
}

/// Tries every schedule. `on_progress` is told now and then how many states have been stored.
pub fn verify(
    program: &Program,
    question: &Question,
    budget: &Budget,
    on_progress: &dyn Fn(usize),
) -> Result<Verification, Diagnostic> {
    let subject = Subject::read(program, question)?;
    let mut inquiry = Inquiry::new(&subject, question, budget, on_progress);
    let verdict = inquiry.gravest();
    let own =
        subject.unit.functions.iter().filter(|function| function.body.is_some()).map(|function| function.name.clone());
    let own_assertions = own.filter(|name| matches!(&**name, "assert" | "asserta" | "assertd")).collect();
    Ok(Verification { verdict, properties: question.properties, own_assertions, states: inquiry.states() })
}

pub(crate) struct Inquiry<'i> {
    subject: &'i Subject<'i>,
    searcher: Searcher<'i>,
    rules: Rules,
    waiting: Waiting,
    seeks_more_than_races: bool,
    /// Whether it is known that every run leaves some thread waiting.
    no_run_finishes: bool,
}

impl<'i> Inquiry<'i> {
    pub fn new(
        subject: &'i Subject<'i>,
        question: &Question,
        budget: &'i Budget,
        on_progress: &'i dyn Fn(usize),
    ) -> Self {
        let searcher = Searcher {
            code: &subject.code,
            budget,
            on_progress,
            reduction: Reduction::Stubborn,
            states: 0,
            runs: 0,
            preemptions: None,
        };
        let Properties { failures, deadlocks, .. } = question.properties;
        let waiting = match question.is_stuck_an_error.unwrap_or_else(|| subject.starts_threads()) {
            _ if !deadlocks => Waiting::Ignored,
            true => Waiting::Sought,
            false => Waiting::Noted,
        };
        Self {
            subject,
            searcher,
            rules: subject.rules(question),
            waiting,
            seeks_more_than_races: failures || deadlocks,
            no_run_finishes: false,
        }
    }

    /// Makes each access a step, and tries all of them in every state.
    #[cfg(test)]
    pub fn without_reduction(mut self) -> Self {
        self.searcher.reduction = Reduction::None;
        self.rules.racy.fill(true);
        self.rules.watched.fill(true);
        self
    }

    pub fn states(&self) -> usize {
        self.searcher.states
    }

    /// A fault with what shows it. A race comes first, since it tells best what to mend.
    pub fn clearest(&mut self) -> (Verdict, Option<Evidence>) {
        let mut conclusion = self.conclude();
        if matches!(&conclusion, Ok(Conclusion::Found(witness)) if !witness.flaw.is_race()) {
            let races = Rules { seeks_faults: false, seeks_unset_locals: false, ..self.rules.clone() };
            if let found @ Ok(Conclusion::Found(_)) =
                self.searcher.search(races, Waiting::Ignored, EFFORT_TO_IMPROVE / 10)
            {
                conclusion = found;
            }
        }
        self.verdict(conclusion)
    }

    /// A race or a local that was never set gives way to another fault, and a deadlock to a failure. A schedule relies
    /// on a spurious wake-up only if no other has a fault.
    pub fn gravest(&mut self) -> Verdict {
        let conclusion = self.conclude();
        let Ok(Conclusion::Found(mut witness)) = conclusion else { return self.verdict(conclusion).0 };
        let mut rules = self.rules.clone();
        let mut may_hide_faults = false;
        if self.seeks_more_than_races
            && (witness.flaw.is_race() || matches!(witness.flaw, Flaw::Fault(_, Fault::UnsetLocal(_))))
        {
            let others = Rules { seeks_races: false, seeks_unset_locals: false, ..rules.clone() };
            match self.searcher.search(others.clone(), self.waiting, EFFORT_TO_IMPROVE) {
                Ok(Conclusion::Found(graver)) => (witness, rules) = (graver, others),
                other => may_hide_faults = !matches!(other, Ok(Conclusion::Clean { .. })),
            }
        }
        if rules.seeks_faults && matches!(witness.flaw, Flaw::Stuck(_)) {
            let failures =
                Rules { seeks_races: false, seeks_unset_locals: false, wakes_spuriously: false, ..rules.clone() };
            if let Ok(Conclusion::Found(graver)) =
                self.searcher.search(failures, Waiting::Ignored, EFFORT_TO_IMPROVE / 10)
            {
                witness = graver;
            }
        }
        let (mut verdict, evidence) = self.verdict(Ok(Conclusion::Found(witness)));
        if evidence.is_some_and(|evidence| evidence.wakes_spuriously)
            && let found @ Ok(Conclusion::Found(_)) =
                self.searcher.search(Rules { wakes_spuriously: false, ..rules }, self.waiting, EFFORT_TO_IMPROVE)
        {
            verdict = self.verdict(found).0;
        }
        if let Verdict::Race { may_hide_faults: slot, .. } = &mut verdict {
            *slot = may_hide_faults;
        }
        verdict
    }

    fn conclude(&mut self) -> Result<Conclusion, Stop> {
        let conclusion = self.searcher.search(self.rules.clone(), self.waiting, u64::MAX)?;
        match &conclusion {
            Conclusion::Clean { left_waiting, can_finish: false } if !left_waiting.is_empty() => {
                self.no_run_finishes = true;
                self.searcher.search(self.rules.clone(), Waiting::Sought, u64::MAX)
            }
            Conclusion::Incomplete { wants_samples: true, .. } => {
                match self.searcher.search(
                    Rules { samples: true, ..self.rules.clone() },
                    self.waiting,
                    EFFORT_TO_IMPROVE,
                ) {
                    found @ Ok(Conclusion::Found(_)) => found,
                    _ => Ok(conclusion),
                }
            }
            _ => Ok(conclusion),
        }
    }

    /// What a search that was stopped has tried, besides its states.
    fn coverage(&self) -> Option<String> {
        let runs = counted(self.searcher.runs, "random run");
        match self.searcher.preemptions {
            Some(bound) => Some(format!(
                "It covered every schedule with at most {}, and {runs}",
                counted(bound.into(), "preemption")
            )),
            None => (self.searcher.runs > 0).then(|| format!("Nothing failed in {runs} either")),
        }
    }

    fn verdict(&self, conclusion: Result<Conclusion, Stop>) -> (Verdict, Option<Evidence>) {
        let subject = self.subject;
        let undecided = match conclusion {
            Ok(Conclusion::Found(witness)) => match Explainer::confirm(subject, &witness) {
                Some(explainer) => return (explainer.verdict(self.no_run_finishes), Some(explainer.evidence())),
                None => Undecided::unconfirmed(),
            },
            Ok(Conclusion::Clean { left_waiting, .. }) => {
                let waiter = |(routine, span): (Option<u32>, _)| Waiter {
                    thread: routine.map_or("", |routine| subject.routine_name(routine)).to_owned(),
                    line: subject.program.line(span),
                };
                return (
                    Verdict::Safe(left_waiting.into_iter().map(|set| set.into_iter().map(waiter).collect()).collect()),
                    None,
                );
            }
            Ok(Conclusion::Incomplete { gap: Gap { span, what }, .. }) => {
                let place = span.map_or("the program".to_owned(), |span| subject.program.line(span).to_string());
                Undecided::Incomplete(format!("{place} {what}"))
            }
            Ok(Conclusion::Unfinished) => unreachable!("only a search that is to better an answer is limited"),
            Err(stop) => Undecided::Stopped(stop, self.coverage()),
        };
        (Verdict::Undecided(undecided), None)
    }
}

//! One test under three timings.
//!
//! 1. *Punctual.* A bug here needs no delay, and only here is a failed test a bug. Without timers, there is no more to do.
//! 2. *Loose.* Its states hold no times, so there are few, and if it has no bug then no timing has.
//! 3. *Late.* It tells whether a bug of the loose timing can really happen, and after what delay.

use smallscope_core::Stop;

use super::explorer::{Allowance, Explorer};
use super::{Bug, Checked, Context, Coverage, Outcome};
use crate::machine::{Failures, Machine, Setup, Timing};
use crate::program::{Program, Source};
use crate::verbs::{GoBugKind, MOST_ARGUMENTS};

/// In the machine's units of work. Each round is eight times as long as the last.
const FIRST_ROUND: u64 = 1 << 21;
/// The loose timing is the one that is likely to finish.
const LOOSE_SHARE: u64 = 4;
/// For how many rounds a loose search that met a goroutine without end waits for the punctual one, which may show a leak.
const ROUNDS_FOR_SPINNERS: u32 = 2;

pub(super) struct Search<'a, 'p> {
    context: Context<'a>,
    name: String,
    punctual: Explorer<'a, 'p>,
    /// Made once the test has used time.
    timed: Option<Box<Timed<'a, 'p>>>,
    setup: Setup,
    pub outcome: Option<Outcome>,
}

struct Timed<'a, 'p> {
    loose: Explorer<'a, 'p>,
    late: Explorer<'a, 'p>,
    flaky: Option<Box<Bug>>,
}

fn explorer<'a, 'p>(program: &'p Program, setup: Setup, failures: Failures, context: Context<'a>) -> Explorer<'a, 'p> {
    let mut machine = Machine::new(program, setup);
    machine.failures = if context.properties.panics { failures } else { Failures::Ignored };
    Explorer::new(machine, context)
}

impl<'a, 'p> Search<'a, 'p> {
    pub fn new(program: &'p Program, selection: Vec<usize>, context: Context<'a>) -> Self {
        let name = match selection[..] {
            [only] => &program.entries[only].name,
            _ => &program.functions[program.suite.index()].name,
        };
        let setup = Setup {
            selection,
            timing: Timing::Punctual,
            most_arguments: context.options.max_args.clamp(1, MOST_ARGUMENTS),
            background: context.options.background.clone(),
        };
        let punctual = explorer(program, setup.clone(), Failures::Sought, context);
        Self { context, name: name.clone(), punctual, timed: None, setup, outcome: None }
    }

    /// `is_last` if no other test is waiting for its turn.
    pub fn run(&mut self, round: u32, is_last: bool) {
        self.outcome = self.advance(round, is_last).unwrap_or_else(|stop| Some(Outcome::Stopped(stop)));
    }

    fn advance(&mut self, round: u32, is_last: bool) -> Result<Option<Outcome>, Stop> {
        let work = FIRST_ROUND << (3 * round).min(30);
        let punctual = &mut self.punctual;
        punctual.explore(Allowance { work, is_only_if_timed: is_last })?;
        let is_settled =
            matches!(punctual.outcome, Some(Outcome::Bug(_) | Outcome::Unsupported(_) | Outcome::Unconfirmed));
        if is_settled || !punctual.machine.has_met_time {
            return Ok(punctual.outcome.clone());
        }
        let slack = i64::from(self.context.options.max_delay) * 1_000_000;
        let timed = |timing, failures| {
            explorer(punctual.machine.program, Setup { timing, ..self.setup.clone() }, failures, self.context)
        };
        let Timed { loose, late, flaky } = &mut **self.timed.get_or_insert_with(|| {
            let loose = timed(Timing::Loose, Failures::Noted);
            Box::new(Timed { loose, late: timed(Timing::Late(slack), Failures::Sought), flaky: None })
        });

        let has_been_proved = matches!(loose.outcome, Some(Outcome::Safe { .. }));
        loose.explore(Allowance::of(LOOSE_SHARE * work))?;
        let may_fail = loose.machine.has_noted_failure;
        let is_proved = match &loose.outcome {
            Some(Outcome::Bug(bug)) if !bug.has_used_timer => return Ok(loose.outcome.clone()),
            Some(Outcome::Safe { may_spin: true }) if punctual.outcome.is_none() && round < ROUNDS_FOR_SPINNERS => {
                return Ok(None);
            }
            Some(Outcome::Safe { .. } | Outcome::Sampled(..)) if !may_fail => return Ok(loose.outcome.clone()),
            Some(Outcome::Safe { .. }) => true,
            None if round == 0 => return Ok(None),
            _ => false,
        };

        // After a proof, one round is spent on whether the test is flaky.
        while !has_been_proved && (!is_proved || flaky.is_none()) {
            late.explore(Allowance::of(work))?;
            let is_flaky = |outcome: &mut Outcome| matches!(outcome, Outcome::Bug(bug) if bug.kind == GoBugKind::Test && bug.delay > 0);
            let Some(Outcome::Bug(bug)) = late.outcome.take_if(is_flaky) else { break };
            *flaky = Some(bug);
            late.machine.failures = Failures::Noted;
        }
        let has_failed = is_proved || flaky.is_some();
        let decisive = if is_proved && !matches!(late.outcome, Some(Outcome::Bug(_))) { &*loose } else { &*late };
        Ok(match &decisive.outcome {
            // Only the punctual search can tell that every failure needs a delay.
            Some(Outcome::Safe { .. }) if has_failed => punctual.outcome.clone(),
            Some(Outcome::TooLarge) if loose.outcome.is_none() => None,
            other => other.clone(),
        })
    }

    fn explorers(&self) -> impl Iterator<Item = &Explorer<'a, 'p>> {
        [&self.punctual].into_iter().chain(self.timed.iter().flat_map(|timed| [&timed.loose, &timed.late]))
    }

    pub fn uses_lasting_memory(&self) -> bool {
        self.explorers().any(|explorer| explorer.machine.writes.uses_lasting)
    }

    pub fn changes_lasting_memory(&self) -> bool {
        self.explorers().any(|explorer| explorer.machine.writes.changes_lasting)
    }

    pub fn into_checked(self) -> Checked {
        let bounds = self.explorers().flat_map(|explorer| &explorer.machine.inputs.bounds);
        let mut assumptions: Vec<String> = bounds.cloned().collect();
        assumptions.sort();
        assumptions.dedup();
        if let Some(timed) = &self.timed
            && matches!(timed.late.outcome, Some(Outcome::Safe { .. }))
        {
            let milliseconds = self.context.options.max_delay;
            assumptions.push(format!("Goroutines were held up by at most {milliseconds} ms in a run."));
            if timed.late.machine.inputs.is_needed(Source::CLOCK) {
                let sentence = "The clock was read after hold-ups that end at a timer, or just exceed a duration of the program's.";
                assumptions.push(sentence.to_owned());
            }
        }
        let coverage = Coverage {
            is_punctual: self.punctual.machine.has_met_time,
            has_all_schedules: matches!(self.punctual.outcome, Some(Outcome::Safe { .. })),
            preemptions: self.punctual.preemptions,
            greatest_bound: self.punctual.machine.entry().greatest_bound.filter(|_| self.setup.selection.len() == 1),
        };
        Checked {
            states: self.explorers().map(|explorer| explorer.states).max().unwrap_or(0),
            outcome: self.outcome.unwrap_or(Outcome::TooLarge),
            flaky: self.timed.and_then(|timed| timed.flaky),
            name: self.name,
            assumptions,
            coverage,
        }
    }
}
